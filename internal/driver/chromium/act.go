package chromium

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/ui"
)

// perform does an action up to its last input. With verify, it first makes sure
// that the controls are still those of the latest observation.
func (d *Driver) perform(ctx context.Context, action ui.Action, verify bool) error {
	top := d.views[0]
	switch action.Verb {
	case ui.Observe:
		return nil
	case ui.Open:
		return d.open(ctx, action.Text)
	case ui.Back:
		return d.back(ctx)
	case ui.Reload:
		return d.traverse(ctx, top.target, "Page.reload", nil)
	case ui.Scroll:
		return d.missIfOvertaken(top.call(ctx, nil, "scrollToEnd"))
	case ui.Submit:
		return d.submit(ctx, action, verify)
	}
	if action.Verb == ui.Press && action.Target == nil {
		return d.press(ctx, top.target, action.Text)
	}
	p, err := d.place(action.Target)
	if err != nil {
		return err
	}
	if err := d.work(ctx, p, action, verify); err != nil {
		return err
	}
	return d.settleFrame(ctx, p.view)
}

// settleFrame lets an embedded document react before the one around it is observed.
func (d *Driver) settleFrame(ctx context.Context, v *view) error {
	if v.parent == nil {
		return nil
	}
	return d.pause(ctx, v)
}

// pause lets a document come to rest in the middle of a step.
func (d *Driver) pause(ctx context.Context, v *view) error {
	if _, _, err := d.settle(ctx, v, false); err != nil && !d.browsing.overtaken(err) && !errors.Is(err, errPageScript) {
		return err
	}
	return nil
}

func (d *Driver) place(target *ui.Target) (place, error) {
	if target == nil || target.Index < 0 || target.Index >= len(d.places) {
		return place{}, fmt.Errorf("%w: it is not in the latest observation", ui.ErrMissed)
	}
	return d.places[target.Index], nil
}

func (d *Driver) work(ctx context.Context, p place, action ui.Action, verify bool) error {
	switch action.Verb {
	case ui.Click, ui.DoubleClick, ui.RightClick, ui.Hover, ui.Check:
		return d.point(ctx, p, action, verify)
	case ui.Drag:
		return d.drag(ctx, p, action.To, verify)
	case ui.Type:
		return d.typeText(ctx, p, action, verify)
	case ui.Press:
		return d.editThenPress(ctx, p, verify, "press", nil, action.Text)
	case ui.Slide:
		return d.editThenPress(ctx, p, verify, "slide", action.Text, map[bool]string{true: "Home", false: "End"}[action.Text == "min"])
	case ui.Select:
		return d.choose(ctx, p, action.Text, verify)
	case ui.Upload:
		if action.File == nil {
			return errors.New("an upload needs a file")
		}
		kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(action.File.Name)), ";")
		_, err := d.edit(ctx, p, verify, "upload", args{"name": action.File.Name, "type": kind, "data": append([]byte{}, action.File.Data...)})
		return err
	}
	return fmt.Errorf("a browser cannot %q: %w", action.Verb, errors.ErrUnsupported)
}

// choose selects an option: by its value in a native select, and by its label in a scripted one.
func (d *Driver) choose(ctx context.Context, p place, option string, verify bool) error {
	if p.options != nil {
		// A value that was redacted is found by its place.
		_, err := d.edit(ctx, p, verify, "select", args{"value": option, "place": slices.Index(p.options, option)})
		return err
	}
	click := ui.Action{Verb: ui.Click}
	if err := d.point(ctx, p, click, verify); err != nil {
		return err
	}
	if err := d.pause(ctx, p.view); err != nil {
		return err
	}
	var found struct {
		Miss  string `json:"miss"`
		Index int    `json:"index"`
	}
	if err := p.call(ctx, &found, "findOption", option); err != nil || found.Miss != "" {
		return d.missed(found.Miss, err, false)
	}
	return d.point(ctx, place{view: p.view, index: found.Index}, click, false)
}

// A miss is the page script's reason for not reaching a control.
type miss string

func (m miss) Error() string { return fmt.Sprintf("%v: it is %s", ui.ErrMissed, string(m)) }
func (m miss) Unwrap() error { return ui.ErrMissed }

// missed returns the error for the page script's answer, if there is one.
func (d *Driver) missed(reason string, err error, verify bool) error {
	err = d.missIfOvertaken(err)
	switch {
	case reason == "changed" || verify && errors.Is(err, ui.ErrMissed):
		return ui.ErrChanged
	case err == nil && reason != "":
		return miss(reason)
	}
	return err
}

type edited struct {
	Miss  string `json:"miss"`
	Done  bool   `json:"done"`
	Empty bool   `json:"empty"`
}

func (d *Driver) edit(ctx context.Context, p place, verify bool, verb string, value any) (edited, error) {
	var e edited
	err := p.call(ctx, &e, "edit", p.index, verify, verb, value)
	if e.Miss == "veiled" {
		if _, err := d.aim(ctx, p, false); err != nil {
			return e, err
		}
		e = edited{}
		err = p.call(ctx, &e, "edit", p.index, false, verb, value)
	}
	return e, d.missed(e.Miss, err, verify)
}

func (d *Driver) editThenPress(ctx context.Context, p place, verify bool, verb string, value any, key string) error {
	e, err := d.edit(ctx, p, verify, verb, value)
	if err != nil || e.Done {
		return err
	}
	return d.press(ctx, p.window(), key)
}

func (d *Driver) typeText(ctx context.Context, p place, action ui.Action, verify bool) error {
	text := action.Text
	if action.Secret != "" {
		var err error
		if text, err = d.site.options.Vault.Value(action.Secret); err != nil {
			return err
		}
	}
	e, err := d.edit(ctx, p, verify, "type", args{"text": text, "append": action.Append})
	if err != nil || e.Done || text == "" && (e.Empty || action.Append) {
		return err
	}
	return d.input(ctx, p.window(), typing(text))
}

func (d *Driver) submit(ctx context.Context, action ui.Action, verify bool) error {
	p, err := d.place(action.Target)
	if err != nil {
		return err
	}
	for _, field := range action.Fields {
		err := d.perform(ctx, field, verify)
		if err != nil && !errors.Is(err, ui.ErrMissed) {
			return err
		}
		verify = verify && err != nil
		// A choice may open a list, or load the next field's options.
		if err == nil && field.Verb != ui.Type {
			if err := d.pause(ctx, p.view); err != nil {
				return err
			}
		}
	}
	filled := len(action.Fields) > 0
	if filled {
		if err := d.pause(ctx, p.view); err != nil {
			return err
		}
	}
	if p.typed {
		err = d.editThenPress(ctx, p, verify, "press", nil, "Enter")
	} else {
		err = d.point(ctx, p, ui.Action{Verb: ui.Click}, verify)
	}
	switch {
	case filled && errors.Is(err, miss("covered")):
		// Typing has opened suggestions or a calendar over the button.
		err = d.editThenPress(ctx, p, false, "press", nil, "Enter")
	case filled && (errors.Is(err, miss("disabled")) || errors.Is(err, miss("gone"))):
		// That is the app's answer to the values, or it has sent them by itself.
		err = nil
	}
	if err != nil {
		return err
	}
	return d.settleFrame(ctx, p.view)
}
