package graphviz

import (
	"strings"
	"unicode"
)

// A longer line would stretch the whole picture.
const maxLine = 70

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// Fit makes a line printable and short.
func Fit(line string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, line))
	if len(runes) > maxLine {
		runes = append(runes[:maxLine], '…')
	}
	return " " + string(runes) + " "
}

// Quote returns lines as a DOT string in which nothing has a meaning.
func Quote(lines ...string) string {
	var kept []string
	for _, line := range lines {
		if line != "" {
			kept = append(kept, escaper.Replace(Fit(line)))
		}
	}
	return `"` + strings.Join(kept, `\n`) + `"`
}
