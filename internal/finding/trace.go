package finding

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/textfile"
	"github.com/rummage-test/rummage/ui"
)

const (
	// TraceFormat is the version of a trace's JSON form.
	TraceFormat = 1
	// TraceFile is the name of the trace in a finding's folder.
	TraceFile = "trace.json"
	// A thousand steps that each fill a large form take a tenth of this.
	maxTraceSize = 64 << 20
)

// A Trace is a way from the app's start to a fault. It holds no secret.
type Trace struct {
	Format int `json:"format"`
	// Target is the app on which the trace was recorded.
	Target string `json:"target,omitempty"`
	// Origin holds what else a replay needs, such as a chart's file.
	Origin map[string]string `json:"origin,omitempty"`
	Fault  Expected          `json:"fault"`
	// NeedsData is set if the trace was never replayed on a fresh copy of the app.
	NeedsData bool `json:"mayNeedData,omitempty"`
	// Makes lists the made-up words that name data which the steps make and then use.
	// On an app that keeps its data, each replay gives them other digits.
	Makes []string `json:"makes,omitempty"`
	// Lacks lists the names of data that the recording run made, and that the steps use and do not make.
	Lacks []string `json:"lacks,omitempty"`
	// Steps follow a Restart, which is not among them.
	Steps []Step `json:"steps"`
}

// What a trace's Origin says about the run that recorded it.
const (
	OriginLogin    = "login"
	OriginViewport = "viewport"
	OriginLocale   = "locale"
)

// Expected names the fault that a trace leads to.
type Expected struct {
	ID        string `json:"id"`
	Oracle    string `json:"oracle"`
	Message   string `json:"message"`
	Signature string `json:"signature"`
	// Late is set if the fault came by itself some time after the last step.
	Late bool `json:"late,omitempty"`
	// Echoes is a made-up word that the fault showed, and that an earlier step had typed.
	Echoes string `json:"echoes,omitempty"`
}

// AnyFault is the signature for a trace that expects no fault in particular.
const AnyFault = "any"

// Expect names a fault for a trace.
func Expect(f extend.Fault) Expected {
	return Expected{ID: oracle.ID(f.Signature), Oracle: f.Oracle, Message: f.Message, Signature: f.Signature}
}

// A Step is one action of a trace.
type Step struct {
	ui.Action
	// Location is where the action led. It informs, and a replay does not check it.
	Location string `json:"ledTo,omitempty"`
}

// Len returns the number of steps.
func (t *Trace) Len() int { return len(t.Steps) }

// With returns a trace to the same fault by other steps.
func (t *Trace) With(steps []Step) *Trace {
	other := *t
	other.Steps = append([]Step{}, steps...)
	return &other
}

// ReadTrace reads and checks a trace's file.
func ReadTrace(file string) (*Trace, error) {
	t := new(Trace)
	if err := readJSON(file, "trace", maxTraceSize, TraceFormat, t); err != nil {
		return nil, err
	}
	if err := t.check(); err != nil {
		return nil, damaged(file, "trace", err)
	}
	return t, nil
}

// Save writes the trace to a file, which is never left half written.
func (t *Trace) Save(file string) error { return writeJSON(file, t) }

func (t *Trace) check() error {
	switch {
	case t.Fault.Signature == "" || t.Fault.Oracle == "":
		return errors.New(`"fault" lacks its "oracle" or "signature"`)
	case t.Steps == nil:
		return errors.New(`it has no "steps"`)
	}
	for i, step := range t.Steps {
		if err := checkAction(step.Action, false); err != nil {
			return fmt.Errorf("step %d %w", i+1, err)
		}
	}
	return nil
}

var (
	targetVerbs = []ui.Verb{ui.Click, ui.DoubleClick, ui.RightClick, ui.Hover, ui.Type, ui.Select, ui.Check, ui.Slide, ui.Upload, ui.Drag, ui.Submit}
	loneVerbs   = []ui.Verb{ui.Press, ui.Back, ui.Reload, ui.Scroll, ui.Open, ui.Restart, ui.Observe}
)

func checkAction(a ui.Action, field bool) error {
	targeted := slices.Contains(targetVerbs, a.Verb)
	switch {
	case a.Verb == "":
		return errors.New(`has no "verb"`)
	case a.Payload != nil:
		return nil
	case !targeted && !slices.Contains(loneVerbs, a.Verb):
		return fmt.Errorf("has the unknown verb %q", a.Verb)
	case targeted && (a.Target == nil || a.Target.Role == ""):
		return fmt.Errorf(`is a %s with no "target" or no "role" in it`, a.Verb)
	case a.Verb == ui.Upload && a.File == nil:
		return errors.New(`is an upload with no "file"`)
	case field && a.Fields != nil:
		return errors.New("has fields of its own")
	}
	for i, f := range a.Fields {
		if err := checkAction(f, true); err != nil {
			return fmt.Errorf("field %d %w", i+1, err)
		}
	}
	return nil
}

func damaged(file, what string, cause error) error {
	return hint.Add(fmt.Errorf("%s is not a usable %s: %w", file, what, cause), "Restore the file, or let Rummage write it again.")
}

// readJSON reads a file of ours that has a "format" field.
func readJSON(file, what string, limit int64, format int, into any) error {
	text, err := textfile.Read(file, limit)
	if err != nil {
		return fmt.Errorf("cannot read the %s: %w", what, err)
	}
	var head struct {
		Format int `json:"format"`
	}
	if err = json.Unmarshal(text, &head); err == nil {
		if head.Format > format {
			return hint.Add(fmt.Errorf("%s has format %d, and this Rummage reads format %d", file, head.Format, format), "Upgrade Rummage.")
		}
		if head.Format < 1 {
			return damaged(file, what, errors.New(`it has no "format"`))
		}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(into)
	}
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", line(e.Offset), err)
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("line %d: %q cannot be a JSON %s", line(e.Offset), e.Field, e.Value)
	}
	if err != nil {
		return damaged(file, what, err)
	}
	return nil
}

func writeJSON(file string, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return textfile.Write(file, text.Bytes())
}
