package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/supply"
	"github.com/rummage-test/rummage/bench/tool"
	"github.com/rummage-test/rummage/internal/proc"
)

func init() {
	register(suite{
		name: "strategies", about: "`rummage compare` of frontier, random, qlearning and shared-nd, by the lines that the app counts",
		seconds: 8, seeds: 8, apps: "dokuwiki-admin,phpliteadmin", run: strategies,
	})
	// Six is the fewest trials with which one of 15 pairs can differ significantly.
	register(suite{
		name: "distributed", about: "a shortened form of the distributed paper's experiment: shared-nd with 1 to 6 workers",
		seconds: 7, seeds: 6, run: distributed,
	})
}

var comparedStrategies = []string{"frontier", "random", "qlearning", "shared-nd"}

const strategiesExperiment = `target: %s
reset: POST %s
offline: true
oracles: {off: all}
time: %s
coverage:
  servers: [{name: app, url: %q}]
compare:
  factors:
    strategy: [%s]
`

func strategies(ctx context.Context, b *bench) error {
	for _, app := range b.apps {
		fmt.Printf("\nStrategies on %s\n", app.Name)
		if err := b.compareStrategies(ctx, app); err != nil {
			b.failures = append(b.failures, fmt.Errorf("%s: %w", app.Name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return nil
}

func (b *bench) compareStrategies(ctx context.Context, app subject.Subject) error {
	// A trial's time includes its reset, so all copies are made ready beforehand.
	copies, err := readyCopies(ctx, app, len(comparedStrategies)*len(b.seeds))
	for _, c := range copies {
		defer c.Close()
	}
	if err != nil {
		return err
	}
	series, err := subject.NewSeries(copies)
	if err != nil {
		return err
	}
	defer series.Close()
	file := filepath.Join(b.out, app.Name+".yaml")
	text := fmt.Appendf(nil, strategiesExperiment, series.URL, series.Next, b.time, series.Lines, strings.Join(comparedStrategies, ", "))
	if err := os.WriteFile(file, text, 0o644); err != nil {
		return err
	}
	return b.compare(ctx, file, app.Name)
}

// readyCopies starts copies, and opens the start page of each. It returns those that started even with an error.
func readyCopies(ctx context.Context, app subject.Subject, n int) ([]*subject.Copy, error) {
	fmt.Fprintf(os.Stderr, "Starting %d copies\n", n)
	copies := make([]*subject.Copy, n)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.NumCPU()) // Half of a visit is waiting.
	for i := range copies {
		group.Go(func() (err error) {
			if copies[i], err = app.Start(ctx); err != nil {
				return err
			}
			return tool.Visit(ctx, tool.Job{App: copies[i]})
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(copies, func(c *subject.Copy) bool { return c == nil }), err
}

func distributed(ctx context.Context, b *bench) error {
	clone, err := supply.Clone()
	if err != nil {
		return err
	}
	// The experiment starts its app with the command `rummage`.
	bin := filepath.Join(b.out, "bin")
	binary, err := filepath.Abs(b.rummage.Binary)
	err = errors.Join(err, os.Mkdir(bin, 0o755), os.Symlink(binary, filepath.Join(bin, "rummage")), os.Setenv("PATH", bin+":"+os.Getenv("PATH")))
	if err != nil {
		return err
	}
	return b.compare(ctx, filepath.Join(clone, "examples/experiments/distributed.yaml"), "workers")
}

// compare runs an experiment, which prints its conclusion and keeps its results in the named folder.
func (b *bench) compare(ctx context.Context, file, folder string) error {
	cmd := exec.Command(b.rummage.Binary, slices.Concat([]string{
		"compare", file, "--out", filepath.Join(b.out, folder),
		"--time", b.time.String(), "--repetitions", strconv.Itoa(len(b.seeds)), "--seed", strconv.Itoa(b.seeds[0]),
	}, b.rummage.Flags)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	p, err := proc.Start(cmd)
	if err != nil {
		return err
	}
	defer p.Stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-p.Done():
		return p.Err()
	}
}
