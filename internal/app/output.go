package app

import "github.com/rummage-test/rummage/ui"

// An Output takes what a process writes, and cuts it into log entries.
type Output struct {
	stream
	journal journal
}

// NewOutput returns an output whose entries have name as their location. Redact may be nil.
func NewOutput(name string, redact func(string) string) *Output {
	if redact == nil {
		redact = func(text string) string { return text }
	}
	o := &Output{stream: stream{name: name}}
	o.journal.redact, o.journal.sources = redact, []source{&o.stream}
	return o
}

// Entries returns those written since the last call.
func (o *Output) Entries() []ui.Event { return o.journal.poll() }
