//go:build linux

package desktop_test

import (
	"bytes"
	"errors"
	"image/jpeg"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rummage-test/rummage/internal/coverage/jacoco"
	"github.com/rummage-test/rummage/internal/driver/desktop"
	"github.com/rummage-test/rummage/internal/driver/desktop/desktoptest"
	"github.com/rummage-test/rummage/internal/driver/drivertest"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

func TestContract(t *testing.T) {
	t.Parallel()
	drivertest.Run(t, func(t *testing.T, vault *secret.Vault) ui.Driver {
		app, err := desktop.Prepare(desktop.Options{Command: append(desktoptest.Pantry(t), "contract"), Vault: vault})
		if err != nil {
			t.Fatal(err)
		}
		driver, err := app.NewDriver(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return driver
	})
}

func TestSwingControls(t *testing.T) {
	t.Parallel()
	vault := secret.NewVault()
	vault.Set("key", "hunter-two-77")
	u := start(t, desktop.Options{
		Command: append(desktoptest.Pantry(t), "controls"), Vault: vault, FreezeAfter: 4 * time.Second,
		Selectors: []string{`tab[name="Fields"] checkbox`, "tree"},
	})
	first := u.Observation
	u.part("fields", func() { swingFields(u) })
	u.part("secrets", func() { swingSecrets(u) })
	u.part("menus", func() { swingMenus(u) })
	u.part("rows", func() { swingRows(u) })
	u.part("windows", func() { swingWindows(u) })
	u.part("drawing", func() {
		u.click("Drawing").do(ui.Hover, "Sketch").sees("passed the corner")
		u.do(ui.Drag, "Sketch").sees("drew 40 by 40").do(ui.Drag, "Note").sees("note at 50, 50")
	})
	u.part("ends", func() {
		u.click("Windows", "Throw").heard(ui.Log, "IllegalStateException: the lid is stuck\n\tat Pantry")
		u.click("Hang").heard(ui.Freeze, "no answer")
		if u.perform(ui.Action{Verb: ui.Restart}); !reflect.DeepEqual(u.Observation, first) {
			u.Errorf("a restart shows\n%+v\nwant\n%+v", u.Observation, first)
		}
		u.click("Windows", "Halt").heard(ui.Crash, "exit status 3")
		if _, err := u.driver.Do(u.Context(), ui.Action{Verb: ui.Observe}); err == nil {
			u.Error("an app that has ended was observed")
		}
	})
}

func swingFields(u *user) {
	u.isAt("Pantry", "")
	if in := u.widget("Amount").Input; in.Type != "number" || in.Min != "1" || in.Max != "9" {
		u.Errorf("the spinner takes %+v", in)
	}
	if save := u.widget("Save"); !save.Submits || save.Form == 0 || u.widget("Name").Form != save.Form {
		u.Errorf("Save does not send Name: %+v", save)
	}
	if matches := u.widget("Sealed").Matches; len(matches) != 1 || !slices.Equal(u.Observation.Present, matches) {
		u.Errorf("selectors: %q match, %q are present", matches, u.Observation.Present)
	}
	submit := u.action(ui.Submit, "Save")
	submit.Fields = []ui.Action{
		u.action(ui.Type, "Name", "Crème Ω 漢字 <B>"), u.action(ui.Type, "Amount", "7"), u.action(ui.Select, "Shelf", "Shelf C"),
		u.action(ui.Slide, "Warmth", "max"), u.action(ui.Check, "Sealed", "true"),
	}
	u.perform(submit).sees("saved Crème Ω 漢字 <B>|7|Shelf C|30|true")
	// More letters than the keyboard has spare keys.
	const russian = "съешь же ещё этих мягких французских булок да выпей чаю"
	u.do(ui.Type, "Name", russian).do(ui.Press, "Amount", "ArrowUp").do(ui.Select, "Shelf", "Shelf K").do(ui.Slide, "Warmth", "min").do(ui.Check, "Sealed", "true")
	u.click("Save").sees("saved " + russian + "|8|Shelf K|0|true")
	more := u.do(ui.Type, "Name", "ещё ").action(ui.Type, "Name", russian)
	more.Append = true
	u.perform(more).hasValue("Name", "ещё "+russian)
	long := strings.Repeat("long ", 40) + "end"
	u.do(ui.Type, "Name", long).do(ui.Select, "Shelf", "Shelf T").click("Save").sees("saved " + long + "|8|Shelf T|0|true")
	u.do(ui.Type, "Name", "").do(ui.Select, "Shelf", "Shelf A").click("Save").sees("saved |8|Shelf A|0|true")
	if _, err := u.driver.Do(u.Context(), u.action(ui.Click, "Off")); !errors.Is(err, ui.ErrMissed) || u.widget("Off").Obstacle != ui.Disabled {
		u.Errorf("a click on a disabled button gave %v", err)
	}
}

func swingSecrets(u *user) {
	typing := u.action(ui.Type, "Name")
	typing.Secret = "key"
	if u.perform(typing).click("Save").sees("saved " + secret.Mask + "|8|Shelf A|0|true"); u.widget("Name").Value != secret.Mask {
		u.Errorf("the field shows %q", u.widget("Name").Value)
	}
	shot, spots, err := u.driver.Inspect(u.Context())
	if err != nil {
		u.Fatal(err)
	}
	picture, err := jpeg.Decode(bytes.NewReader(shot))
	if err != nil {
		u.Fatal(err)
	}
	for label, dark := range map[string]bool{"Name": true, "Warmth": false} {
		at := spots[u.find(label)].Box.Min
		if r, _, _, _ := picture.At(at.X+8, at.Y+4).RGBA(); r < 0x2000 != dark {
			u.Errorf("%s has the brightness %#x in the picture", label, r)
		}
	}
}

func swingMenus(u *user) {
	u.click("File").isAt("Pantry", "menu")
	if _, err := u.driver.Do(u.Context(), u.action(ui.Click, "Rows")); !errors.Is(err, ui.ErrMissed) || u.widget("Rows").Obstacle != ui.Covered {
		u.Errorf("a click on a tab under a menu gave %v", err)
	}
	u.click("More", "Deep").isAt("Pantry", "").sees("chose Deep")
	// This menu is taller than the window, so it is a window itself. Swing reuses that.
	u.click("Tall", "Entry 24").sees("chose Entry 24").click("Tall", "Entry 2").sees("chose Entry 2")
	u.click("File").escape().isAt("Pantry", "")
}

func swingRows(u *user) {
	u.click("Rows", "Rice").sees("1 clicks on Rice").click("Rice").sees("1 clicks on Rice")
	u.do(ui.DoubleClick, "Beans").sees("2 clicks on Beans")
	u.do(ui.RightClick, "Oats").isAt("Pantry", "menu").click("Use up").sees("chose Use up")
	u.do(ui.DoubleClick, "colors").click("violet").sees("branch violet").click("food").sees("branch food")
	u.click("Food 2").sees("row 2")
	if cell := u.widget("Food 2"); cell.Row != 2 || u.Observation.Lists[cell.List-1].Rows != 5000 || len(u.Observation.Widgets) > 80 {
		u.Errorf("a cell is %+v in %+v, among %d widgets", cell, u.Observation.Lists, len(u.Observation.Widgets))
	}
	u.perform(ui.Action{Verb: ui.Click, Target: u.Observation.Target(slices.IndexFunc(u.Observation.Widgets, func(w ui.Widget) bool {
		return w.Role == "columnheader" && w.Label == "Grams"
	}))}).sees("column 1")
	u.click("Farthest").sees("reached the end")
}

func swingWindows(u *user) {
	u.click("Windows", "Ask").isAt("Input", "dialog").heard(ui.Alert, "Which jar?")
	u.do(ui.Type, "Which jar?", "the blue one").click("OK").isAt("Pantry", "").sees("answer the blue one")
	u.click("Second").isAt("Cellar", "").click("Inside", "Window Pantry").isAt("Pantry", "").sees("in the cellar")
	u.click("Window Cellar", "Close window").isAt("Pantry", "")
	if u.click("Later"); u.widget("Later").Obstacle == "" {
		time.Sleep(2500 * time.Millisecond)
		var err error
		if u.Outcome, err = u.driver.Do(u.Context(), u.action(ui.Click, "Ask")); !errors.Is(err, ui.ErrChanged) || u.widget("Later").Obstacle != ui.Disabled {
			u.Errorf("a change between two steps gave %v", err)
		}
	}
}

// swingSet2 is the JDK's demonstration of Swing, from the package openjdk-17-demo.
const swingSet2 = "/usr/share/doc/openjdk-17-jre-headless/demo/jfc/SwingSet2/SwingSet2.jar"

func TestSwingSet2WithCoverage(t *testing.T) {
	t.Parallel()
	u := start(t, desktop.Options{Command: []string{"java", "-jar", swingSet2}, Coverage: true})
	meter, err := jacoco.NewMeter(t.Context(), []string{swingSet2})
	if err != nil {
		t.Fatal(err)
	}
	defer meter.Close()
	fresh := func() int {
		dump, err := u.driver.Probes(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return meter.Add(dump)
	}
	fresh()
	u.click("JComboBox demo").do(ui.Select, "Presets", "Brent, Jon, Scott")
	if got := u.widget("Mouth").Value; got != "Scott" || fresh() == 0 {
		t.Errorf("the mouth is %q, or choosing it ran no new code", got)
	}
	u.part("reading only what was drawn gives the whole", func() {
		for _, label := range []string{"JTabbedPane demo", "Ewan", "JOptionPane Demo", "Show Component Dialog", "Yes", "OK", "JTree demo", "Rock"} {
			partial := u.click(label).Observation
			u.driver.Forget()
			if diff := cmp.Diff(u.perform(ui.Action{Verb: ui.Observe}).Observation, partial); diff != "" {
				u.Errorf("after %s: %s", label, diff)
			}
		}
	})
	u.part("input is not lost in an animation", func() {
		u.click("JColorChooser demo").perform(ui.Action{Verb: ui.Observe})
		u.click("Background").isAt("Choose a Color", "dialog").click("Cancel")
	})
	u.click("File", "Exit").heard(ui.Quit, "")
	fresh() // The dump that the app sent as it quit.
	if counts, err := meter.Counts(); err != nil || counts.Branches.Total != 618 || counts.Branches.Covered < 113 {
		t.Errorf("branches: %+v, %v", counts.Branches, err)
	}
}
