package chromium

import (
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/ui"
)

func TestHugePagesAreSampled(t *testing.T) {
	repeat := strings.Repeat
	options := func(n int) string { return `<select>` + repeat(`<option>x`, n) + `</select>` }
	for name, c := range map[string]struct {
		html                   string
		widgets, rows, options int
	}{
		"long list":    {`<ul>` + repeat(`<li><a href=/>Row</a><b></b><i></i><u></u>`, 10000) + `</ul>`, 220, 10000, 0},
		"bare links":   {`<div>` + repeat(`<a href=/>Row</a> `, 1000) + `</div>`, 220, 1000, 0},
		"many lists":   {`<div>` + repeat(`<ul>`+repeat(`<li><a href=/>Row</a>`, 100)+`</ul>`, 100) + `</div>`, 900, 100, 0},
		"deep":         {`<div>` + repeat(repeat(`<div>`, 500)+`<button>Row</button>`+repeat(`</div>`, 500), 30) + `</div>`, 9, 30, 0},
		"long select":  {options(10000), 1, 0, 300},
		"many selects": {`<form>` + repeat(options(100), 100) + `</form>`, 100, 0, 3000},
	} {
		t.Run(name, func(t *testing.T) {
			h := show(t, c.html+`<button>After</button>`)
			obs, listed := h.Now.Observation, 0
			for _, w := range obs.Widgets {
				if w.Input != nil {
					listed += len(w.Input.Options)
				}
			}
			equal(t, "what follows", h.Has("After"), true)
			equal(t, "other widgets", len(obs.Widgets)-1, c.widgets)
			equal(t, "options", listed, c.options)
			if c.rows > 0 {
				equal(t, "rows", obs.Lists[0].Rows, c.rows)
			}
		})
	}
}

func TestAPictureMasksRowsThatAreNotObserved(t *testing.T) {
	row := `<div>Row<b></b></div>`
	h := show(t, `<div>`+strings.Repeat(row, 3000)+`<div>Row<p style="position:fixed;top:90px;width:200px;height:40px">Opened</p></div>`+
		strings.Repeat(row, 3000)+`<p>Unobserved</p>`+strings.Repeat(row, 20)+`</div><button>End</button>`)
	h.On("End", ui.Action{Verb: ui.Click})
	equal(t, "observed", strings.Contains(h.Now.Text, "Unobserved"), false)
	var areas []area
	if err := h.Driver.(*Driver).views[0].call(t.Context(), &areas, "textsInView", []string{}); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"Unobserved", "Opened"} {
		if !slices.ContainsFunc(areas, func(a area) bool { return a.Text == text }) {
			t.Errorf("%q is not among the %d texts that are searched for secrets", text, len(areas))
		}
	}
}
