package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/demo"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/ui"
)

func init() {
	var only string
	register(suite{
		name: "commands", about: "the time and memory of every command, on a small input and on ten times the usual",
		flags: func(f *flag.FlagSet) { f.StringVar(&only, "only", "", "a regular expression for the commands to time") },
		run:   func(ctx context.Context, b *bench) error { return b.timeCommands(ctx, only) },
	})
}

// An inputSize is the size of all that the commands read.
type inputSize struct {
	name string
	// These are a run's.
	steps, states, findings int
	// These are a page's, a trace's and a chart's.
	controls, traceSteps, vertices, transitions int
}

// The large is ten times the usual, or more.
var inputSizes = [2]inputSize{
	{"small", 300, 10, 1, 10, 2, 5, 20},
	{"large", 30_000, 1000, 100, 1500, 200, 2000, 10_000},
}

// timedCommands run in this order, in the folder of their inputs. PAGE, SHOP and ECHO stand for servers, and STEPS for a run's.
var timedCommands = []string{
	"--version",
	"init",
	"spy PAGE --offline",
	"report old",
	"diff old new",
	"diff old new --as html",
	"export old --as dot",
	"export old --as mermaid",
	"export old --as json",
	"export old --as graphwalker",
	"export old --as playwright",
	"baseline old",
	"replay trace.json --target SHOP --offline",
	"shrink trace.json --target SHOP --offline",
	"chart check chart.yaml",
	"chart generate chart.yaml",
	"chart generate old/graphwalker/chart.json --cover generator",
	"chart walk chart.yaml --target ECHO --players 10 --until time --actions STEPS",
}

func (b *bench) timeCommands(ctx context.Context, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	shop, echo := httptest.NewServer(demo.Handler(demo.Options{Faults: true})), httptest.NewServer(http.HandlerFunc(echoFrames))
	defer shop.Close()
	defer echo.Close()
	var fill [len(inputSizes)]*strings.Replacer
	for i, size := range inputSizes {
		page := httptest.NewServer(http.HandlerFunc(size.servePage))
		defer page.Close()
		fill[i] = strings.NewReplacer("PAGE", page.URL, "SHOP", shop.URL, "ECHO", strings.Replace(echo.URL, "http", "ws", 1), "STEPS", strconv.Itoa(size.steps))
		if err := size.write(ctx, filepath.Join(b.out, size.name)); err != nil {
			return err
		}
	}
	// The first command on a machine compiles Graphviz.
	if _, err := b.launch(ctx, "", "--version"); err != nil {
		return err
	}
	t := newTable("From launch to exit, and the program's own peak memory", "command", "small s", "MB", "large s", "MB")
	defer t.print()
	for _, line := range slices.DeleteFunc(slices.Clone(timedCommands), func(line string) bool { return !wanted.MatchString(line) }) {
		row := []any{line}
		for i, size := range inputSizes {
			dir := filepath.Join(b.out, size.name)
			l, err := b.launch(ctx, dir, strings.Fields(fill[i].Replace(line))...)
			log := filepath.Join(dir, strings.NewReplacer(" ", "_", "/", "_").Replace(line)+".log")
			// The config that init writes is not meant for the commands after it.
			if err := errors.Join(err, os.WriteFile(log, []byte(l.output), 0o644), os.RemoveAll(filepath.Join(dir, "rummage.yaml"))); err != nil {
				return err
			}
			row = append(row, format("%.2f", l.took.Seconds()), l.peakMB)
		}
		t.row(row...)
	}
	return nil
}

// write makes a folder with two runs, a trace, and a chart with its bindings.
func (s inputSize) write(ctx context.Context, dir string) error {
	bindings := []byte("triggers:\n")
	for i := range s.transitions {
		bindings = fmt.Appendf(bindings, "  e%d: {send: say %[1]d, await: ^say, expect: reply.text === 'say %[1]d'}\n", i)
	}
	chart := filepath.Join(dir, "chart.yaml")
	return errors.Join(s.recordRuns(ctx, dir), s.trace().Save(filepath.Join(dir, "trace.json")),
		os.WriteFile(chart, chartSyntaxes[0].write(s.vertices, s.transitions), 0o644), os.WriteFile(bind.Beside(chart), bindings, 0o644))
}

// recordRuns explores an app with faults, and again after a control on every tenth screen has a new name.
func (s inputSize) recordRuns(ctx context.Context, dir string) error {
	app := generatedApp(s.states)
	for i := range s.findings {
		// A run leaves many controls untried, so several show each fault.
		for j := range 5 {
			app.Screens[i*s.states/s.findings].Buttons[j].Events = []ui.Event{{Kind: ui.Exception, Message: "TypeError: " + memory.Word(i) + " is undefined"}}
		}
	}
	if _, err := recordGenerated(ctx, filepath.Join(dir, "old"), app, s.steps, true); err != nil {
		return err
	}
	for i := 0; i < s.states; i += 10 {
		app.Screens[i].Buttons[0].Label += " anew"
	}
	_, err := recordGenerated(ctx, filepath.Join(dir, "new"), app, s.steps, true)
	return err
}

// trace wanders through the demo's menu, and ends at its broken link.
func (s inputSize) trace() *finding.Trace {
	click := func(label, link string) finding.Step {
		return finding.Step{Action: ui.Action{Verb: ui.Click, Target: &ui.Target{Locator: ui.Locator{Role: "link", Label: label, Link: link}}}}
	}
	help, rng := click("Help", "/help"), rand.New(rand.NewPCG(1, 1))
	menu := []finding.Step{help, click("Leaf & Kettle", "/"), click("Orders", "/orders"), click("Cart 0", "/cart")}
	var steps []finding.Step
	for range s.traceSteps - 2 {
		steps = append(steps, menu[rng.IntN(len(menu))])
	}
	trace := finding.Trace{Format: finding.TraceFormat, Fault: finding.Expected{Oracle: finding.AnyFault, Signature: finding.AnyFault}}
	return trace.With(append(steps, help, click("Returns policy", "/help/returns")))
}

// servePage serves links, buttons and fields, in sections of fifty.
func (s inputSize) servePage(w http.ResponseWriter, _ *http.Request) {
	kinds := []string{`<a href="/%s">%[1]s</a>`, `<button>%s</button>`, `<label>%s <input name="%[1]s"></label>`}
	fmt.Fprint(w, "<!doctype html><title>Controls</title>")
	for i := range s.controls {
		if i%50 == 0 {
			fmt.Fprint(w, "</section><section>")
		}
		fmt.Fprintf(w, kinds[i%len(kinds)]+"\n", memory.Word(i))
	}
}
