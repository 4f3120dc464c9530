package playwright

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/ui"
)

var fixedCalls = map[ui.Verb]string{
	ui.Back: "app.page.goBack()", ui.Reload: "app.page.reload()", ui.Restart: "app.restart()", ui.Observe: "app.linger()",
	ui.Scroll: `app.page.evaluate("scrollTo(0, document.documentElement.scrollHeight)")`,
}

var methods = map[ui.Verb]string{
	ui.Click: ".click()", ui.DoubleClick: ".dblclick()", ui.RightClick: `.click({ button: "right" })`, ui.Hover: ".hover()", ui.Submit: ".click()",
}

// call returns the expression that performs an action, without its fields.
func call(a ui.Action) string {
	switch {
	case a.Verb == ui.Open:
		return "app.open(" + str(a.Text) + ")"
	case a.Verb == ui.Press && a.Target == nil:
		return "app.page.keyboard.press(" + str(a.Text) + ")"
	case a.Target == nil:
		return cmp.Or(fixedCalls[a.Verb], fixedCalls[ui.Observe])
	}
	if a.Target.OnHover {
		return "(await app.reveal(" + locator(a.Target) + "))" + method(a)
	}
	return locator(a.Target) + method(a)
}

func method(a ui.Action) string {
	switch {
	case a.Verb == ui.Type && a.Secret != "":
		return ".fill(process.env[" + str(variable(a.Secret)) + `] ?? "")`
	case a.Verb == ui.Type && a.Append:
		return ".press(\"ControlOrMeta+End\").then(() => app.page.keyboard.insertText(" + str(a.Text) + "))"
	case a.Verb == ui.Type:
		return ".fill(" + str(a.Text) + ")"
	case a.Verb == ui.Press:
		return ".press(" + str(a.Text) + ")"
	case a.Verb == ui.Submit && a.SendsWithEnter():
		return `.press("Enter")`
	case a.Verb == ui.Select:
		return ".selectOption({ value: " + str(a.Text) + " })"
	case a.Verb == ui.Check:
		return fmt.Sprintf(".setChecked(%t, { force: true })", a.Text != "false")
	case a.Verb == ui.Slide && a.Text == "min":
		return `.press("Home")`
	case a.Verb == ui.Slide:
		return `.press("End")`
	case a.Verb == ui.Upload:
		kind := cmp.Or(mime.TypeByExtension(path.Ext(a.File.Name)), "application/octet-stream")
		return fmt.Sprintf(`.setInputFiles({ name: %s, mimeType: %s, buffer: Buffer.from(%q, "base64") })`,
			str(a.File.Name), str(kind), base64.StdEncoding.EncodeToString(a.File.Data))
	case a.Verb == ui.Drag && a.To != nil:
		return ".dragTo(" + locator(a.To) + ")"
	case a.Verb == ui.Drag:
		return ".dragTo(" + locator(a.Target) + ", { targetPosition: { x: 80, y: 60 }, force: true })"
	}
	return cmp.Or(methods[a.Verb], methods[ui.Click])
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// variable returns the environment variable from which a test reads a secret.
func variable(secret string) string {
	return "RUMMAGE_" + strings.TrimPrefix(notInVariable.ReplaceAllString(strings.ToUpper(secret), "_"), "RUMMAGE_")
}

// locator finds a target by its role and label. The two tools do not name every
// control alike, so a field also goes by its name in the form.
func locator(t *ui.Target) string {
	root := "app.page"
	if t.Frame != "" {
		root += ".frameLocator(" + str(frame(t.Frame)) + ").first()"
	}
	var ways []string
	name, text := str(t.Label)+", exact: true", str(t.Label)+", { exact: true }"
	if strings.HasSuffix(t.Label, "…") || strings.ToUpper(t.Label) == t.Label {
		name = labelPattern(t.Label)
		text = name
	}
	if t.OnHover {
		name += ", includeHidden: true"
	}
	switch {
	case t.Label == "":
	case t.Role == "generic":
		ways = append(ways, ".getByText("+text+")", ".getByTitle("+text+")", ".getByLabel("+text+")")
	case path.Base(strings.ReplaceAll(t.Path, ">", "/")) == "summary": // Playwright gives it no role.
		ways = append(ways, `.locator("summary", { hasText: `+labelPattern(t.Label)+" })")
	case t.Role == "file":
		ways = append(ways, ".getByLabel("+text+")")
	default:
		ways = append(ways, ".getByRole("+str(t.Role)+", { name: "+name+" })")
	}
	isField := slices.Contains([]string{"textbox", "combobox", "listbox", "file"}, t.Role)
	if t.Label == "" || t.Nth == 0 && (isField || t.Role != "radio" && t.ID+t.TestID != "") {
		ways = append(ways, ".locator("+str(selector(t))+")")
	} else if t.Nth == 0 && t.Role == "link" && strings.HasPrefix(t.Link, "/") {
		ways = append(ways, ".locator("+str(attribute("href", t.Link))+")")
	}
	found := root + ways[0]
	for _, way := range ways[1:] {
		found += ".or(" + root + way + ")"
	}
	if t.Role != "file" && !t.OnHover && (len(ways) > 1 || t.Label == "") {
		found += ".filter({ visible: true })"
	}
	if t.Nth > 0 && t.Label != "" {
		return fmt.Sprintf("%s.nth(%d)", found, t.Nth)
	}
	return found + ".first()"
}

// labelPattern matches a label that was cut short, or that a style may have put in capitals.
func labelPattern(text string) string {
	start, cut := strings.CutSuffix(text, "…")
	pattern := `^\s*` + strings.ReplaceAll(regexp.QuoteMeta(start), " ", `\s*`)
	if !cut {
		pattern += `\s*$`
	}
	return "new RegExp(" + str(pattern) + `, "i")`
}

// selector is CSS for a target's most telling attribute.
func selector(t *ui.Target) string {
	switch {
	case t.TestID != "":
		return attribute("data-testid", t.TestID) + ", " + attribute("data-test", t.TestID) + ", " + attribute("data-cy", t.TestID)
	case t.Field != "" && t.Role != "button":
		return attribute("name", t.Field)
	case t.ID != "":
		return attribute("id", t.ID)
	case t.Label != "":
		return attribute("placeholder", t.Label) + ", " + attribute("aria-label", t.Label)
	}
	css := cmp.Or(notInPath.ReplaceAllString(t.Path, ""), "*")
	for class := range strings.FieldsSeq(t.Class) {
		css += attribute("class~", class)
	}
	return css
}

var (
	notInPath = regexp.MustCompile(`[^\w>-]`)
	cssText   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `)
)

func attribute(name, value string) string { return "[" + name + `="` + cssText.Replace(value) + `"]` }

func frame(name string) string {
	if name == "frame" {
		return "iframe, frame"
	}
	return ":is(iframe, frame):is(" + attribute("name", name) + ", " + attribute("title", name) + ", " + attribute("id", name) + ")"
}
