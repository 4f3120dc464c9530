package input

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"math/rand/v2"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

func box(label string, in ui.Input) ui.Widget {
	if in.Type == "" {
		in.Type = "text"
	}
	return ui.Widget{Locator: ui.Locator{Role: "textbox", Label: label}, Verbs: []ui.Verb{ui.Type}, Input: &in}
}

func control(role, label, name string) ui.Widget {
	return ui.Widget{Locator: ui.Locator{Role: role, Label: label, Field: name}}
}

func page(widgets ...ui.Widget) *ui.Observation {
	widgets = append(slices.Clone(widgets), ui.Widget{Locator: ui.Locator{Role: "button", Label: "Save"}, Submits: true})
	for i := range widgets {
		widgets[i].Form = 1
	}
	return &ui.Observation{Widgets: widgets, Forms: []ui.Form{{}}}
}

func byLabel(actions []ui.Action) map[string]string {
	values := map[string]string{}
	for _, a := range actions {
		values[a.Target.Label] = a.Text
	}
	return values
}

func fill(f *Filler, obs *ui.Observation, variant string, seed int) map[string]string {
	actions, _ := f.Fill(obs, 1, variant, seeded(seed))
	return byLabel(actions)
}

func TestASuggestionIsChosen(t *testing.T) {
	actions, _ := NewFiller(Values{}).Fill(page(box("Owner", ui.Input{Suggests: true}), box("Title", ui.Input{})), 1, Valid+":1", seeded(1))
	var got []string
	for _, a := range actions[:5] {
		got = append(got, string(a.Verb)+" "+a.Text)
	}
	if want := []string{"type ", "press ArrowDown", "press ArrowDown", "press Enter", "press Tab"}; !slices.Equal(got, want) {
		t.Errorf("actions = %q, want %q", got, want)
	}
}

func TestValidValuesFitTheField(t *testing.T) {
	for _, c := range []struct {
		label string
		in    ui.Input
		want  string
	}{
		{"E-Mail-Adresse", ui.Input{}, `\w+@example\.com`},
		{"", ui.Input{Autocomplete: "shipping email"}, `\w+@example\.com`},
		{"Work address", ui.Input{Type: "email", Pattern: `.+@corp\.com`}, `\w+@example\.com`},
		{"Website", ui.Input{Placeholder: "e.g. acme.com"}, `https://example\.com/\w+`},
		{"SMTP server", ui.Input{}, `\w+\.example\.com`},
		{"Phone", ui.Input{}, `20255501\d\d`},
		{"Phone", ui.Input{Pattern: `\d{3}-\d{3}-\d{4}`}, `202-555-01\d\d`},
		{"Phone", ui.Input{Pattern: `\d{3}/\d{7}`}, `202/5550142`},
		{"Postcode", ui.Input{Pattern: `[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}`}, `SW1A 1AA`},
		{"ZIP code", ui.Input{}, `\d{5}`},
		{"Card number", ui.Input{}, `4242424242424242`},
		{"Expires", ui.Input{Placeholder: "MM/YY"}, `12/39`},
		{"Start date", ui.Input{Placeholder: "DD.MM.YYYY"}, `\d\d\.03\.2035`},
		{"Date of birth", ui.Input{Type: "date"}, `1985-03-\d\d`},
		{"Day", ui.Input{Type: "date", Min: "2026-01-01", Max: "2026-01-31"}, `2026-01-31`},
		{"Seats", ui.Input{Type: "number", Min: "10", Max: "20", Step: "5"}, `10|15|20`},
		{"Ratio", ui.Input{Type: "number", Min: "0.1", Max: "0.3", Step: "0.1"}, `0\.[123]`},
		{"Serial", ui.Input{Pattern: `[A-Z]{3}-\d{4}`}, `[A-Z]{3}-\d{4}`},
		{"Ticket", ui.Input{Placeholder: "e.g. TK-1234"}, `TK-\d{4}`},
		{"Estimate", ui.Input{Placeholder: "1h 2m"}, `\dh \dm`},
		{"Client IP", ui.Input{}, `192\.0\.2\.\d+`},
		{"Table name", ui.Input{}, `[a-z]+\d{3}`},
		{"Bio", ui.Input{MinLength: 30, MaxLength: 32}, `.{30,32}`},
		{"Initials", ui.Input{MaxLength: 2}, `..`},
	} {
		for seed := range 20 {
			got := fill(NewFiller(Values{}), page(box(c.label, c.in)), Valid, seed)[c.label]
			if !regexp.MustCompile("^(?:" + c.want + ")$").MatchString(got) {
				t.Fatalf("%s %+v got %q, want %s", c.label, c.in, got, c.want)
			}
		}
	}
}

func TestLineBreaksCountTwice(t *testing.T) {
	for seed := range 20 {
		text := fill(NewFiller(Values{}), page(box("Bio", ui.Input{Type: "textarea", MaxLength: 255})), Valid, seed)["Bio"]
		if sent := strings.ReplaceAll(text, "\n", "\r\n"); text == "" || len([]rune(sent)) > 255 {
			t.Errorf("sends %q", sent)
		}
	}
}

func TestFieldsThatDependOnEachOther(t *testing.T) {
	obs := page(box("Email", ui.Input{}), box("Confirm email", ui.Input{}), box("Password", ui.Input{Type: "password", MinLength: 25}),
		box("Again", ui.Input{Type: "password"}), box("From", ui.Input{Type: "date"}), box("To", ui.Input{Type: "date"}), control("checkbox", "I agree", ""))
	for seed := range 20 {
		v := fill(NewFiller(Values{}), obs, Valid, seed)
		if v["Email"] != v["Confirm email"] || v["Password"] != v["Again"] || len(v["Again"]) < 25 || v["From"] >= v["To"] || v["I agree"] != "true" {
			t.Fatalf("got %q", v)
		}
	}
}

func TestVariantsReachEveryChoiceAndFlaw(t *testing.T) {
	size := control("combobox", "Size", "size")
	size.Input = &ui.Input{Type: "select", Options: []ui.Option{{Label: "Choose"}, {Value: "s"}, {Value: "m"}, {Value: "l"}}}
	obs := page(size, control("radio", "Post", "ship"), control("radio", "Courier", "ship"), control("checkbox", "Gift", ""),
		box("Quantity", ui.Input{Type: "number"}), box("Note", ui.Input{}))
	var all []string
	for seed, variant := range Variants(obs, 1) {
		actions, wrong := NewFiller(Values{}).Fill(obs, 1, variant, seeded(seed))
		if wrong == strings.HasPrefix(variant, Valid) {
			t.Errorf("%s: wrong = %v", variant, wrong)
		}
		for label, value := range byLabel(actions) {
			all = append(all, label+"="+value)
		}
	}
	for _, want := range []string{"Size=s", "Size=m", "Size=l", "Post=true", "Courier=true", "Gift=true", "Quantity=0$", "Quantity=-", "Quantity=9{11}",
		"Note=.*" + ui.MarkupProbe, "Note=.*'", "Note=.*日本語", "Note=.{1000}", `Note=\s*$`} {
		if !slices.ContainsFunc(all, regexp.MustCompile("^"+want).MatchString) {
			t.Errorf("no variant gives %s", want)
		}
	}
}

func TestBigFormsHaveFewVariants(t *testing.T) {
	widgets := []ui.Widget{box("Price", ui.Input{Type: "number"})}
	for _, noun := range nouns {
		widgets = append(widgets, box(noun, ui.Input{}))
	}
	obs := page(widgets...)
	variants := Variants(obs, 1)
	if len(variants) > maxWrong+2 || !slices.Contains(variants, "wrong:price:negative") || !slices.Contains(variants, "wrong:*:markup") {
		t.Fatalf("got %q", variants)
	}
	if v := fill(NewFiller(Values{}), obs, "wrong:*:markup", 1); !strings.Contains(v["willow"], ui.MarkupProbe) || !plainNumber.MatchString(v["Price"]) {
		t.Errorf("got %q", v)
	}
}

// submit fills a one-field form and answers as an app that complains unless ok.
func submit(f *Filler, label, complaint string, ok func(string) bool, seed int) (accepted, retry bool, recipe *Recipe) {
	obs := page(box(label, ui.Input{}))
	fields, _ := f.Fill(obs, 1, Valid, seeded(seed))
	after := ui.Outcome{Observation: &ui.Observation{}}
	if accepted = ok(fields[0].Text); !accepted {
		after.Observation = page(box(label, ui.Input{Rejected: true, Complaint: complaint}))
	}
	retry, recipe = f.Learn(obs, ui.Action{Verb: ui.Submit, Target: obs.Target(1), Fields: fields}, after)
	return accepted, retry, recipe
}

func TestComplaintsLeadToARecipe(t *testing.T) {
	between := func(low, high int) func(string) bool {
		return func(s string) bool { n, err := strconv.Atoi(s); return err == nil && n >= low && n <= high }
	}
	matches := func(re string) func(string) bool { return regexp.MustCompile("^(?:" + re + ")$").MatchString }
	for complaint, ok := range map[string]func(string) bool{
		"Must be at least 40 characters":      matches(`.{40,}`),
		"Use no more than 4 characters":       matches(`.{1,4}`),
		"Must be between 500 and 510":         between(500, 510),
		"Must be greater than 1,000":          between(1001, 1<<30),
		"Must be exactly 8 digits":            matches(`\d{8}`),
		"Enter a valid email address":         matches(`\w+@example\.\w+`),
		"Must look like INV-2041.":            matches(`INV-\d{4}`),
		"Use the format ABC-123":              matches(`[A-Z]{3}-\d{3}`),
		"Enter a valid UUID.":                 matches(`[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}`),
		"Enter a valid IPv4 or IPv6 address.": matches(`192\.0\.2\.\d+`),
		"URL is missing a leading slash.":     matches(`/\w+/`),
		"The format is invalid":               matches(`[A-Z]\w+ \w+`),
		"Must be a number":                    between(0, 1000),
		"Only letters are allowed":            matches(`[a-z]+`),
		`Type "proceed" to go on`:             matches(`proceed`),
		"Enter a date in the form DD/MM/YYYY": matches(`\d\d/\d\d/\d{4}`),
	} {
		f := NewFiller(Values{})
		if accepted, retry, _ := submit(f, "Thing", complaint, ok, 1); accepted || !retry {
			t.Fatalf("%s: first try accepted %v, retry %v", complaint, accepted, retry)
		}
		accepted, _, recipe := submit(f, "Thing", complaint, ok, 2)
		if !accepted || recipe == nil {
			t.Errorf("%s: second try accepted %v, recipe %v", complaint, accepted, recipe)
			continue
		}
		data, _ := json.Marshal(recipe)
		var shared Recipe
		if err := json.Unmarshal(data, &shared); err != nil {
			t.Fatal(err)
		}
		other := NewFiller(Values{})
		other.Adopt(shared)
		for seed := range 10 {
			if accepted, _, _ := submit(other, "Thing", complaint, ok, seed); !accepted {
				t.Errorf("%s: rejected with the recipe %s", complaint, data)
			}
		}
	}
}

func TestSearchesTryEachOperatorBeforeAnyAgain(t *testing.T) {
	f := NewFiller(Values{})
	var shapes []string
	for seed := 0; len(shapes) < len(operatorShapes); seed++ {
		submit(f, "Search", "", func(query string) bool {
			if strings.Contains(query, " ") {
				shapes = append(shapes, regexp.MustCompile(`[a-z]+`).ReplaceAllString(query, "w"))
			}
			return true
		}, seed)
	}
	if slices.Sort(shapes); len(slices.Compact(shapes)) != len(operatorShapes) {
		t.Errorf("searched for %q", shapes)
	}
}

func TestRetriesEnd(t *testing.T) {
	f, retries := NewFiller(Values{}), 0
	for seed := range 20 {
		if _, retry, _ := submit(f, "Riddle", "Wrong", func(string) bool { return false }, seed); retry {
			retries++
		}
	}
	if retries != maxRetries {
		t.Errorf("%d retries", retries)
	}
}

func TestSeenValuesAreReused(t *testing.T) {
	f := NewFiller(Values{})
	f.Learn(nil, ui.Action{}, ui.Outcome{Observation: &ui.Observation{}, Text: "Use code SPRING today.\nAccount 73412\nERROR500 boss@acme.com admin@example.com"})
	var made, signedUp string
	submit(f, "Email", "", func(s string) bool { signedUp = s; return true }, 99)
	submit(f, "Title", "", func(s string) bool { made = s; return true }, 1)
	var typed []string
	for seed := range 40 {
		for _, obs := range []*ui.Observation{
			page(box("Coupon", ui.Input{})), page(box("Account number", ui.Input{})), page(box("Search", ui.Input{})),
			page(box("Email", ui.Input{}), box("Password", ui.Input{Type: "password"})),
		} {
			for _, v := range fill(f, obs, Valid, seed) {
				typed = append(typed, v)
			}
		}
	}
	for value, want := range map[string]bool{"SPRING": true, "73412": true, made: true, signedUp: true, "ERROR500": false, "boss@acme.com": false, "admin@example.com": false} {
		if slices.Contains(typed, value) != want {
			t.Errorf("typed %q: want %v", value, want)
		}
	}
}

func TestPrefilledValues(t *testing.T) {
	obs := page(box("City", ui.Input{}), box("Email", ui.Input{}), box("User", ui.Input{}))
	obs.Widgets[0].Value, obs.Widgets[1].Value, obs.Widgets[2].Value = "Leeds", "boss@acme.com", "admin"
	kept := map[string]int{}
	for seed := range 30 {
		v := fill(NewFiller(Values{Avoid: []string{"Admin"}}), obs, Valid, seed)
		for _, label := range []string{"City", "Email", "User"} {
			if _, typed := v[label]; !typed {
				kept[label]++
			}
		}
	}
	if kept["City"] == 0 || kept["City"] == 30 || len(kept) != 1 {
		t.Errorf("kept %v", kept)
	}
}

func TestADocumentIsAddedTo(t *testing.T) {
	obs := page(box("Text", ui.Input{Type: "textarea"}))
	contents := map[string]bool{"": false, "Welcome to the wiki": true}
	for _, how := range []flaw{markup, quotes, long, nonLatin} {
		contents[clipped(fill(NewFiller(Values{}), obs, "wrong:*:"+string(how), 1)["Text"], 80)] = false
	}
	for content, appends := range contents {
		obs.Widgets[0].Value = content
		if actions, _ := NewFiller(Values{}).Fill(obs, 1, Valid, seeded(1)); len(actions) != 1 || actions[0].Append != appends {
			t.Errorf("with content %q: %+v", content, actions)
		}
	}
	for seed := range 50 {
		if text := paragraphs(seeded(seed)); strings.Contains(text, "%!") {
			t.Fatalf("a shape is wrong: %s", text)
		}
	}
}

func TestEachFormatIsAVariantAndAPhotoComesFirst(t *testing.T) {
	w := control("file", "Attachment", "")
	w.Input = &ui.Input{Type: "file"}
	var got []string
	for _, variant := range Variants(page(w), 1) {
		if actions, wrong := NewFiller(Values{}).Fill(page(w), 1, variant, seeded(1)); !wrong {
			got = append(got, path.Ext(actions[0].File.Name))
		}
	}
	if want := ".jpg .jpg .pdf .png .txt .csv"; strings.Join(got, " ") != want {
		t.Errorf("uploads %v, want %s", got, want)
	}
}

func TestALoginFormNeverGetsItsPrefilledName(t *testing.T) {
	obs := page(box("User", ui.Input{}), box("Password", ui.Input{Type: "password"}))
	obs.Widgets[0].Value = "admin"
	for seed := range 30 {
		if name := fill(NewFiller(Values{}), obs, Valid, seed)["User"]; name == "" || name == "admin" {
			t.Fatalf("sent the name %q", name)
		}
	}
}

func TestFilteredFieldsAreLeftAlone(t *testing.T) {
	obs := page(control("checkbox", "Mine", ""), control("radio", "Mine", "plan"), control("radio", "Other", "plan"), box("Mine", ui.Input{}))
	obs.Widgets[3].Value = "kept"
	f := NewFiller(Values{Filter: func(obs *ui.Observation, i int) string { return strings.TrimPrefix(obs.Widgets[i].Label, "Other") }})
	for seed, variant := range Variants(obs, 1) {
		if v := fill(f, obs, variant, seed); variant != Empty && v["Other"] != "true" || len(v) > 1 || variant == Empty && len(v) > 0 {
			t.Errorf("%s: got %q", variant, v)
		}
	}
}

func TestRecordEditor(t *testing.T) {
	function := control("combobox", "Function", "")
	function.Input = &ui.Input{Type: "select", Options: []ui.Option{{}, {Value: "abs", Label: "abs"}}}
	id, author := box("a", ui.Input{}), box("b", ui.Input{})
	id.Context, author.Context = "id INTEGER", "author INTEGER"
	for seed := range 20 {
		v := fill(NewFiller(Values{}), page(function, control("checkbox", "Null", ""), id, author), Valid, seed)
		if len(v) != 2 || len(v["a"]) != 5 || v["b"] < "1" || v["b"] > "3" {
			t.Fatalf("got %q", v)
		}
	}
}

func TestGivenValues(t *testing.T) {
	obs := page(box("Licence:", ui.Input{}), box("Token", ui.Input{}))
	obs.Widgets[1].Matches = []string{"#token"}
	f := NewFiller(Values{Given: []Given{{"licence", []Value{{Text: "L-1"}}}, {"#token", []Value{{Secret: "TOKEN"}}}}})
	if got, _ := f.Fill(obs, 1, Valid, seeded(1)); got[0].Text != "L-1" || got[1].Secret != "TOKEN" || got[1].Text != "" {
		t.Errorf("got %+v", got)
	}
}

func TestFilesFitAccept(t *testing.T) {
	isImage := func(data []byte) bool { _, _, err := image.Decode(bytes.NewReader(data)); return err == nil }
	for accept, c := range map[string]struct {
		extensions string
		valid      func([]byte) bool
	}{
		"image/*":         {".png .jpg .jpeg .gif", isImage},
		".JPG, .webp":     {".jpg", isImage},
		"application/pdf": {".pdf", func(data []byte) bool { return bytes.HasPrefix(data, []byte("%PDF")) }},
		".json":           {".json", json.Valid},
		".zip": {".zip", func(data []byte) bool {
			_, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
			return err == nil
		}},
		".abc": {".abc", func(data []byte) bool { return len(data) > 0 }},
	} {
		w := control("file", "Attachment", "")
		w.Input = &ui.Input{Type: "file", Accept: accept}
		for seed := range 8 {
			got := NewFiller(Values{}).Field(page(w), 0, false, seeded(seed))
			if got.Verb != ui.Upload || !slices.Contains(strings.Fields(c.extensions), path.Ext(got.File.Name)) || !c.valid(got.File.Data) {
				t.Fatalf("%s: got %s", accept, got.File.Name)
			}
		}
	}
}

// Whatever a page declares, filling is repeatable, and types nothing that reads as an error.
func TestAnyForm(t *testing.T) {
	odd := rapid.SampledFrom([]string{"", "0", "-5", "1e999", "any", "(", "(?=.*a).{8,}", "[^\\s\\S]", "a{1000}", "2030-01-01"})
	rapid.Check(t, func(t *rapid.T) {
		var widgets []ui.Widget
		for i := range rapid.IntRange(1, 4).Draw(t, "fields") {
			widgets = append(widgets, box(fmt.Sprint(rapid.SampledFrom([]string{"", "Phone", "Age", "Date", "SQL", "Code", "URL", "Notes"}).Draw(t, "label"), i), ui.Input{
				Type: rapid.SampledFrom([]string{"text", "number", "date", "week", "time", "textarea", "select", "file", "password"}).Draw(t, "type"),
				Step: odd.Draw(t, "step"), Pattern: odd.Draw(t, "pattern"), Min: rapid.SampledFrom([]string{"", "-5", "1e999"}).Draw(t, "min"),
				MinLength: rapid.IntRange(-1, 9).Draw(t, "minLength"), MaxLength: rapid.IntRange(-1, 9).Draw(t, "maxLength"),
			}))
		}
		obs := page(widgets...)
		for seed, variant := range Variants(obs, 1) {
			first, _ := NewFiller(Values{}).Fill(obs, 1, variant, seeded(seed))
			second, _ := NewFiller(Values{}).Fill(obs, 1, variant, seeded(seed))
			if !reflect.DeepEqual(first, second) {
				t.Fatalf("%s differs between fills", variant)
			}
			for _, a := range first {
				if alarming.In(phrase.Of(a.Text)) && !strings.Contains(a.Text, "invalid") {
					t.Fatalf("%s types %q", variant, a.Text)
				}
			}
		}
	})
}
