package offer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/ui"
)

func field(name string, verbs ...ui.Verb) ui.Widget {
	return ui.Widget{Locator: ui.Locator{Role: "textbox", Field: name}, Verbs: verbs, Form: 1, Input: &ui.Input{Type: "text", Required: true}}
}

func button(label string) ui.Widget {
	return ui.Widget{Locator: ui.Locator{Role: "button", Label: label}, Verbs: []ui.Verb{ui.Click}, Form: 1, Submits: true}
}

func form(widgets ...ui.Widget) *ui.Observation {
	return &ui.Observation{Location: "/", Widgets: widgets, Forms: []ui.Form{{}}}
}

func TestWhichWidgetSendsAForm(t *testing.T) {
	withButtons := form(field("title", ui.Type), button("Save"), button("Preview"))
	for name, c := range map[string]struct {
		obs  identity.Noted
		want int
	}{
		"the first button":        {identity.Noted{Observation: withButtons}, 1},
		"the first that is free":  {identity.Noted{Observation: withButtons, Filtered: map[int]string{1: "no"}}, 2},
		"the last line, by Enter": {identity.Noted{Observation: form(field("a", ui.Type), field("b", ui.Type))}, 1},
	} {
		if offers := List(c.obs); !slices.Contains(offers, Offer{Widget: c.want, Verb: ui.Submit, Variant: input.Empty}) {
			t.Errorf("%s: %v", name, offers)
		}
	}
}

func TestFieldThatListensIsClickedFirst(t *testing.T) {
	obs := form(field("title", ui.Type), field("note", ui.Type, ui.Click), button("Save"))
	action := Build(obs, Offer{Widget: 2, Verb: ui.Submit, Variant: input.Valid}, input.NewFiller(input.Values{}), rand.New(rand.NewPCG(1, 1)))
	var got []string
	for _, f := range action.Fields {
		got = append(got, fmt.Sprint(f.Verb, " ", f.Target.Field))
	}
	if want := []string{"type title", "click note", "type note"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}
