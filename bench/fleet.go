package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/tool"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/store/storetest"
)

// The experiment of table 1 in the paper on distributed state model inference.
const (
	paperStates      = 11
	paperTransitions = 170
	paperLatency     = 200 * time.Millisecond
	// One worker needs about 45 s.
	paperTimeLimit = 3 * time.Minute
)

// paperSeconds is the paper's own result, by the number of containers.
var paperSeconds = map[int]float64{1: 1070, 2: 652, 3: 545, 4: 530, 5: 517, 6: 530}

var fleetFlags struct{ parts, workers, join string }

func init() {
	register(suite{
		name: "fleet", about: "speed-up from 1 to 6 workers, and 100 simulated workers on PostgreSQL",
		seconds: 25, run: fleet,
		flags: func(flags *flag.FlagSet) {
			flags.StringVar(&fleetFlags.parts, "parts", "goroutines,processes,simulated", "the measurements, with commas; -seconds is for the last")
			flags.StringVar(&fleetFlags.workers, "workers", "1,2,3,4,5,6", "the numbers of workers with browsers, with commas")
			flags.StringVar(&fleetFlags.join, "join", "", "be one process of the simulated fleet, on the store at this URL")
		},
	})
}

func fleet(ctx context.Context, b *bench) (err error) {
	if fleetFlags.join != "" {
		return joinSimulatedFleet(ctx, b)
	}
	parts := names(fleetFlags.parts)
	for _, part := range parts {
		if !slices.Contains([]string{"goroutines", "processes", "simulated"}, part) {
			return fmt.Errorf("there is no part %q: choose from goroutines, processes and simulated", part)
		}
	}
	server, err := storetest.StartPostgres()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	alone := math.NaN()
	for _, part := range parts {
		if part == "simulated" {
			err = b.simulatedFleet(ctx, server)
		} else {
			err = b.speedUp(ctx, server, part, &alone)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// speedUp times the inference of the paper's app, with the workers as goroutines
// of one process on SQLite or as processes on PostgreSQL. One worker is the same
// in both, so only the first table measures it, and leaves its seconds in alone.
func (b *bench) speedUp(ctx context.Context, server *storetest.Server, part string, alone *float64) error {
	t := newTable(fmt.Sprintf("Time from launch to exit with a complete model, workers as %s (median of %d)", part, len(b.seeds)),
		"workers", "states", "transitions", "actions", "seconds", "speed-up", "in the paper")
	defer t.print()
	for _, text := range names(fleetFlags.workers) {
		workers, err := strconv.Atoi(text)
		if err != nil || workers < 1 {
			return fmt.Errorf("-workers takes numbers from 1, not %q", text)
		}
		if workers == 1 && !math.IsNaN(*alone) {
			continue
		}
		var seconds, actions []float64
		for _, seed := range b.seeds {
			start := time.Now()
			taken, err := b.inferPaperApp(ctx, server, part, workers, seed)
			if err != nil {
				return fmt.Errorf("%d workers as %s: %w", workers, part, err)
			}
			seconds, actions = append(seconds, time.Since(start).Seconds()), append(actions, float64(taken))
		}
		if workers == 1 {
			*alone = median(seconds)
		}
		t.row(workers, paperStates, paperTransitions, median(actions), decimal(median(seconds)),
			ratio(*alone, median(seconds)), ratio(paperSeconds[1], paperSeconds[workers]))
	}
	return nil
}

// inferPaperApp returns the number of actions, or an error unless every process
// ends with the whole model.
func (b *bench) inferPaperApp(ctx context.Context, server *storetest.Server, part string, workers, seed int) (actions int, err error) {
	site := httptest.NewServer(paperApp(uint64(seed)))
	defer site.Close()
	processes, flags := 1, []string{"--strategy", "shared", "--stop-at-complete"}
	if part == "processes" {
		location, err := server.NewStore()
		if err != nil {
			return 0, err
		}
		processes, flags = workers, append(flags, "--store", location)
	}
	rummage := b.rummage.With(append(flags, "--workers", strconv.Itoa(workers/processes))...)
	results := make([]tool.Result, processes)
	group, ctx := errgroup.WithContext(ctx)
	for i := range results {
		group.Go(func() (err error) {
			dir := filepath.Join(b.out, fmt.Sprintf("%s-%d-seed-%d", part, workers, seed), strconv.Itoa(i))
			if err = os.MkdirAll(dir, 0o755); err == nil {
				results[i], err = rummage.Run(ctx, tool.Job{App: &subject.Copy{URL: site.URL}, Dir: dir, Time: paperTimeLimit, Seed: seed})
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	for _, result := range results {
		if s := result.Summary; s.StopReason != "complete" || s.States != paperStates || s.Transitions != paperTransitions {
			return 0, fmt.Errorf("a process stopped by %q with %d states and %d transitions", s.StopReason, s.States, s.Transitions)
		}
		actions += result.Actions
	}
	return actions, nil
}

// paperApp serves a site of the size of the paper's.
func paperApp(seed uint64) http.Handler {
	app := memory.Generate(paperStates, paperTransitions, seed)
	path := func(screen int) string {
		if screen == 0 {
			return "/"
		}
		return "/" + memory.Word(screen)
	}
	mux := http.NewServeMux()
	for i, screen := range app.Screens {
		page := "<!doctype html><title>Fleet</title><nav>"
		for _, button := range screen.Buttons {
			// Links to one address would be one action, so each has its own.
			link := "/to/" + strings.ReplaceAll(button.Label, " ", "/")
			mux.Handle(link, http.RedirectHandler(path(button.To[0]), http.StatusSeeOther))
			page += fmt.Sprintf("<a href=%q>%s</a> ", link, button.Label)
		}
		pattern := path(i)
		if i == 0 {
			pattern += "{$}"
		}
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(paperLatency)
			w.Header().Set("Cache-Control", "no-store")
			fmt.Fprint(w, page, "</nav>")
		})
	}
	return mux
}
