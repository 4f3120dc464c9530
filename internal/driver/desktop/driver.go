package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/rummage-test/rummage/internal/coverage/jacoco"
	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/ui"
)

// A Driver is a ui.Driver for one copy of a desktop app.
type Driver struct {
	*desk
	process *process
	// view reads the process's widgets. It is nil until the app has registered, and after it has ended.
	view    *atspi.App
	threads threads
	// scene is what the latest observation was made from.
	scene *scene
	// painted has the areas drawn in since the scene's tree was read.
	painted   []image.Rectangle
	animation animation
	// hidden has the areas that screenshots must not show. They outlast the scene of a frozen app.
	hidden []image.Rectangle
	// focused is the window that was last given the keyboard.
	focused uint32
	// changed is set if the last action ended in ui.ErrChanged.
	changed bool
	// clicked is when and where the pointer last clicked.
	clicked struct {
		at   image.Point
		when time.Time
	}
}

var _ ui.Driver = (*Driver)(nil)

// NewDriver starts a display for the app. The app itself starts at the first Restart.
func (a *App) NewDriver(ctx context.Context) (*Driver, error) {
	desk, err := a.newDesk(ctx)
	if err != nil {
		return nil, err
	}
	return &Driver{desk: desk}, nil
}

// Do implements ui.Driver.
func (d *Driver) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	if action.Verb == ui.Restart {
		if err := d.restart(ctx); err != nil {
			d.stop()
			return ui.Outcome{}, err
		}
		return d.outcome(nil), nil
	}
	if d.view == nil {
		return ui.Outcome{}, errors.New("the app is not running: the next action must be a restart")
	}
	before, mayChange := d.scene, !d.changed
	err := d.step(ctx, action, mayChange)
	d.changed = errors.Is(err, ui.ErrChanged)
	switch {
	case ctx.Err() != nil:
		return ui.Outcome{}, ctx.Err()
	case errors.As(err, new(refusal)):
		return ui.Outcome{}, err
	case !ended(d.process.Process) && (err == nil || d.changed || errors.Is(err, ui.ErrMissed)):
		return d.outcome(before), err
	}
	return d.postMortem(err)
}

// A refusal is an action that makes no sense here, whatever the app does.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func (d *Driver) step(ctx context.Context, action ui.Action, mayChange bool) error {
	if action.Target != nil {
		// What was drawn since the observation may have moved or replaced the target.
		before := d.scene
		if err := d.catchUp(ctx); err != nil {
			return err
		}
		if mayChange && !before.offersSameAs(d.scene) {
			return ui.ErrChanged
		}
		err := d.perform(ctx, action, before)
		return d.finish(ctx, err)
	}
	return d.finish(ctx, d.perform(ctx, action, d.scene))
}

// finish observes what an action has led to, even one that missed.
func (d *Driver) finish(ctx context.Context, err error) error {
	if err != nil && !errors.Is(err, ui.ErrMissed) {
		return err
	}
	if settleErr := d.observe(ctx); settleErr != nil {
		return settleErr
	}
	return err
}

func (d *Driver) outcome(before *scene) ui.Outcome {
	s := d.scene
	outcome := ui.Outcome{Observation: s.observation, Text: s.text, Events: d.process.log()}
	if s.message != "" && (before == nil || before.top.ID != s.top.ID && !before.shows(s.top)) {
		outcome.Events = append(outcome.Events, ui.Event{Kind: ui.Alert, Location: s.observation.Location, Message: s.message})
	}
	return outcome
}

// exitTime is how long a process may take to end once it has hung up or closed its windows.
const exitTime = 3 * time.Second

// postMortem finds out why the app could not be observed.
func (d *Driver) postMortem(cause error) (ui.Outcome, error) {
	defer d.detach()
	last := ui.Event{Kind: ui.Freeze, Message: fmt.Sprintf("no answer for %s", d.FreezeAfter)}
	if !errors.Is(cause, atspi.ErrNoAnswer) {
		select {
		case <-d.process.Done():
		case <-time.After(exitTime):
		}
	}
	switch {
	case d.broken():
		return ui.Outcome{}, fmt.Errorf("%w: its display has ended", ui.ErrUnreachable)
	case ended(d.process.Process):
		last = d.process.exit()
	case errors.Is(cause, errNoWindow):
		last = ui.Event{Kind: ui.Quit, Message: "it has closed its last window"}
	case !errors.Is(cause, atspi.ErrNoAnswer):
		return ui.Outcome{}, fmt.Errorf("cannot read the app's widgets: %w", cause)
	}
	last.Location = d.scene.observation.Location
	return ui.Outcome{Observation: &ui.Observation{}, Events: append(d.process.log(), last)}, nil
}

func (d *Driver) restart(ctx context.Context) (err error) {
	d.stop()
	if d.broken() {
		desk, err := d.newDesk(ctx)
		if err != nil {
			return err
		}
		d.close()
		d.desk = desk
	}
	if d.process, err = d.launch(); err != nil {
		return err
	}
	d.park()
	starting, cancel := context.WithTimeout(ctx, d.StartTimeout)
	defer cancel()
	for !ended(d.process.Process) && starting.Err() == nil {
		if d.arrive(starting) {
			return nil
		}
		time.Sleep(startPoll)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case starting.Err() == nil:
		return d.endedEarly()
	}
	if windows, _ := d.display.Windows(); len(windows) > 0 {
		return hint.Add(startFailure("the app shows a window, but no controls that can be read", d.process.output),
			"Rummage needs a toolkit with AT-SPI support, such as Swing, GTK or Qt.")
	}
	return hint.Add(startFailure(fmt.Sprintf("the app showed no window within %s", d.StartTimeout), d.process.output), "If it needs longer, raise `start-timeout:`.")
}

func (d *Driver) endedEarly() error {
	how, remedy := d.process.exit(), "The app sees only the system and its own files: open more to it with --readable PATH."
	if how.Kind == ui.Quit {
		how.Message, remedy = "exit status 0", "The command must stay in the foreground."
	}
	err := startFailure(fmt.Sprintf("the app ended before it showed a window (%s)", how.Message), d.process.output)
	if d.Uncontained && how.Kind != ui.Quit {
		return err
	}
	return hint.Add(err, "%s", remedy)
}

// arrive reports whether the app has come up, and observes it if so. Errors only mean that it has not.
func (d *Driver) arrive(ctx context.Context) bool {
	if windows, _ := d.display.Windows(); len(windows) == 0 {
		return false
	}
	names, _ := d.bus.Apps(ctx)
	for _, name := range names {
		view, err := d.bus.Attach(ctx, name, d.FreezeAfter, d.locate)
		if err != nil {
			continue
		}
		d.view, d.threads = view, watchThreads(view.PID)
		if d.settle(ctx, startQuiet, startCap) == nil && d.observe(ctx) == nil && d.scene.hasControls() {
			return true
		}
		d.detach()
	}
	return false
}

func (d *Driver) detach() {
	if d.view != nil {
		d.view.Close()
		d.threads.close()
	}
	d.view, d.scene, d.painted, d.animation, d.focused, d.changed = nil, nil, nil, animation{}, 0, false
}

func (d *Driver) stop() {
	d.detach()
	if d.process != nil {
		d.process.close()
		d.process = nil
	}
}

// Probes returns the coverage of the app's current process, given Options.Coverage.
// It works once more after the app has exited.
func (d *Driver) Probes(ctx context.Context) ([]jacoco.Class, error) {
	if d.process == nil || d.process.agent == nil {
		return nil, errors.New("no Java app is being measured")
	}
	return d.process.agent.Dump(ctx)
}

// Evaluate implements ui.Driver. A desktop app has no script engine.
func (*Driver) Evaluate(context.Context, string) (json.RawMessage, error) {
	return nil, errors.ErrUnsupported
}

// Close ends the app and its display, and removes their folders.
func (d *Driver) Close() error {
	d.stop()
	d.close()
	return nil
}
