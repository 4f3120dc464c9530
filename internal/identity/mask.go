// Package identity decides which observations are the same screen and which
// actions are the same action. Everything in it is a pure function, so that all
// workers on all machines agree.
package identity

import (
	"strings"
	"unicode"
)

// maxLabelWords keeps a card that is one big button from being named by its prose.
const maxLabelWords = 6

var calendarWords = set(`january february march april may june july august september october november december
	jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday
	mon tue tues wed thu thur thurs fri sat sun`)

// countedWords follow a number, and change with it.
var countedWords = set(`am pm st nd rd th ago second seconds minute minutes min hour hours day days week weeks
	month months year years item items`)

// stateWords are style classes that come and go with use.
var stateWords = set(`active selected current focus focused hover hovered open opened closed show shown hidden
	visible disabled enabled checked expanded collapsed odd even first last dirty pristine touched untouched
	valid invalid error loading completed done editing empty highlighted today`)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func partsWords(r rune) bool { return !isWordRune(r) }

func words(text string) []string { return strings.FieldsFunc(text, partsWords) }

func hasWord(text string, among map[string]bool) bool {
	for word := range strings.FieldsFuncSeq(text, partsWords) {
		if among[strings.ToLower(word)] {
			return true
		}
	}
	return false
}

// Mask returns what is stable about a label: its first words in lower case, with
// "#" for each run of numbers and dates, and "*" from the first made-up word on.
// A label with no word in it, such as "×", is kept.
func Mask(text string) string {
	kept := make([]string, 0, maxLabelWords+1)
	for word := range strings.FieldsFuncSeq(text, partsWords) {
		lower := strings.ToLower(word)
		afterNumber := len(kept) > 0 && kept[len(kept)-1] == "#"
		switch {
		case len(kept) == maxLabelWords:
			return strings.Join(kept, " ")
		case isNumber(lower) || calendarWords[lower] || afterNumber && countedWords[lower]:
			if !afterNumber {
				kept = append(kept, "#")
			}
		case madeUp(word):
			return strings.Join(append(kept, "*"), " ")
		default:
			kept = append(kept, lower)
		}
	}
	if len(kept) == 0 {
		return strings.TrimSpace(text)
	}
	return strings.Join(kept, " ")
}

// IsWord reports whether a word is part of the app's language, and no number, date or token.
func IsWord(word string) bool {
	return !hasDigit(word) && !madeUp(word) && !calendarWords[strings.ToLower(word)]
}

// isNumber accepts digits with a short unit after them, as in "3rd" or "20kb".
func isNumber(word string) bool {
	unit := strings.TrimLeftFunc(word, unicode.IsDigit)
	return len(unit) < len(word) && len(unit) <= 2
}

// madeUp reports whether a program produced the word. "step2", "h1" and "utf16"
// are names; "maple482", "a3f9c" and "xKqZpw" are not.
func madeUp(word string) bool {
	var length, digits, digitRuns, caseChanges, consonants, mostConsonants int
	previous := ' '
	for _, r := range word {
		length++
		if unicode.IsDigit(r) {
			digits++
			if !unicode.IsDigit(previous) {
				digitRuns++
			}
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			caseChanges++
		}
		if r < unicode.MaxASCII && unicode.IsLetter(r) && !strings.ContainsRune("aeiouyAEIOUY", r) {
			consonants++
			mostConsonants = max(mostConsonants, consonants)
		} else {
			consonants = 0
		}
		previous = r
	}
	return digits >= 3 || digitRuns >= 2 || length > 32 || mostConsonants >= 6 || caseChanges >= 2 && caseChanges*4 > length
}

// maskName masks an identifier such as a field name or a test id. Unlike a label,
// it goes on after a made-up word: "row-8f3a21-delete" is "row # delete".
func maskName(name string) string {
	var kept []string
	for _, word := range words(name) {
		if isNumber(word) || madeUp(word) || len(word) >= 4 && isHex(word) {
			word = "#"
		}
		if word != "#" || len(kept) == 0 || kept[len(kept)-1] != "#" {
			kept = append(kept, strings.ToLower(word))
		}
	}
	return strings.Join(kept, " ")
}

func isHex(word string) bool {
	return strings.Trim(word, "0123456789abcdefABCDEF") == "" && hasDigit(word)
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// stableID returns an id, or nothing if it looks generated.
func stableID(id string) string {
	if name := maskName(id); !hasDigit(id) && !strings.ContainsAny(id, ":«") && !strings.HasPrefix(id, "_r_") && !strings.Contains(name, "#") {
		return name
	}
	return ""
}

// maxClasses is enough for "btn btn-danger icon-trash", and cuts utility classes short.
const maxClasses = 4

// stableClasses drops the style classes that are generated or show a passing state.
func stableClasses(classes string) string {
	var kept []string
	for class := range strings.FieldsSeq(classes) {
		parts := words(class)
		if len(parts) == 0 || stableID(class) == "" || stateWords[strings.ToLower(parts[len(parts)-1])] {
			continue
		}
		if styled := parts[0] == "css" || parts[0] == "sc" || parts[0] == "svelte"; !styled && len(kept) < maxClasses {
			kept = append(kept, class)
		}
	}
	return strings.Join(kept, ".")
}

// splitScope returns a scope's kind, and the kind with its stable name.
func splitScope(scope string) (kind, named string) {
	kind, name, _ := strings.Cut(scope, ":")
	if name = Mask(name); name == "" || strings.ContainsAny(name, "#*") || hasDigit(name) {
		return kind, kind
	}
	return kind, kind + ":" + name
}
