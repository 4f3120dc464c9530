package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"time"
)

func init() {
	var logs bool
	register(suite{
		name: "race", about: "lines covered and faults found with default settings, against Bombadil and gremlins.js",
		seconds: 60, apps: "dokuwiki,dokuwiki-admin,phpliteadmin,node-red", tools: "rummage,bombadil,gremlins",
		flags: func(f *flag.FlagSet) { f.BoolVar(&logs, "logs", true, "give Rummage the path of the server's log") },
		run: func(ctx context.Context, b *bench) error {
			b.rummage.WatchLog = logs
			all := b.trials(ctx)
			b.printTrials(all)
			b.printGrowth(all)
			b.printRace(all)
			b.printFaultCounts(all)
			b.printFaults(all)
			return nil
		},
	})
}

// gain is the median of the lines beyond the start page.
func (all trials) gain(at time.Duration) float64 {
	return all.median(func(t trial) float64 { return t.linesAt(at) - t.linesAt(0) })
}

// secondsTo is when the trial had covered so many lines, or +Inf if it never did.
func (t trial) secondsTo(lines float64) float64 {
	n := int(math.Ceil(lines))
	if n > len(t.lines) {
		return math.Inf(1)
	}
	if n < 1 {
		return 0
	}
	return max(0, t.lines[n-1].Seconds())
}

// bestPeer returns the peer with the most lines on an app, or "" if none ran.
func (b *bench) bestPeer(all trials, app string) (best string) {
	most := -1.0
	for _, name := range b.tools {
		if lines := all.of(app, name).linesAt(b.time); peers[name] != nil && lines > most {
			best, most = name, lines
		}
	}
	return best
}

// when shows a moment of a trial.
func (b *bench) when(seconds float64) string {
	if seconds > b.time.Seconds() {
		return "never"
	}
	return decimal(seconds)
}

// printTrials gives each trial's own figures, so that those of separate runs can be combined.
func (b *bench) printTrials(all trials) {
	early := b.time / 5 // The goal is the best peer's result in a fifth of its time.
	t := newTable("Each trial; gain is lines beyond the start page", "app", "tool", "seed", "start page",
		fmt.Sprintf("%.0f s", early.Seconds()), fmt.Sprintf("%.0f s", b.time.Seconds()), "gain", "at the best peer's lines, s", "actions/s", "faults")
	for _, app := range b.apps {
		goal := all.of(app.Name, b.bestPeer(all, app.Name)).linesAt(b.time)
		for _, name := range b.tools {
			for _, one := range all.of(app.Name, name) {
				when, rate := "-", "-"
				if !math.IsNaN(goal) {
					when = b.when(one.secondsTo(goal))
				}
				if one.Actions > 0 {
					rate = decimal(one.actionRate())
				}
				t.row(one.app, name, one.seed, one.linesAt(0), one.linesAt(early), one.linesAt(b.time), trials{one}.gain(b.time), when, rate, len(one.Faults))
			}
		}
	}
	t.print()
}

func (b *bench) printRace(all trials) {
	t := newTable("Rummage against the best peer; gain is lines beyond the start page",
		"app", "best peer", "its lines", "Rummage there at s", "its gain", "Rummage's gain", "ratio")
	product, count := 1.0, 0.0
	for _, app := range b.apps {
		name := b.bestPeer(all, app.Name)
		own, peer := all.of(app.Name, "rummage"), all.of(app.Name, name)
		if own == nil || peer == nil {
			continue
		}
		goal := peer.linesAt(b.time)
		when := b.when(own.median(func(t trial) float64 { return t.secondsTo(goal) }))
		t.row(app.Name, name, goal, when, peer.gain(b.time), own.gain(b.time), ratio(own.gain(b.time), peer.gain(b.time)))
		product, count = product*own.gain(b.time)/peer.gain(b.time), count+1
	}
	if count > 1 {
		t.row("geometric mean", "", "", "", "", "", ratio(math.Pow(product, 1/count), 1))
	}
	t.print()
}

// reproduced counts the findings that a replay in a stock browser showed, those
// of the server's log or all others.
func (t trial) reproduced(logged bool) (n float64) {
	for _, f := range t.Summary.Findings {
		if f.Status == "reproduced" && (f.Oracle == "log") == logged {
			n++
		}
	}
	return n
}

// printFaultCounts takes all that a peer reports for real, and of Rummage's findings only those that reproduced.
func (b *bench) printFaultCounts(all trials) {
	header := []any{"tool"}
	for _, app := range b.apps {
		header = append(header, app.Name)
	}
	t := newTable("Distinct faults (median); the goal is twice Bombadil's sum in reproduced findings, without those of the log",
		append(header, "sum", "of Bombadil's", "log only")...)
	shown := func(t trial) float64 { return float64(len(t.Faults)) }
	sum := func(name string, count func(trial) float64) (n float64) {
		for _, app := range b.apps {
			n += all.of(app.Name, name).median(count)
		}
		return n
	}
	row := func(title, name string, count, logged func(trial) float64) {
		cells := []any{title}
		for _, app := range b.apps {
			cells = append(cells, decimal(all.of(app.Name, name).median(count)))
		}
		t.row(append(cells, decimal(sum(name, count)), ratio(sum(name, count), sum("bombadil", shown)), decimal(sum(name, logged)))...)
	}
	for _, name := range b.tools {
		row(name+", reported", name, shown, func(t trial) float64 { return float64(len(t.LogFaults)) })
		if peers[name] == nil {
			row(name+", reproduced", name, func(t trial) float64 { return t.reproduced(false) }, func(t trial) float64 { return t.reproduced(true) })
		}
	}
	t.print()
}
