package report

import (
	"regexp"
	"strings"
)

// A message is cut where a reader would stop anyway.
const maxMarkdownLine = 500

var backticks = regexp.MustCompile("`+")

// fence returns more backticks than text has in a row, and at least least.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// MarkdownCode returns text from an app as a code span, in which no markup, link
// or mention has a meaning.
func MarkdownCode(text string) string {
	if text = Line(text, maxMarkdownLine); text == "" || strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return fence(text, 1) + text + fence(text, 1)
}

// MarkdownBlock is MarkdownCode for several lines.
func MarkdownBlock(text string) string {
	return fence(text, 3) + "\n" + Text(text) + "\n" + fence(text, 3) + "\n"
}
