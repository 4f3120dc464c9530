package guide

import (
	"cmp"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// In another language every screen is new, and the controls that must be left alone may not be recognised.
const switchesLanguage = "it may switch the app's language; `permit: [language]` allows that"

// The names of common languages. Most English ones also name a people and its food.
var (
	ownNames = phrase.NewSet(`english, العربية, български, català, 中文, 简体中文, 繁體中文, 正體中文, čeština, dansk, nederlands, suomi, français, deutsch,
	ελληνικά, עברית, हिन्दी, magyar, bahasa indonesia, bahasa melayu, italiano, 日本語, 한국어, norsk, فارسی, polski, português, română, русский,
	slovenčina, español, svenska, ไทย, türkçe, українська, tiếng việt`)
	englishNames = phrase.NewSet(`arabic, bulgarian, catalan, chinese, czech, danish, dutch, finnish, french, german, greek, hebrew, hindi, hungarian,
	indonesian, italian, japanese, korean, norwegian, persian, polish, portuguese, romanian, russian, slovak, spanish, swedish, thai, turkish,
	ukrainian, vietnamese`)
)

// A tally counts the labels that name a language, and those of them that are the language's own word.
type tally struct{ named, own int }

// add allows for a variant, as in "Português (Brasil)" or "Chinese Simplified".
func (t tally) add(label string) tally {
	const longest = 48
	if len(label) > longest {
		return t
	}
	if end := strings.IndexAny(label, "(（"); end >= 0 {
		label = label[:end]
	}
	name := string(phrase.Of(label))
	for _, script := range []string{"simplified", "traditional"} {
		name = strings.TrimPrefix(strings.TrimSuffix(name, " "+script), script+" ")
	}
	if ownNames.Is(phrase.Text(name)) {
		return tally{t.named + 1, t.own + 1}
	} else if englishNames.Is(phrase.Text(name)) {
		t.named++
	}
	return t
}

// languagesAmong tells a choice of languages from one of cuisines, given how many labels it has.
func (t tally) languagesAmong(labels int) bool {
	return t.named >= 2 && (t.own > 0 || t.named == labels)
}

// keepLanguage filters each group of like controls of which most are named after
// languages, and each drop-down of languages.
func keepLanguage(obs *ui.Observation, reasons []string) {
	type group struct {
		role, path string
		list       int
	}
	groupOf := func(w *ui.Widget) group { return group{w.Role, w.Path, w.List} }
	named := map[group]tally{}
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		names := tally{}.add(w.Label).named > 0 && w.Role != "checkbox" && w.Role != "textbox"
		if names {
			named[groupOf(w)] = named[groupOf(w)].add(w.Label)
		}
		// A drop-down bears the name of its choice.
		if listsLanguages(w) || names && (w.Role == "menu" || w.Role == "combobox") {
			reasons[i] = cmp.Or(reasons[i], switchesLanguage)
		}
	}
	if len(named) == 0 {
		return
	}
	sizes := map[group]int{}
	for i := range obs.Widgets {
		sizes[groupOf(&obs.Widgets[i])]++
	}
	for i := range obs.Widgets {
		if g := groupOf(&obs.Widgets[i]); named[g].languagesAmong(sizes[g]) && named[g].named*2 > sizes[g] {
			reasons[i] = cmp.Or(reasons[i], switchesLanguage)
		}
	}
}

// listsLanguages recognises a select that is set to one of several languages. One
// that is not set yet asks for data, and its form may need it.
func listsLanguages(w *ui.Widget) bool {
	if w.Input == nil || w.Value == "" {
		return false
	}
	// Enough of a long list to tell, though it starts with rare languages.
	const sample = 30
	options := w.Input.Options
	var t tally
	for i, o := range options {
		if i == sample && t.named*3 < sample {
			return false
		}
		t = t.add(o.Label)
	}
	return t.languagesAmong(len(options)) && t.named*3 >= min(len(options), sample)
}
