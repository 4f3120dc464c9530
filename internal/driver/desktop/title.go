package desktop

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	titleSeparator = regexp.MustCompile(` [-–—] `)
	notLetters     = regexp.MustCompile(`\PL`)
)

// withoutDocument returns the part of a window's title that names the app. The rest
// names a document, which is data. That part is the last, unless the first is the
// name of the command's program or jar.
func withoutDocument(title string, command []string) string {
	parts := titleSeparator.Split(title, -1)
	bare := func(name string) string { return notLetters.ReplaceAllString(strings.ToLower(name), "") }
	program := command[0]
	if at := slices.Index(command, "-jar"); at >= 0 && at+1 < len(command) {
		program = strings.TrimSuffix(command[at+1], ".jar")
	}
	if bare(parts[0]) == bare(filepath.Base(program)) {
		return parts[0]
	}
	return parts[len(parts)-1]
}

// locationOf drops the mark of unsaved changes, and keeps a title from passing for a web address.
func locationOf(title string) string {
	title = strings.TrimLeft(strings.ReplaceAll(title, "://", ": "), "*•/ ")
	return cmp.Or(strings.TrimRight(title, "*• "), "untitled window")
}
