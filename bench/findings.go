package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/tool"
	"github.com/rummage-test/rummage/internal/demo"
)

func init() {
	var demoSeconds, soundSeconds int
	register(suite{
		name: "findings", about: "known faults found, false findings on a sound app, and how many findings replay",
		seconds: 60, seeds: 5, apps: "demo,demo-sound,phpliteadmin", tools: "rummage",
		flags: func(f *flag.FlagSet) {
			f.IntVar(&demoSeconds, "demo-seconds", 30, "the length of the one trial on demo")
			f.IntVar(&soundSeconds, "sound-seconds", 300, "the length of the one trial on demo-sound")
		},
		run: func(ctx context.Context, b *bench) error {
			return findings(ctx, b, map[string]int{"demo": demoSeconds, "demo-sound": soundSeconds})
		},
	})
}

// A knownFault is a real fault of a real app.
type knownFault struct {
	app, name string
	// marks all occur in the finding's message or URL.
	marks []string
}

var knownFaults = []knownFault{
	{"phpliteadmin", "Import with no file answers 500", []string{"500", "import"}},
	{"phpliteadmin", "notNull() throws on a row's form", []string{"TypeError", "'checked'"}},
}

func (k knownFault) is(f tool.Finding) bool {
	return !slices.ContainsFunc(k.marks, func(mark string) bool { return !strings.Contains(f.Message+" "+f.URL, mark) })
}

// findings runs each app with every seed, but for those in once, which run for the seconds given there.
func findings(ctx context.Context, b *bench, once map[string]int) error {
	var all trials
	for _, app := range b.apps {
		part := bench{time: b.time, seeds: b.seeds, apps: []subject.Subject{app}, tools: []string{"rummage"}, rummage: b.rummage, out: b.out}
		if seconds, ok := once[app.Name]; ok {
			part.time, part.seeds = time.Duration(seconds)*time.Second, b.seeds[:1]
		}
		all = append(all, part.trials(ctx)...)
		b.failures = append(b.failures, part.failures...)
	}
	for _, one := range all.of("demo", "rummage") {
		printPlanted(one)
	}
	for _, one := range all.of("demo-sound", "rummage") {
		t := newTable("The demo with its faults off", "seconds", "actions", "findings")
		t.row(one.took.Seconds(), one.Actions, len(one.Summary.Findings))
		t.print()
	}
	printKnown(all)
	b.printFaults(all)
	return b.printReplays(ctx, all)
}

func printPlanted(one trial) {
	t := newTable(fmt.Sprintf("Planted faults of the demo, in %.0f s", one.took.Seconds()), "fault", "findings", "status", "steps", "minimum", "verdict")
	others := slices.Clone(one.Summary.Findings)
	for _, fault := range demo.Faults {
		is := func(f tool.Finding) bool { return fault.Matches(f.Message, f.URL) }
		first, before := slices.IndexFunc(others, is), len(others)
		if first < 0 {
			t.row(fault.Name, 0, "-", "-", fault.Steps, "missed")
			continue
		}
		f, verdict := others[first], "ok"
		others = slices.DeleteFunc(others, is)
		if before-len(others) > 1 {
			verdict = "reported more than once"
		} else if f.Steps > fault.Steps+1 {
			verdict = "too long"
		}
		t.row(fault.Name, before-len(others), f.Status, f.Steps, fault.Steps, verdict)
	}
	for _, f := range others {
		t.row(f.ID, 1, f.Status, f.Steps, "-", "not planted: "+f.String())
	}
	t.print()
}

func printKnown(all trials) {
	t := newTable("Known faults of real apps", "app", "fault", "found in")
	for _, fault := range knownFaults {
		runs, found := all.of(fault.app, "rummage"), 0
		for _, one := range runs {
			if slices.ContainsFunc(one.Summary.Findings, fault.is) {
				found++
			}
		}
		t.row(fault.app, fault.name, fmt.Sprintf("%d of %d trials", found, len(runs)))
	}
	t.print()
}

// printReplays replays each reproduced finding on a fresh copy of its own.
func (b *bench) printReplays(ctx context.Context, all trials) error {
	t := newTable("Findings marked reproduced, each replayed on a fresh copy", "app", "marked", "replayed", "share")
	var marked, replayed float64
	var lost []string
	for _, app := range b.apps {
		markedBefore, replayedBefore := marked, replayed
		for _, one := range all.of(app.Name, "rummage") {
			for _, f := range one.Summary.Findings {
				if f.Status != "reproduced" {
					continue
				}
				shown, err := b.replay(ctx, app, one.dir, f)
				if err != nil {
					return err
				}
				if marked++; shown {
					replayed++
				} else {
					lost = append(lost, filepath.Join(one.dir, f.ReplayLog()))
				}
			}
		}
		t.row(app.Name, marked-markedBefore, replayed-replayedBefore, percent(replayed-replayedBefore, marked-markedBefore))
	}
	t.row("all", marked, replayed, percent(replayed, marked))
	t.print()
	for _, log := range lost {
		fmt.Println("  did not replay; see", log)
	}
	return nil
}

func (b *bench) replay(ctx context.Context, app subject.Subject, dir string, f tool.Finding) (bool, error) {
	fresh, err := app.Start(ctx)
	if err != nil {
		return false, err
	}
	defer fresh.Close()
	return b.rummage.Replay(ctx, tool.Job{App: fresh, Dir: dir}, f)
}
