// Bench measures Rummage on real apps, beside its peers. See README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rummage-test/rummage/bench/sandbox"
	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/supply"
	"github.com/rummage-test/rummage/bench/tool"
	"github.com/rummage-test/rummage/internal/proc"
)

// A suite is one benchmark, in a file of its own that calls register from init.
// It runs where there is no network but loopback.
type suite struct {
	name, about string
	// The defaults of the flags. Apps and tools are lists with commas.
	seconds, seeds int
	apps, tools    string
	// flags, if set, adds the suite's own flags.
	flags func(*flag.FlagSet)
	// fetch, if set, downloads what the suite needs besides its apps and tools.
	fetch func() error
	run   func(context.Context, *bench) error
	// byHand marks a suite that people connect to, which stays on the machine's own
	// loopback and needs no build of Rummage. Its apps are confined as always.
	byHand bool
}

var suites = map[string]suite{}

func register(s suite) { suites[s.name] = s }

// A bench is what a suite was asked to run.
type bench struct {
	time  time.Duration
	seeds []int
	apps  []subject.Subject
	tools []string
	// rummage has the flags that came after "--".
	rummage tool.Rummage
	// out is an absolute folder for all that the suite keeps.
	out string
	// failures are those of trials. They fail the suite once its tables are printed.
	failures []error
}

func main() {
	sandbox.Init()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "bench:", err)
		}
		os.Exit(2)
	}
}

var errReported = errors.New("the cause has been printed")

func run(ctx context.Context, args []string) error {
	if len(args) == 0 || suites[args[0]].run == nil {
		return usage()
	}
	s := suites[args[0]]
	b, err := parse(s, args[1:])
	if err != nil {
		return err
	}
	if sandbox.Inside() || s.byHand {
		err := s.run(ctx, b)
		fmt.Fprintln(os.Stderr, "\nDetails are in", b.out)
		return errors.Join(append(b.failures, err)...)
	}
	warnOfLoad()
	if err := b.prepare(s); err != nil {
		return err
	}
	return runConfined(ctx, append([]string{s.name, "-out", b.out, "-rummage", b.rummage.Binary}, args[1:]...))
}

func warnOfLoad() {
	var load float64
	text, _ := os.ReadFile("/proc/loadavg")
	if _, err := fmt.Sscan(string(text), &load); err == nil && load > float64(runtime.NumCPU()) {
		fmt.Fprintf(os.Stderr, "The machine is busy (load %.0f on %d cores), so the figures will be low.\n", load, runtime.NumCPU())
	}
}

func usage() error {
	text := "usage: go run ./bench SUITE [-h] [flags] [-- flags for rummage explore]\n"
	for _, name := range slices.Sorted(maps.Keys(suites)) {
		text += fmt.Sprintf("\n  %-11s %s", name, suites[name].about)
	}
	return errors.New(text)
}

func parse(s suite, args []string) (*bench, error) {
	flags := flag.NewFlagSet(s.name, flag.ExitOnError)
	seconds := flags.Int("seconds", s.seconds, "the length of each trial")
	seeds := flags.Int("seeds", max(s.seeds, 1), "how many trials of each kind")
	first := flags.Int("seed", 1, "the first seed")
	apps := flags.String("apps", s.apps, "the apps, with commas")
	tools := flags.String("tools", s.tools, "the tools, with commas")
	out := flags.String("out", filepath.Join("rummage-out", "bench", s.name+time.Now().Format("-20060102-150405")), "the folder for details")
	binary := flags.String("rummage", "", "the program to measure (default: a build of this clone)")
	if s.flags != nil {
		s.flags(flags)
	}
	_ = flags.Parse(args) // It exits on an error.
	if n := flags.NArg(); n > 0 && (n == len(args) || args[len(args)-n-1] != "--") {
		return nil, fmt.Errorf("%q is not a flag: name apps with -apps, and put Rummage's flags after --", flags.Arg(0))
	}
	if *seeds < 1 || *seconds < min(s.seconds, 1) {
		return nil, errors.New("-seconds and -seeds must be 1 or more")
	}
	b := &bench{time: time.Duration(*seconds) * time.Second, tools: names(*tools), rummage: tool.Rummage{Binary: *binary, Flags: flags.Args()}}
	for i := range *seeds {
		b.seeds = append(b.seeds, *first+i)
	}
	for _, name := range names(*apps) {
		app, err := subject.Find(name)
		if err != nil {
			return nil, err
		}
		b.apps = append(b.apps, app)
	}
	for _, name := range b.tools {
		if name != "rummage" && peers[name] == nil {
			return nil, fmt.Errorf("there is no tool %q: choose from rummage, bombadil and gremlins", name)
		}
	}
	var err error
	if b.out, err = filepath.Abs(*out); err != nil {
		return nil, err
	}
	return b, os.MkdirAll(b.out, 0o755)
}

func names(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

// prepare does all that needs the network.
func (b *bench) prepare(s suite) error {
	var errs []error
	for _, app := range b.apps {
		errs = append(errs, app.Fetch())
	}
	for _, name := range b.tools {
		errs = append(errs, b.tool(name).Fetch())
	}
	if s.fetch != nil {
		errs = append(errs, s.fetch())
	}
	if b.rummage.Binary == "" {
		clone, err := supply.Clone()
		if err != nil {
			return err
		}
		b.rummage.Binary = filepath.Join(clone, "bin", "rummage")
		errs = append(errs, supply.Run(clone, "make", "build"))
	}
	return errors.Join(errs...)
}

func runConfined(ctx context.Context, args []string) error {
	cmd, err := sandbox.Self(args...)
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	p, err := proc.Start(cmd)
	if err != nil {
		return fmt.Errorf("cannot make a network namespace: %w. Allow unprivileged user namespaces, or run as root", err)
	}
	select {
	case <-p.Done():
	case <-ctx.Done():
	}
	p.Stop()
	if p.Err() != nil {
		return errReported
	}
	return nil
}
