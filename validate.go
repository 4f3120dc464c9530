package rummage

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/strategy"
)

const (
	// DefaultTime is how long a run takes if nothing else is said.
	DefaultTime = 2 * time.Minute
	// Long enough for a dev server's first build.
	defaultStartTimeout = time.Minute
	// One worker waits for the app while another works, even on one core. Past
	// eight, a developer's machine runs short of memory before it gains speed.
	minDefaultWorkers, maxDefaultWorkers = 2, 8
	// One browser does not hold more contexts than this; a fleet takes more processes.
	maxWorkers = 256
)

func invalid(key string, err error) error {
	if err == nil {
		return nil
	}
	return &config.Invalid{Key: key, Err: err}
}

// Validate names the first option that is wrong. It accepts a missing target.
func (o *Options) Validate() error {
	for _, number := range []struct {
		key   string
		value float64
	}{
		{"time", float64(o.Time)}, {"start-timeout", float64(o.StartTimeout)}, {"actions", float64(o.Actions)}, {"workers", float64(o.Workers)},
		{"sequences", float64(o.Sequences)}, {"sequence-actions", float64(o.SequenceActions)}, {"rate", o.Rate},
	} {
		if !(number.value >= 0) || math.IsInf(number.value, 0) {
			return invalid(number.key, hint.Add(errors.New("it must be above zero"), "Leave it out for the default."))
		}
	}
	switch {
	case o.Workers > maxWorkers:
		return invalid("workers", hint.Add(fmt.Errorf("one process runs at most %d", maxWorkers), "Start more processes with the same --store."))
	case o.Sequences > 0 && o.SequenceActions == 0:
		return invalid("sequences", hint.Add(errors.New("the length of a sequence is missing"), "Give it with --sequence-actions."))
	case o.Run != "" && o.Store == "":
		return invalid("run", hint.Add(errors.New("a run has a name only in a shared store"), "Give that with --store."))
	}
	if _, err := language.Parse(o.Locale); o.Locale != "" && err != nil {
		return invalid("locale", fmt.Errorf("%.40q is not a language tag such as en-US", o.Locale))
	}
	if o.NewStrategy == nil {
		if _, err := strategy.New(o.Strategy, o.Constants); err != nil {
			return invalid("strategy", err)
		}
	}
	if _, err := (Policy{FailOn: o.FailOn}).Load(); err != nil {
		return invalid("fail-on", err)
	}
	if _, err := o.Load(); err != nil {
		return invalid("baseline", err)
	}
	if _, err := confine.New("http://localhost", confine.Rules{Allow: o.Allow}); err != nil {
		return invalid("allow", err)
	}
	return cmp.Or(o.validateDesktop(), o.validateTargets(), invalid("viewport", o.Viewport.Validate()),
		invalid("coverage", o.Coverage.Validate()), invalid("identity", o.Identity.Validate()), invalid("strategy-constants", o.Constants.Validate()))
}

func (o *Options) validateTargets() error {
	if o.isDesktop() {
		return nil
	}
	key := "target"
	if len(o.Targets) > 0 {
		if key = "targets"; o.Target != "" {
			return invalid(key, hint.Add(errors.New("there is a target as well"), "Keep one of the two."))
		}
	}
	for _, target := range o.targets() {
		if _, err := app.ParseTarget(target); err != nil {
			return invalid(key, err)
		}
		if strings.Contains(target, app.PortPlaceholder) && (len(o.Targets) > 1 || !strings.Contains(o.Start, app.PortPlaceholder)) {
			return invalid(key, hint.Add(errors.New("nothing serves "+app.PortPlaceholder),
				"Give one target, and a `start:` command that takes %s too.", app.PortPlaceholder))
		}
	}
	return nil
}

// targets returns the address of each instance.
func (o *Options) targets() []string {
	if o.isDesktop() {
		return []string{app.DesktopTarget(o.Desktop.Command)}
	}
	var targets []string
	for _, target := range append([]string{o.Target}, o.Targets...) {
		if target != "" {
			targets = append(targets, app.Complete(target))
		}
	}
	return targets
}

// workers returns the number of workers, with its default.
func (o *Options) workers() int {
	switch {
	case o.Workers > 0:
		return o.Workers
	case len(o.Targets) > 1:
		return len(o.Targets)
	case o.Headed:
		return 1
	}
	return min(max(runtime.GOMAXPROCS(0), minDefaultWorkers), maxDefaultWorkers)
}

// consent lets a command act on an app beyond this machine only if a person said so.
func (o *Options) consent() error {
	if o.Disposable {
		return nil
	}
	for _, host := range o.remoteHosts() {
		risk := "Rummage presses every button, Delete included.\nIt can destroy data, place orders and send mail."
		if o.ReadOnly {
			risk = "Rummage follows every link.\nEven without write requests a link can delete data or send mail."
		}
		if o.Confirm == nil || !o.Confirm(fmt.Sprintf("%s is not on this machine.\n%s\nMay its data be lost?", host, risk)) {
			return hint.Add(fmt.Errorf("%s is not on this machine", host), "%s\nIf it is a test system whose data may be lost, pass --disposable.", risk)
		}
	}
	return nil
}
