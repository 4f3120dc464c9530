package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/ui"
)

const (
	// secondLook is how long a tab waits before it observes again.
	secondLook = 2 * time.Second
	// A tab restarts this often, so that no dead end takes all of its steps.
	stepsPerVisit = 25
	shownExamples = 10
)

func init() {
	var steps, tabs int
	register(suite{
		name: "settle", about: "the share of observations that differ from a second one taken 2 s later",
		apps: "todomvc,dokuwiki,dokuwiki-admin,phpliteadmin,node-red",
		flags: func(f *flag.FlagSet) {
			f.IntVar(&steps, "steps", 1000, "the number of steps in all")
			f.IntVar(&tabs, "tabs", 2, "the number of tabs, and of copies, for each app")
		},
		run: func(ctx context.Context, b *bench) error { return settle(ctx, b, steps, tabs) },
	})
}

// A look is one step, observed twice.
type look struct {
	app           string
	action        ui.Action
	first, second *ui.Observation
}

func settle(ctx context.Context, b *bench, steps, tabs int) error {
	if steps < 1 || tabs < 1 || len(b.apps) == 0 {
		return errors.New("-steps, -tabs and -apps each need one or more")
	}
	browser, err := chromium.Launch(ctx, chromium.Options{Offline: true})
	if err != nil {
		return err
	}
	defer func() { _ = browser.Close() }()
	var walkers []*walker
	for i := range tabs * len(b.apps) {
		w := &walker{app: b.apps[i/tabs], rng: rand.New(rand.NewPCG(uint64(b.seeds[0]), uint64(i)))}
		if w.copy, err = w.app.Start(ctx); err != nil {
			return err
		}
		defer w.copy.Close()
		walkers = append(walkers, w)
	}
	each := (steps + len(walkers) - 1) / len(walkers)
	fmt.Fprintf(os.Stderr, "%d tabs take %d steps each\n", len(walkers), each)
	var all sync.WaitGroup
	for _, w := range walkers {
		all.Go(func() { w.err = w.walk(ctx, browser, each) })
	}
	all.Wait()
	var looks []look
	for _, w := range walkers {
		if looks = append(looks, w.looks...); w.err != nil {
			b.failures = append(b.failures, fmt.Errorf("a tab on %s: %w", w.app.Name, w.err))
		}
	}
	return b.printSettling(looks)
}

// A walker takes random steps in one tab.
type walker struct {
	app   subject.Subject
	copy  *subject.Copy
	rng   *rand.Rand
	looks []look
	err   error
}

func (w *walker) walk(ctx context.Context, browser *chromium.Browser, steps int) error {
	session := &chromium.Session{}
	for _, cookie := range w.copy.Cookies {
		name, value, _ := strings.Cut(cookie, "=")
		session.Cookies = append(session.Cookies, chromium.Cookie{Name: name, Value: value, Path: "/"})
	}
	driver, err := browser.NewDriver(ctx, chromium.Tab{Target: w.copy.URL, Session: session})
	if err != nil {
		return err
	}
	defer func() { _ = driver.Close() }()
	rules, err := guide.New(guide.Settings{})
	if err != nil {
		return err
	}
	filler := input.NewFiller(rules.Values())
	var here *ui.Observation
	for tries := 0; len(w.looks) < steps; tries++ {
		action := ui.Action{Verb: ui.Restart}
		if here != nil && tries%stepsPerVisit != 0 {
			action = w.choose(here, rules, filler)
		}
		if here, err = w.step(ctx, driver, action); err != nil && (action.Verb == ui.Restart || ctx.Err() != nil) {
			return err
		}
	}
	return nil
}

func (w *walker) choose(here *ui.Observation, rules *guide.Guide, filler *input.Filler) ui.Action {
	offers := slices.DeleteFunc(offer.List(identity.Noted{Observation: here}), func(o offer.Offer) bool {
		return o.Filtered != "" || o.Widget != offer.NoWidget && rules.Filter(here, o.Widget) != ""
	})
	if len(offers) == 0 {
		return ui.Action{Verb: ui.Restart}
	}
	return offer.Build(here, offers[w.rng.IntN(len(offers))], filler, w.rng)
}

// step returns where the tab is afterwards, or nil if it must restart.
func (w *walker) step(ctx context.Context, driver ui.Driver, action ui.Action) (*ui.Observation, error) {
	first, err := driver.Do(ctx, action)
	if errors.Is(err, ui.ErrMissed) || errors.Is(err, ui.ErrChanged) {
		return first.Observation, nil
	}
	if err != nil || first.Has(ui.Crash, ui.Freeze) {
		return nil, err
	}
	time.Sleep(secondLook)
	second, err := driver.Do(ctx, ui.Action{Verb: ui.Observe})
	if err != nil {
		return nil, err
	}
	w.looks = append(w.looks, look{w.app.Name, action, first.Observation, second.Observation})
	return second.Observation, nil
}

var (
	timeOfDay = regexp.MustCompile(`\b\d\d?:\d\d(:\d\d)?\b`)
	toast     = regexp.MustCompile(`(?i)toast|snackbar|notification`)
)

// facts is an observation as sorted, distinct lines of text, without toasts and times of day.
func facts(obs *ui.Observation) (lines []string) {
	twins := map[string]int{}
	add := func(fact any, marks ...string) {
		if toast.MatchString(strings.Join(marks, " ")) {
			return
		}
		data, _ := json.Marshal(fact) // It is plain data.
		text := timeOfDay.ReplaceAllString(string(data), "TIME")
		lines = append(lines, text+strings.Repeat("'", twins[text]))
		twins[text]++
	}
	page := *obs
	page.Widgets, page.Lists = nil, nil
	add(page)
	for _, w := range obs.Widgets {
		w.List = min(w.List, 1) // A toast's list would shift the numbers of the others.
		add(w, w.Scope, w.Class, w.ParentID)
	}
	for _, l := range obs.Lists {
		l.List = min(l.List, 1)
		add(l, l.Scope, l.Class, l.ID)
	}
	slices.Sort(lines)
	return lines
}

// difference describes what changed, toasts and times of day aside, or is empty.
func (l look) difference() string {
	gone, come := identity.Difference(facts(l.first), facts(l.second))
	if len(gone)+len(come) == 0 {
		return ""
	}
	text := fmt.Sprintf("%s at %s after %s", l.app, l.first.Location, l.action.Verb)
	if t := l.action.Target; t != nil {
		text += fmt.Sprintf(" on %s %q", t.Role, t.Label)
	}
	text += fmt.Sprintf(": %d gone, %d new\n", len(gone), len(come))
	for i := range max(len(gone), len(come)) {
		if i < len(gone) {
			text += "  - " + gone[i] + "\n"
		}
		if i < len(come) {
			text += "  + " + come[i] + "\n"
		}
	}
	return text
}

func (b *bench) printSettling(looks []look) error {
	type tally struct{ steps, anyhow, differ float64 }
	tallies := map[string]tally{}
	var differences []string
	for _, l := range looks {
		difference := l.difference()
		for _, name := range []string{l.app, "all"} {
			n := tallies[name]
			n.steps++
			if !reflect.DeepEqual(l.first, l.second) {
				n.anyhow++
			}
			if difference != "" {
				n.differ++
			}
			tallies[name] = n
		}
		if difference != "" {
			differences = append(differences, difference)
		}
	}
	t := newTable("Observations that differ 2 s later", "app", "steps", "in any way", "clocks and toasts aside", "share")
	for _, app := range append(slices.Clone(b.apps), subject.Subject{Name: "all"}) {
		n := tallies[app.Name]
		t.row(app.Name, n.steps, n.anyhow, n.differ, percent(n.differ, n.steps))
	}
	t.print()
	for i := range min(len(differences), shownExamples) {
		fmt.Println()
		lines := strings.Split(strings.TrimSpace(differences[i*len(differences)/min(len(differences), shownExamples)]), "\n")
		for _, line := range lines[:min(len(lines), 3)] {
			fmt.Println(" ", report.Line(line, 240))
		}
	}
	return os.WriteFile(filepath.Join(b.out, "differences.txt"), []byte(strings.Join(differences, "\n")), 0o644)
}
