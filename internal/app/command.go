package app

import (
	"strings"

	"github.com/rummage-test/rummage/internal/finding"
)

// desktopScheme starts the target of an app that is a command, not an address.
const desktopScheme = "desktop:"

// DesktopTarget returns the target that stands for a command. It is for people
// to read, and is never run.
func DesktopTarget(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = finding.ShellWord(word)
	}
	return desktopScheme + " " + strings.Join(words, " ")
}

// IsDesktop reports whether a target stands for a command.
func IsDesktop(target string) bool { return strings.HasPrefix(target, desktopScheme+" ") }

// CommandOf returns the command in a desktop app's target, as a shell would take it.
func CommandOf(target string) string { return strings.TrimPrefix(target, desktopScheme+" ") }
