// Package memory drives apps that exist only as graphs, for tests and benchmarks
// that need no browser.
package memory

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/internal/wait"
	"github.com/rummage-test/rummage/ui"
)

// An App is a graph of screens, and starts at the first. Drivers only read it.
type App struct {
	Screens []Screen
	// Latency is how long each action takes.
	Latency time.Duration
	// Vault resolves and redacts secrets. It may be nil.
	Vault *secret.Vault
}

// A Screen has a location of its own, or shares one with others.
type Screen struct {
	Location string
	Fields   []Field
	Buttons  []Button
}

// A Field keeps its value until the next restart.
type Field struct {
	Label    string
	Checkbox bool
}

// A Button leads to another screen.
type Button struct {
	Label string
	// To holds indexes of screens. A driver that presses the button again and
	// again goes to each in turn. With none, the screen stays.
	To     []int
	Events []ui.Event
	// Says is the text that a press shows, in which "{Label}" stands for a field's value.
	Says     string
	Disabled bool
	// Link makes it a link with that address.
	Link string
}

// A Driver is one visitor of an App.
type Driver struct {
	app     *App
	at      int
	presses map[*Button]int
	values  map[string]string
	text    string
	events  []ui.Event
}

// New returns a driver for an app.
func New(app *App) *Driver {
	return &Driver{app: app, presses: map[*Button]int{}, values: map[string]string{}}
}

// Do implements ui.Driver.
func (d *Driver) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	if d.app.Latency > 0 {
		_ = wait.For(ctx, d.app.Latency) // The context is asked next.
	}
	if err := ctx.Err(); err != nil {
		return ui.Outcome{}, err
	}
	d.events = nil
	err := d.perform(action)
	return d.outcome(), err
}

func (d *Driver) perform(action ui.Action) error {
	switch action.Verb {
	case ui.Restart:
		d.at, d.text = 0, ""
		clear(d.values)
	case ui.Open:
		d.at, d.text = d.app.find(action.Text), ""
	case ui.Observe:
	case ui.Type, ui.Check:
		return d.fill(action)
	case ui.Click, ui.Submit:
		for _, field := range action.Fields {
			if err := d.fill(field); err != nil && !errors.Is(err, ui.ErrMissed) {
				return err
			}
		}
		screen := &d.app.Screens[d.at]
		i := action.Target.Index - len(screen.Fields)
		if i < 0 || i >= len(screen.Buttons) || screen.Buttons[i].Disabled {
			return ui.ErrMissed
		}
		d.press(&screen.Buttons[i])
	default:
		return errors.ErrUnsupported
	}
	return nil
}

func (d *Driver) fill(action ui.Action) (err error) {
	fields := d.app.Screens[d.at].Fields
	if action.Target.Index >= len(fields) {
		return ui.ErrMissed
	}
	label := fields[action.Target.Index].Label
	text := action.Text
	if action.Secret != "" {
		text, err = d.app.Vault.Value(action.Secret)
	}
	if action.Append {
		text = d.values[label] + text
	}
	d.values[label] = text
	return err
}

// find returns the first screen at a location, or else the start.
func (a *App) find(location string) int {
	for i := range a.Screens {
		if a.Screens[i].Location == location {
			return i
		}
	}
	return 0
}

func (d *Driver) press(b *Button) {
	switch len(b.To) {
	case 0:
	case 1:
		d.at = b.To[0]
	default:
		d.at = b.To[d.presses[b]%len(b.To)]
		d.presses[b]++
	}
	d.events, d.text = b.Events, b.Says
	for label, value := range d.values {
		d.text = strings.ReplaceAll(d.text, "{"+label+"}", value)
	}
}

var clickOnly = []ui.Verb{ui.Click}

func (d *Driver) outcome() ui.Outcome {
	outcome := ui.Outcome{Observation: &ui.Observation{}, Events: d.events, Text: d.app.Vault.Redact(d.text)}
	if outcome.Has(ui.Crash, ui.Freeze, ui.Quit) {
		return outcome
	}
	screen := &d.app.Screens[d.at]
	widgets := make([]ui.Widget, 0, len(screen.Fields)+len(screen.Buttons))
	for _, f := range screen.Fields {
		widgets = append(widgets, f.widget(d.app.Vault.Redact(d.values[f.Label])))
	}
	for _, b := range screen.Buttons {
		w := ui.Widget{Locator: ui.Locator{Role: "button", Label: b.Label}, Verbs: clickOnly}
		if b.Disabled {
			w.Obstacle = ui.Disabled
		}
		if b.Link != "" {
			w.Role, w.Link = "link", b.Link
		}
		widgets = append(widgets, w)
	}
	outcome.Observation.Location, outcome.Observation.Widgets = screen.Location, widgets
	return outcome
}

func (f Field) widget(value string) ui.Widget {
	if f.Checkbox {
		return ui.Widget{Locator: ui.Locator{Role: "checkbox", Label: f.Label}, Verbs: []ui.Verb{ui.Check}, Checked: value == "true", Input: &ui.Input{Type: "checkbox"}}
	}
	return ui.Widget{Locator: ui.Locator{Role: "textbox", Label: f.Label}, Verbs: []ui.Verb{ui.Type}, Value: value, Input: &ui.Input{Type: "text"}}
}

// Screenshot implements ui.Driver: a graph has no picture.
func (d *Driver) Screenshot(context.Context, *ui.Target) (ui.Picture, error) {
	return nil, errors.ErrUnsupported
}

// Evaluate implements ui.Driver: a graph has no script engine.
func (d *Driver) Evaluate(context.Context, string) (json.RawMessage, error) {
	return nil, errors.ErrUnsupported
}

// Close implements ui.Driver.
func (d *Driver) Close() error { return nil }
