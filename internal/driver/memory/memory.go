// Package memory drives apps that exist only as graphs, for tests and benchmarks
// that need no browser.
package memory

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/rummage-test/rummage/ui"
)

// An App is a graph of screens, and starts at the first. Drivers only read it.
type App struct {
	Screens []Screen
	// Latency is how long each action takes.
	Latency time.Duration
}

// A Screen has a location of its own, or shares one with others.
type Screen struct {
	Location string
	Buttons  []Button
}

// A Button leads to another screen.
type Button struct {
	Label string
	// To holds indexes of screens. A driver that presses the button again and
	// again goes to each in turn. With none, the screen stays.
	To     []int
	Events []ui.Event
}

// A Driver is one visitor of an App.
type Driver struct {
	app     *App
	at      int
	presses map[*Button]int
}

// New returns a driver for an app.
func New(app *App) *Driver { return &Driver{app: app, presses: map[*Button]int{}} }

// Do implements ui.Driver.
func (d *Driver) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	if d.app.Latency > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d.app.Latency):
		}
	}
	if err := ctx.Err(); err != nil {
		return ui.Outcome{}, err
	}
	switch buttons := d.app.Screens[d.at].Buttons; action.Verb {
	case ui.Restart:
		d.at = 0
	case ui.Open:
		d.at = d.app.find(action.Text)
	case ui.Observe:
	case ui.Click:
		if action.Target.Index >= len(buttons) {
			return d.outcome(nil), ui.ErrMissed
		}
		return d.press(&buttons[action.Target.Index]), nil
	default:
		return ui.Outcome{}, errors.ErrUnsupported
	}
	return d.outcome(nil), nil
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

func (d *Driver) press(b *Button) ui.Outcome {
	switch len(b.To) {
	case 0:
	case 1:
		d.at = b.To[0]
	default:
		d.at = b.To[d.presses[b]%len(b.To)]
		d.presses[b]++
	}
	return d.outcome(b.Events)
}

var clickOnly = []ui.Verb{ui.Click}

func (d *Driver) outcome(events []ui.Event) ui.Outcome {
	outcome := ui.Outcome{Observation: &ui.Observation{}, Events: events}
	if outcome.Has(ui.Crash, ui.Freeze, ui.Quit) {
		return outcome
	}
	screen := &d.app.Screens[d.at]
	outcome.Observation.Location, outcome.Observation.Widgets = screen.Location, make([]ui.Widget, len(screen.Buttons))
	for i, b := range screen.Buttons {
		outcome.Observation.Widgets[i] = ui.Widget{Locator: ui.Locator{Role: "button", Label: b.Label}, Verbs: clickOnly}
	}
	return outcome
}

// Screenshot implements ui.Driver: a graph has no picture.
func (d *Driver) Screenshot(context.Context, *ui.Target) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

// Evaluate implements ui.Driver: a graph has no script engine.
func (d *Driver) Evaluate(context.Context, string) (json.RawMessage, error) {
	return nil, errors.ErrUnsupported
}

// Close implements ui.Driver.
func (d *Driver) Close() error { return nil }
