//go:build linux

package desktop_test

import (
	"slices"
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

func (u *user) lacks(label string) *user {
	u.Helper()
	if slices.ContainsFunc(u.Observation.Widgets, func(w ui.Widget) bool { return w.Label == label }) {
		u.Errorf("%q is offered at %s", label, u.Observation.Location)
	}
	return u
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

func TestQt6(t *testing.T) {
	t.Parallel()
	u := start(t, desktop.Options{Command: []string{"/usr/lib/qt6/bin/linguist"}}).isAt("Qt Linguist", "")
	if u.click("File"); len(u.Events) > 0 {
		t.Errorf("opening a menu logged %+v", u.Events)
	}
	u.click("Open...").isAt("Open Translation Files", "dialog")
	u.hasValue("Look in", "/home/rummage/work") // Only a relation ties this label to it.
	u.lacks("Window Qt Linguist")               // The dialog is modal.
	u.click("Cancel").lacks("Index")            // That column is hidden.
}

func TestGTK4(t *testing.T) {
	t.Parallel()
	const window, document = "Text Editor", "EditorSourceView"
	u := start(t, desktop.Options{Command: []string{"gnome-text-editor"}}).isAt(window, "")
	u.lacks("Retry") // It is in a bar that is folded away.
	if u.widget("Open").Submits {
		t.Error("a button of the title bar was taken to send the document")
	}
	// The title now names the document by its first words.
	u.do(ui.Type, document, "Grüße Ω").isAt(window, "").hasValue(document, "Grüße Ω")
	u.do(ui.RightClick, document).isAt(window, "menu").escape()
	u.click("View", "Spaces Per Tab").lacks("Line Numbers").click("4").isAt(window, "")
	u.click("Menu", "Save As…").isAt("Save As", "dialog").click("Line Ending").isAt("Save As", "menu")
	u.click("Windows (CR+LF)").hasValue("Line Ending", "Windows (CR+LF)")
	u.click("Cancel", "Menu", "Preferences").do(ui.Type, "Margin Position", "72").widget("72") // It is scrolled out of view.
}
