// Package jsbundle joins ES modules into one script, with no build step.
package jsbundle

import (
	"io/fs"
	"regexp"
	"strings"
)

var (
	moduleSyntax = regexp.MustCompile(`(?m)^import [^;]*;|^export `)
	comments     = regexp.MustCompile(`(?m)^\s*(?://.*|/\*\*(?:[^*]|\*[^/])*\*/)$`)
)

// Join returns the named modules of an embedded folder in one scope, so a
// top-level name must be unique across them. It panics if one is missing.
func Join(files fs.FS, names []string) string {
	var script strings.Builder
	for _, name := range names {
		source, err := fs.ReadFile(files, name+".js")
		if err != nil {
			panic(err)
		}
		script.Write(comments.ReplaceAll(moduleSyntax.ReplaceAll(source, nil), nil))
	}
	return script.String()
}
