// Package oracle decides which steps show a fault, and gives each fault a
// signature that is equal for all sightings of its cause.
package oracle

import (
	"context"
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// The names of the oracles, as in extend.Fault.Oracle.
const (
	Crash       = "crash"
	Freeze      = "freeze"
	Hang        = "hang"
	HTTP        = "http"
	GraphQL     = "graphql"
	Exception   = "exception"
	Rejection   = "rejection"
	Console     = "console"
	BrokenLink  = "broken-link"
	BrokenAsset = "broken-asset"
	ErrorText   = "error-text"
	ErrorScreen = "error-screen"
	ErrorDialog = "error-dialog"
	Blank       = "blank"
	Spinner     = "spinner"
	BadValue    = "bad-value"
	Markup      = "markup"
	Log         = "log"

	Pattern       = "pattern"
	Always        = "always"
	Relation      = "relation"
	Eventually    = "eventually"
	Slow          = "slow"
	Accessibility = "accessibility"
)

// Defaults are the oracles that need no configuration.
var Defaults = []string{
	Crash, Freeze, Hang, HTTP, GraphQL, Exception, Rejection, Console, BrokenLink, BrokenAsset,
	ErrorText, ErrorScreen, ErrorDialog, Blank, Spinner, BadValue, Markup, Log,
}

// ServerSide reports whether an oracle's faults happen in the server, which the
// client's clock cannot have broken.
func ServerSide(name string) bool {
	return slices.Contains([]string{Hang, HTTP, GraphQL, Log, ErrorText, BrokenLink, BrokenAsset, Slow}, name)
}

// Circumstantial reports whether an oracle's faults are usually caused by
// exploring itself unless they reproduce: another worker deleted what a link led
// to, the machine was too busy for a page to load or respond in time, or a
// request had to wait for another that hung.
func Circumstantial(name string) bool {
	return slices.Contains([]string{BrokenLink, BrokenAsset, Blank, Spinner, Freeze, Hang}, name)
}

// NewOracle returns the oracle for one worker or one replay.
func (s *Set) NewOracle() extend.Oracle {
	j := &judge{set: s, overdue: map[int]bool{}, audited: map[string]bool{}}
	for _, create := range s.extra {
		j.extra = append(j.extra, create())
	}
	return j
}

// A judge applies a Set to the steps of one worker.
type judge struct {
	set   *Set
	extra []extend.Oracle
	typed typedTexts
	// withheld holds the scripts and data that Rummage kept from the current page.
	withheld []string
	// remembered holds each relation's value after the latest step.
	remembered []string
	// overdue marks the eventually rules that have failed and are still set off.
	overdue map[int]bool
	audited map[string]bool
}

// A scene is a step with the facts that several oracles ask about.
type scene struct {
	extend.Step
	// loaded is set if the step loaded a document.
	loaded bool
	// blocked is set if Rummage refused a request, refused if the app did with a
	// 4xx, and interrupted if one was aborted, throttled or lost outside the app.
	blocked, refused, interrupted bool
	// untracked is set if analytics did not get through, which explains no more than a complaint about that.
	untracked bool
	wrong     bool
}

// Check implements extend.Oracle.
func (j *judge) Check(ctx context.Context, step extend.Step) ([]extend.Fault, error) {
	if step.After.Observation == nil {
		return nil, nil
	}
	s := j.survey(step)
	faults := append(j.eventFaults(s), j.pageFaults(ctx, s)...)
	faults = slices.DeleteFunc(faults, func(f extend.Fault) bool { return j.set.off[f.Oracle] })
	faults = j.set.byCause(faults)
	own, err := j.userFaults(ctx, s)
	if err != nil {
		return nil, err
	}
	faults = append(faults, own...)
	for _, o := range j.extra {
		more, err := o.Check(ctx, step)
		if err != nil {
			return nil, err
		}
		faults = append(faults, more...)
	}
	// Rules apply last, so that ignoring a fault ignores its symptoms too.
	return slices.DeleteFunc(faults, func(f extend.Fault) bool { return j.set.ignores(f, step) }), nil
}

func (j *judge) survey(step extend.Step) *scene {
	s := &scene{Step: step, wrong: step.Action.Wrong, loaded: step.Action.Verb == ui.Restart}
	j.typed.add(step.Action, j.set)
	for _, field := range step.Action.Fields {
		s.wrong = s.wrong || field.Wrong
	}
	var withheld []string
	for i := range step.After.Events {
		e := &step.After.Events[i]
		x := e.Exchange
		if x == nil {
			s.blocked = s.blocked || e.Kind == ui.Blocked
			continue
		}
		failed := x.Status == 0 || x.Status >= 400
		switch {
		case e.Foreign && failed && tracks(x):
			if s.untracked = true; x.Resource == "script" {
				withheld = append(withheld, x.URL)
			}
		case e.Kind == ui.Blocked || e.Foreign && failed:
			s.blocked, s.interrupted = s.blocked || e.Kind == ui.Blocked, true
			if x.Resource == "script" || x.Resource == "api" {
				withheld = append(withheld, x.URL)
			}
		case x.Status == 0 || throttled(x) || devServer(x):
			s.interrupted = true
		case x.Status >= 400 && x.Status < 500 && (x.Resource == "api" || x.Resource == "document"):
			s.refused = true
		}
		s.loaded = s.loaded || e.Kind == ui.Response && x.Resource == "document"
	}
	if s.loaded {
		j.withheld = nil
	}
	for _, url := range withheld {
		if len(j.withheld) < maxWithheld && !slices.Contains(j.withheld, url) {
			j.withheld = append(j.withheld, url)
		}
	}
	return s
}

// A page that polls a blocked host under ever new URLs must not grow the list for ever.
const maxWithheld = 64

// from returns the location at which the step began.
func (s *scene) from() string {
	if s.Before.Observation == nil {
		return s.After.Observation.Location
	}
	return s.Before.Observation.Location
}

// arrived reports whether the step showed a page afresh.
func (s *scene) arrived() bool {
	return s.loaded || s.Before.Observation == nil || s.from() != s.After.Observation.Location
}

func fault(oracle, message string, event *ui.Event, signature ...string) extend.Fault {
	return extend.Fault{Oracle: oracle, Message: phrase.Cut(message, maxMessage), Event: event, Signature: sign(signature...)}
}
