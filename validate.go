package rummage

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"golang.org/x/text/language"

	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/strategy"
)

// One browser does not hold more contexts than this; a fleet takes more processes.
const maxWorkers = 256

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
