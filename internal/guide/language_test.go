package guide

import (
	"testing"

	"github.com/rummage-test/rummage/ui"
)

func TestTheLanguageStays(t *testing.T) {
	choice := func(value string) ui.Widget {
		options := []ui.Option{{Value: "en", Label: "English"}, {Value: "de", Label: "Deutsch"}, {Value: "cy", Label: "Cymraeg"}}
		return ui.Widget{Locator: ui.Locator{Role: "combobox"}, Value: value, Input: &ui.Input{Type: "select", Options: options}}
	}
	switcher := at("/", button("English"), button("Português (Brasil)"), button("简体中文"), button("Cymraeg"), link("Home", "/"))
	for name, c := range map[string]struct {
		obs    *ui.Observation
		permit []string
		want   string
	}{
		"buttons":     {switcher, nil, "xxxx."},
		"permitted":   {switcher, []string{PermitLanguage}, "....."},
		"selects":     {at("/", choice("en"), choice("")), nil, "x."},
		"by chance":   {at("/", button("French fries"), button("Greek salad"), button("Soup"), button("Tea")), nil, "...."},
		"a menu card": {at("/", button("French Toast"), button("Greek Salad")), nil, ".."},
		"cuisines":    {at("/", button("Italian"), button("Chinese"), button("Thai"), button("Mexican")), nil, "...."},
		"in English":  {at("/", button("English"), button("Italian"), button("Thai"), button("Welsh")), nil, "xxxx"},
		"scripts":     {at("/", button("Chinese Simplified"), button("Traditional Chinese")), nil, "xx"},
		"drop-down":   {at("/", ui.Widget{Locator: ui.Locator{Role: "menu", Label: "English"}}), nil, "x"},
		"a lone one":  {at("/", button("Polish")), nil, "."},
	} {
		if got := filtered(mustNew(t, Settings{Permit: c.permit}), c.obs); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
