package desktop

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/driver/desktop/x11"
)

const (
	settlePoll = time.Millisecond
	// Swing draws as soon as it has handled an event. GTK and Qt wait for their next frame, 17 ms off.
	swingQuiet, frameQuiet = time.Millisecond, 20 * time.Millisecond
	// One nudge has Java handle a fetched event, and the next send what that drew.
	swingNudges = 2
	// Within three turns of its event loop, Swing has fetched the input, handled it and drawn the result.
	swingTurns = 3
	// stockQuiet outlasts the pause that a toolkit makes before it animates.
	stockQuiet = 60 * time.Millisecond
	// drawingCap ends the wait for an app that keeps drawing, and workCap for one that keeps computing.
	drawingCap, workCap = 120 * time.Millisecond, 2 * time.Second
	// An area that is drawn animationFrames times in one wait is an animation, until it rests for animationGap.
	animationFrames, animationGap = 4, 300 * time.Millisecond
	// An app that starts builds its window in stages.
	startQuiet, startCap = 150 * time.Millisecond, 10 * time.Second
	// windowGap is how long an app may show no window between two of them.
	windowGap = 2 * time.Second
	// maxLooks ends the reading of an app that never stops drawing.
	maxLooks = 2
	// A blinking caret is at most this wide.
	caretWidth = 3
)

var errNoWindow = errors.New("the app shows no window")

func (d *Driver) quiet() time.Duration {
	switch {
	case d.Stock:
		return stockQuiet
	case d.view.Swing():
		return swingQuiet
	}
	return frameQuiet
}

// notePainting takes in what was drawn, and returns the area of it that is neither
// a caret nor a known animation.
func (d *Driver) notePainting() (news image.Rectangle, err error) {
	areas, err := d.display.Painted()
	for _, area := range areas {
		switch {
		case area.Dx() <= caretWidth:
		case area.In(d.animation.area):
			if d.animation.seen = time.Now(); !slices.Contains(d.animation.drawn, area) {
				d.animation.drawn = append(d.animation.drawn, area)
			}
		default:
			d.painted, news = append(d.painted, area), news.Union(area)
		}
	}
	return news, err
}

// An animation is an area that the app draws in by itself, again and again.
type animation struct {
	area image.Rectangle
	seen time.Time
	// drawn has the parts of it that were drawn in since the widgets were read.
	drawn []image.Rectangle
}

func (a animation) running() bool { return time.Since(a.seen) < animationGap }

// settle waits until the app has neither drawn nor computed for the quiet time,
// but no longer than limit. It does not wait for an animation, nor for the
// computing that goes with one.
func (d *Driver) settle(ctx context.Context, quiet, limit time.Duration) error {
	began := time.Now()
	lastActive, asleep, nudges, turns := began, time.Duration(0), 0, 0
	frames := map[image.Rectangle]int{}
	for {
		painted, err := d.notePainting()
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		busy, now := d.threads.busy(), time.Now()
		if !painted.Empty() {
			lastActive, nudges, turns = now, 0, 0
			if frames[painted]++; frames[painted] == animationFrames {
				d.animation.area, d.animation.seen = painted, now
			}
		}
		switch {
		case now.Sub(began) > limit:
			d.threads.ignoreBusy()
			return nil
		case busy && d.animation.running() && d.scene != nil && d.scene.swing && d.scene.window != nil:
			// Swing answers between frames and in turn, so its answers say more than a silence.
			// But it cannot have handled input that another thread has yet to hand it.
			if d.threads.fetchingInput() {
				break
			}
			if turns >= swingTurns && now.Sub(lastActive) >= quiet {
				return nil
			}
			if err := d.view.Ping(ctx, d.scene.window); err != nil {
				return err
			}
			turns++
			d.nudge()
		case busy && d.animation.running():
			if now.Sub(lastActive) > max(quiet, frameQuiet) {
				return nil
			}
		case busy:
			lastActive = now
		case asleep > max(drawingCap, 3*quiet):
			return nil
		case nudges < swingNudges && d.view.Swing():
			nudges++
			d.nudge()
		case now.Sub(lastActive) >= quiet:
			return nil
		}
		pause := max(settlePoll, quiet/8)
		if time.Sleep(pause); !busy {
			asleep += pause
		}
	}
}

// nudge makes Java send what it has drawn, and handle the events that it has
// fetched. Left alone, it does both only when a timer of up to half a second ends.
func (d *Driver) nudge() {
	windows, _ := d.display.Windows() // The caller's next call reports a lost display.
	for _, w := range windows[:min(1, len(windows))] {
		d.display.Nudge(w)
	}
}

// pause lets the app handle the input so far.
func (d *Driver) pause(ctx context.Context) error { return d.settle(ctx, d.quiet(), workCap) }

// observe waits for the app to settle, and makes a new scene. Reading takes a
// while, so what was drawn meanwhile is read again.
func (d *Driver) observe(ctx context.Context) error {
	err := d.pause(ctx)
	for began, looks := time.Now(), 1; err == nil; looks++ {
		err = d.look(ctx)
		late := time.Since(began) > windowGap
		switch {
		case errors.Is(err, errNoWindow) && !late && !ended(d.process.Process):
		case err != nil:
			return err
		case d.focused != d.scene.top.ID:
			d.focused = d.scene.top.ID
			d.display.Focus(d.scene.top)
		case late:
			return nil
		case d.scene.swing && d.scene.window != nil && !d.scene.window.Bounds.Empty() && d.scene.window.Bounds.Min != d.scene.top.Bounds.Min:
			// Without a window manager, Java sometimes misses a move of its own window.
			d.display.Place(d.scene.top, d.scene.window.Bounds.Min)
		case d.scene.window != nil:
			if painted, err := d.notePainting(); err != nil || painted.Empty() || looks >= maxLooks {
				return err
			}
		}
		err = d.pause(ctx)
	}
	return err
}

// catchUp makes a new scene if anything was drawn since the last one.
func (d *Driver) catchUp(ctx context.Context) error {
	if _, err := d.notePainting(); err != nil || len(d.painted) == 0 {
		return err
	}
	return d.look(ctx)
}

// look reads the windows and the widgets. Swing answers slowly and draws at once,
// so there only the parts that were drawn in are read again.
func (d *Driver) look(ctx context.Context) error {
	var earlier *atspi.Node
	if d.scene != nil {
		earlier = d.scene.root
	}
	if len(d.animation.drawn) > 0 {
		d.painted, d.animation.drawn = append(d.painted, d.animation.drawn...), nil
	} else if !d.animation.running() {
		d.animation = animation{}
	}
	stale, err := d.staleness()
	if err != nil {
		return err
	}
	root, err := d.view.Read(ctx, earlier, stale)
	if err != nil {
		return err
	}
	if d.view.Swing() {
		d.nudge()
	}
	windows, err := d.display.Windows()
	if err != nil {
		return err
	}
	if d.view.GTK4() {
		d.adaptGTK4(root, windows)
	}
	s := d.newScene(root, windows)
	if s == nil {
		return errNoWindow
	}
	d.scene, d.painted, d.hidden = s, nil, s.hidden
	return nil
}

// staleness says which areas of which windows were drawn in. What is drawn in a
// dialog does not change the window under it, which is drawn again when the dialog goes.
func (d *Driver) staleness() (atspi.Staleness, error) {
	if !d.view.Swing() {
		return func(_, area image.Rectangle) image.Rectangle { return area }, nil
	}
	windows, err := d.display.Windows()
	return func(window, area image.Rectangle) (stale image.Rectangle) {
		// Only a window that is recognised is known to lie under others.
		at := slices.IndexFunc(windows, func(w x11.Window) bool { return w.Bounds == window })
		above := windows[:max(0, at)]
		for _, painted := range d.painted {
			if part := painted.Intersect(area); !slices.ContainsFunc(above, func(w x11.Window) bool { return part.In(w.Bounds) }) {
				stale = stale.Union(part)
			}
		}
		switch {
		case stale.Empty():
			return stale
		case at < 0 || !area.In(d.display.Bounds):
			return area
		}
		// The drawing may go on where it cannot be seen.
		for _, w := range above {
			stale = stale.Union(w.Bounds.Intersect(area))
		}
		return stale
	}, err
}
