package guide

import (
	"fmt"
	"testing"

	"github.com/rummage-test/rummage/ui"
)

// BenchmarkStep is what the guide adds to a step on a page of 200 controls.
func BenchmarkStep(b *testing.B) {
	var widgets []ui.Widget
	for i := range 200 {
		widgets = append(widgets, inRow(link("Show the details", fmt.Sprint("/index?action=view&table=books&row=", i)), "Emma by Jane Austen"))
	}
	g, _ := New(Settings{SignedIn: true, Accounts: []string{"ann"}})
	for b.Loop() {
		obs := at("/", widgets...)
		g.Actions(obs)
		for i := range widgets {
			g.Filter(obs, i)
		}
	}
}
