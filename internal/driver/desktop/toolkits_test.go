//go:build linux

package desktop_test

import (
	"testing"

	"github.com/rummage-test/rummage/internal/driver/desktop"
	"github.com/rummage-test/rummage/ui"
)

func (u *user) hasValue(label, want string) {
	u.Helper()
	if got := u.widget(label).Value; got != want {
		u.Errorf("%s holds %q, want %q", label, got, want)
	}
}

func TestGTK(t *testing.T) {
	t.Parallel()
	const window = "gtk3-widget-factory"
	u := start(t, desktop.Options{Command: []string{window}}).isAt(window, "")
	u.do(ui.Type, "entry", "Grüße Ω 漢 🙂").widget("Grüße Ω 漢 🙂")
	combo := u.find("Left")
	if u.do(ui.Select, "Left", "Right"); u.Observation.Widgets[combo].Value != "Right" {
		t.Errorf("the combo box is %+v", u.Observation.Widgets[combo])
	}
	u.do(ui.Press, "50", "ArrowUp").widget("51")
	if u.click("Otto"); !u.widget("Otto").Selected {
		t.Error("a click did not select a row")
	}
	if u.click("page 2"); !u.widget("page 2").Selected {
		t.Error("a click did not select a tab")
	}
	u.click("Menu").isAt(window, "menu").click("About Widget Factory")
	if u.Observation.Layer != "dialog" {
		t.Fatalf("at %s with layer %q", u.Observation.Location, u.Observation.Layer)
	}
	u.escape().isAt(window, "").do(ui.Check, "Page 2", "true").click("Edit").isAt(window, "menu").escape()
	u.do(ui.Check, "Page 3", "true").do(ui.Type, "Age…", "7").hasValue("Age…", "7") // Its only name is its placeholder.
	u.click("Close").heard(ui.Quit, "")
}

func TestGTKMenuOfAButton(t *testing.T) {
	t.Parallel()
	u := start(t, desktop.Options{Command: []string{"gtk3-demo-application"}})
	window := u.Observation.Location
	u.click("Menu").isAt(window, "menu").click("File1").sees(`You activated action: "file1"`)
}

func TestQt(t *testing.T) {
	t.Parallel()
	u := start(t, desktop.Options{Command: []string{"featherpad"}}).isAt("Untitled", "")
	u.do(ui.Type, "Search...", "Grüße Ω 漢").hasValue("Search...", "Grüße Ω 漢")
	u.click("Options").isAt("Untitled", "menu").click("Preferences").isAt("Preferences", "dialog")
	u.do(ui.Select, "North", "West").widget("West")
	if u.click("Text"); !u.widget("Text").Selected {
		t.Error("a click did not select a tab")
	}
	u.escape().isAt("Untitled", "")
	u.click("File", "Quit").heard(ui.Quit, "")
}
