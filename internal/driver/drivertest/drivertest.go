// Package drivertest holds the contract that every ui.Driver keeps, as tests.
//
// A driver is tested on a small app of its own kind, whose first screen has:
//
//   - a textbox "Name" and a checkbox "Agree", both empty
//   - a button "Greet", which shows the text "Hello, " and the name
//   - a disabled button "Locked"
//   - a button "Next", which replaces all these with a button "Previous" that brings them back
//   - a button "Fail", which raises an uncaught error with the message "planted"
package drivertest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image/jpeg"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

// Run tests the contract. open returns a driver for the app that uses the vault.
func Run(t *testing.T, open func(t *testing.T, vault *secret.Vault) ui.Driver) {
	vault := secret.NewVault()
	vault.Set("password", password)
	driver := open(t, vault)
	for _, clause := range contract {
		t.Run(clause.name, func(t *testing.T) { clause.test(Start(t, driver)) })
	}
	if err := driver.Close(); err != nil {
		t.Errorf("Close: %v", err)
	}
}

const password = "kX9-canary-41"

var contract = []struct {
	name string
	test func(*Hands)
}{
	{"controls come in reading order with their verbs", func(h *Hands) {
		var got []string
		for _, w := range h.Now.Observation.Widgets {
			got = append(got, w.Role+" "+w.Label)
		}
		want := []string{"textbox Name", "checkbox Agree", "button Greet", "button Locked", "button Next", "button Fail"}
		if got = slices.DeleteFunc(got, func(s string) bool { return !slices.Contains(want, s) }); !slices.Equal(got, want) {
			h.T.Errorf("widgets = %q, want %q", got, want)
		}
		for label, verb := range map[string]ui.Verb{"Name": ui.Type, "Agree": ui.Check, "Greet": ui.Click} {
			if verbs := h.Widget(label).Verbs; !slices.Contains(verbs, verb) {
				h.T.Errorf("%s has the verbs %v, want %s among them", label, verbs, verb)
			}
		}
	}},
	{"a click leads on, and the way back gives an equal observation", func(h *Hands) {
		first := h.Now.Observation
		h.Click("Next")
		if h.Has("Greet") {
			h.T.Error("Greet is still offered on the second screen")
		}
		h.Click("Previous")
		if diff := cmp.Diff(first.Widgets, h.Now.Observation.Widgets); diff != "" {
			h.T.Error(diff)
		}
	}},
	{"typing replaces the content and leaves earlier observations alone", func(h *Hands) {
		h.On("Name", ui.Action{Verb: ui.Type, Text: "first"})
		earlier := h.Widget("Name")
		h.On("Name", ui.Action{Verb: ui.Type, Text: "Zoë"})
		if now := h.Widget("Name"); earlier.Value != "first" || now.Value != "Zoë" {
			h.T.Errorf("values = %q then %q", earlier.Value, now.Value)
		}
	}},
	{"typing can add to the content", func(h *Hands) {
		h.On("Name", ui.Action{Verb: ui.Type, Text: "Zoë"})
		h.On("Name", ui.Action{Verb: ui.Type, Text: " Ash", Append: true})
		if value := h.Widget("Name").Value; value != "Zoë Ash" {
			h.T.Errorf("value = %q", value)
		}
	}},
	{"checking sets and does not toggle", func(h *Hands) {
		for _, state := range []string{"true", "true", "false", "false"} {
			h.On("Agree", ui.Action{Verb: ui.Check, Text: state})
			if got := h.Widget("Agree").Checked; got != (state == "true") {
				h.T.Errorf("checked = %v after setting %s", got, state)
			}
		}
	}},
	{"submit fills and then sends", func(h *Hands) {
		h.On("Greet", ui.Action{Verb: ui.Submit, Fields: []ui.Action{{Verb: ui.Type, Target: h.Target("Name"), Text: "Ada"}}})
		h.Shows("Hello, Ada")
	}},
	{"restart forgets", func(h *Hands) {
		first := h.Now.Observation
		h.On("Name", ui.Action{Verb: ui.Type, Text: "Ada"})
		h.Click("Next")
		if diff := cmp.Diff(first, h.Do(ui.Action{Verb: ui.Restart}).Observation); diff != "" {
			h.T.Error(diff)
		}
	}},
	{"observing changes nothing", func(h *Hands) {
		first := h.Now.Observation
		if diff := cmp.Diff(first, h.Do(ui.Action{Verb: ui.Observe}).Observation); diff != "" {
			h.T.Error(diff)
		}
	}},
	{"a miss leaves the driver usable", func(h *Hands) {
		if got := h.Widget("Locked").Obstacle; got != ui.Disabled {
			h.T.Errorf("obstacle = %q", got)
		}
		for _, target := range []*ui.Target{h.Target("Locked"), {Index: 9999}} {
			if err := h.Try(ui.Action{Verb: ui.Click, Target: target}); !errors.Is(err, ui.ErrMissed) {
				h.T.Errorf("error = %v, want ErrMissed", err)
			}
		}
		h.Click("Next")
	}},
	{"a fault is an event of one step and not an error", func(h *Hands) {
		planted := func(e ui.Event) bool { return strings.Contains(e.Message, "planted") }
		if events := h.Click("Fail").Events; !slices.ContainsFunc(events, planted) {
			h.T.Errorf("events = %+v", events)
		}
		if events := h.Do(ui.Action{Verb: ui.Restart}).Events; slices.ContainsFunc(events, planted) {
			h.T.Errorf("the next step has the events %+v", events)
		}
	}},
	{"a secret is typed but never reported", func(h *Hands) {
		h.On("Name", ui.Action{Verb: ui.Type, Secret: "password"})
		outcome := h.Click("Greet")
		h.Shows("Hello, " + secret.Mask)
		if data, err := json.Marshal(outcome); err != nil || bytes.Contains(data, []byte(password)) {
			h.T.Errorf("outcome = %s, %v", data, err)
		}
	}},
	{"a screenshot is a JPEG, if the app has looks", func(h *Hands) {
		for _, outline := range []*ui.Target{nil, h.Target("Greet")} {
			data, err := ui.JPEG(h.Driver.Screenshot(h.T.Context(), outline))
			if err == nil {
				_, err = jpeg.Decode(bytes.NewReader(data))
			}
			if err != nil && !errors.Is(err, errors.ErrUnsupported) {
				h.T.Error(err)
			}
		}
	}},
	{"evaluating works or says that it cannot", func(h *Hands) {
		if value, err := h.Driver.Evaluate(h.T.Context(), "6 * 7"); !errors.Is(err, errors.ErrUnsupported) && string(value) != "42" {
			h.T.Errorf("value = %s, %v", value, err)
		}
	}},
	{"a cancelled step fails, and a restart recovers", func(h *Hands) {
		ctx, cancel := context.WithCancel(h.T.Context())
		cancel()
		if _, err := h.Driver.Do(ctx, ui.Action{Verb: ui.Observe}); !errors.Is(err, context.Canceled) {
			h.T.Errorf("error = %v", err)
		}
		h.Do(ui.Action{Verb: ui.Restart})
		h.Click("Next")
	}},
}
