package input

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// markupShapes are the light markup that editors interpret: Markdown, the wiki
// dialects and BBCode. None embeds anything, so none makes a browser fetch.
var markupShapes = []string{
	"%s", "# %s", "====== %s ======", "== %s ==", "=== %s ===", "----",
	"- %[1]s\n- [ ] %[1]s", "  * %[1]s\n    * %[1]s\n  - %[1]s", "1. %[1]s\n2. %[1]s", "> %[1]s\n>> %[1]s",
	"**%[1]s** _%[1]s_ //%[1]s// __%[1]s__ ~~%[1]s~~ ''%[1]s''", "[b]%[1]s[/b] <del>%[1]s</del> <sub>2</sub>",
	"`%s`", "    %s", "```js\n%s = 1\n```", "<code c>%s = 1;</code>",
	"[[%s]]", "[[%[1]s|%[1]s]]", "https://example.com/%s", "[%[1]s](https://example.com/%[1]s)", "<%s@example.com>",
	"| %[1]s | 12 |\n|---|---|\n| %[1]s | 3 |", "^ %[1]s ^ 2 ^\n| %[1]s ||", "%s, 3, 4.50",
	"#%[1]s @%[1]s", "%s((note))", `"%s" -- café & 50%%... :-)`,
}

// paragraphs mixes a plain line with markup: a little, or one time in two most of what there is.
func paragraphs(rng *rand.Rand) string {
	count := 1 + rng.IntN(3)
	if rng.IntN(2) == 0 {
		count = len(markupShapes) * 3 / 4
	}
	parts := []string{sentence(rng)}
	for _, i := range rng.Perm(len(markupShapes))[:count] {
		shape := markupShapes[i]
		if strings.Contains(shape, "%") {
			shape = fmt.Sprintf(shape, word(rng))
		}
		parts = append(parts, shape)
	}
	return strings.Join(parts, "\n\n")
}

// operatorShapes are the forms of a query that search engines know, the most involved first.
var operatorShapes = []string{"(%[1]s OR %[2]s)", "%[1]s -%[2]s", `"%[1]s %[2]s"`, "%[1]s* %[2]s", "%[1]s @%[2]s", "%[1]s %[2]s"}

// withOperators puts a search term in the nth of these forms. A run makes few searches, and would miss some by chance.
func withOperators(term string, n int, rng *rand.Rand) string {
	return fmt.Sprintf(operatorShapes[n%len(operatorShapes)], term, pick(rng, nouns))
}
