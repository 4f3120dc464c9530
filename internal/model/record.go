package model

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rummage-test/rummage/ui"
)

// A StepID names a step in a run.
type StepID struct {
	Worker int `json:"worker"`
	Seq    int `json:"seq"`
}

// A Step is the log's record of one action. It names observations by their
// hashes and never states, so the log can be folded under any identity.
type Step struct {
	StepID
	// At is when the step ended, in milliseconds since 1970.
	At int64 `json:"at"`
	// From is empty for a Restart. To is empty if the app crashed, froze or quit.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Widget, Verb and Variant name the offer in From that was taken.
	Widget  int     `json:"widget"`
	Verb    ui.Verb `json:"verb"`
	Variant string  `json:"variant,omitempty"`
	// Toward is the observation whose location an Open went to.
	Toward string `json:"toward,omitempty"`
	// Micros is what the step cost.
	Micros int64 `json:"micros"`
	// Gain is the novelty that it brought, in hundredths, and First marks the first try of its class.
	Gain  int  `json:"gain,omitzero"`
	First bool `json:"first,omitzero"`
	// Missed is set if the widget could not be hit.
	Missed bool `json:"missed,omitzero"`
	// Wrote is set if the app's data changed, and Asked if it raised a question.
	Wrote bool `json:"wrote,omitzero"`
	Asked bool `json:"asked,omitzero"`
	// Unlinkable is set if opening To's location would not show it: it is the
	// answer to a form post, or an error.
	Unlinkable bool `json:"unlinkable,omitzero"`
	// Astray is set if To is not where the action leads, as after a new login.
	Astray bool `json:"astray,omitzero"`
	// Action is a ui.Action. Folding does not need it, so it is decoded on demand.
	Action jsontext.Value `json:"action"`
}

// Performed reports whether the step counts as an action of the run.
func (s *Step) Performed() bool { return !s.Missed && s.Verb != ui.Restart }

func (s *Step) took() time.Duration { return time.Duration(s.Micros) * time.Microsecond }

// An Amendment corrects a step whose outcome went on changing by itself. The
// highest generation holds.
type Amendment struct {
	StepID
	Generation int    `json:"generation"`
	To         string `json:"to"`
}
