package app

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

const (
	// A logger writes the pieces of one entry well within this time of each other.
	entryGap = 10 * time.Millisecond
	// Bounds the wait for an app that never stops writing.
	maxEntryWaits = 5
	// Bounds what waits for a driver that takes no steps.
	maxPending = 2000
	// Holds a stack trace of a few hundred frames.
	maxEntry = 32 << 10
)

// A journal passes an instance's output to the drivers that use the instance.
type journal struct {
	redact func(string) string

	mu      sync.Mutex
	sources []source
	readers []*logged
}

func (j *journal) follow(path string) { j.sources = append(j.sources, newLogFile(path)) }

// poll returns the entries written since the last poll.
func (j *journal) poll() []ui.Event {
	var events []ui.Event
	for _, s := range j.sources {
		data := s.read()
		for range maxEntryWaits {
			if len(data) == 0 || bytes.HasSuffix(data, []byte("\n")) && !alarming.Match(data) {
				break
			}
			time.Sleep(entryGap)
			more := s.read()
			if len(more) == 0 {
				break
			}
			data = append(data, more...)
		}
		if len(data) == 0 {
			continue
		}
		for _, entry := range splitEntries(j.redact(clean(string(data)))) {
			events = append(events, ui.Event{Kind: ui.Log, Location: s.label(), Message: phrase.Cut(entry, maxEntry)})
		}
	}
	return events
}

// share gives new entries to the readers that are in the middle of a step. If none
// is, they come late from an earlier step, and all get them. The caller holds the lock.
func (j *journal) share() {
	events := j.poll()
	readers := slices.DeleteFunc(slices.Clone(j.readers), func(r *logged) bool { return !r.acting })
	if len(readers) == 0 {
		readers = j.readers
	}
	for i := range events {
		events[i].Shared = len(readers) > 1
	}
	for _, r := range readers {
		r.pending = append(r.pending, events...)
		r.pending = r.pending[max(0, len(r.pending)-maxPending):]
	}
}

// skip drops the entries written since the last step.
func (j *journal) skip() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.poll()
}

// logged is a driver whose outcomes include the app's output.
type logged struct {
	ui.Driver
	journal         *journal
	pending         []ui.Event
	started, acting bool
}

// Wrap adds what the instance writes during a step to that step's events. Output
// does not say whose request caused it, so where drivers share the instance an
// entry goes to each step that made a request at the time.
func (in *Instance) Wrap(driver ui.Driver) ui.Driver {
	if len(in.journal.sources) == 0 {
		return driver
	}
	if in.output != nil {
		driver = supervised{driver, in}
	}
	return &logged{Driver: driver, journal: in.journal}
}

// Do implements ui.Driver.
func (d *logged) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	j := d.journal
	j.mu.Lock()
	j.share()
	if !d.started || action.Verb == ui.Restart && len(j.readers) > 1 {
		// What came before is the app starting up, or another driver's doing.
		if d.pending = nil; !d.started {
			d.started, j.readers = true, append(j.readers, d)
		}
	}
	d.acting = true
	j.mu.Unlock()

	outcome, err := d.Driver.Do(ctx, action)

	j.mu.Lock()
	defer j.mu.Unlock()
	j.share()
	if d.acting = false; outcome.Observation == nil {
		return outcome, err
	}
	if len(j.readers) == 1 || outcome.Has(ui.Response, ui.Crash) {
		outcome.Events = slices.Concat(outcome.Events, d.pending)
	}
	d.pending = nil
	return outcome, err
}

// Close implements ui.Driver.
func (d *logged) Close() error {
	d.journal.mu.Lock()
	d.journal.readers = slices.DeleteFunc(d.journal.readers, func(r *logged) bool { return r == d })
	d.journal.mu.Unlock()
	return d.Driver.Close()
}
