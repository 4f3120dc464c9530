package guide

import (
	"cmp"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// In another language every screen is new, and the controls that must be left alone may not be recognised.
const switchesLanguage = "it may switch the app's language; `permit: [language]` allows that"

// languages holds the names of common ones, in English and in themselves.
var languages = phrase.NewSet(`english, arabic, العربية, bulgarian, български, catalan, català, chinese, 中文, 简体中文, 繁體中文, 正體中文, czech, čeština, danish, dansk,
	dutch, nederlands, finnish, suomi, french, français, german, deutsch, greek, ελληνικά, hebrew, עברית, hindi, हिन्दी, hungarian, magyar,
	indonesian, bahasa indonesia, bahasa melayu, italian, italiano, japanese, 日本語, korean, 한국어, norwegian, norsk, persian, فارسی, polish, polski,
	portuguese, português, romanian, română, russian, русский, slovak, slovenčina, spanish, español, swedish, svenska, thai, ไทย,
	turkish, türkçe, ukrainian, українська, vietnamese, tiếng việt`)

// namesLanguage allows for a variant, as in "Português (Brasil)" or "Chinese Simplified".
func namesLanguage(label string) bool {
	const longest = 48
	if len(label) > longest {
		return false
	}
	if end := strings.IndexAny(label, "(（"); end >= 0 {
		label = label[:end]
	}
	name := string(phrase.Of(label))
	for _, script := range []string{"simplified", "traditional"} {
		name = strings.TrimPrefix(strings.TrimSuffix(name, " "+script), script+" ")
	}
	return languages.Is(phrase.Text(name))
}

// keepLanguage filters each group of like controls of which most are named after
// languages, and each drop-down of languages.
func keepLanguage(obs *ui.Observation, reasons []string) {
	type group struct {
		role, path string
		list       int
	}
	groupOf := func(w *ui.Widget) group { return group{w.Role, w.Path, w.List} }
	named := map[group]int{}
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		names := namesLanguage(w.Label) && w.Role != "checkbox" && w.Role != "textbox"
		if names {
			named[groupOf(w)]++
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
		if g := groupOf(&obs.Widgets[i]); named[g] >= 2 && named[g]*2 > sizes[g] {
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
	options, named := w.Input.Options[:min(len(w.Input.Options), sample)], 0
	for _, o := range options {
		if namesLanguage(o.Label) {
			named++
		}
	}
	return named >= 2 && named*3 >= len(options)
}
