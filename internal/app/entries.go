package app

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

var (
	// continuation matches the unindented lines of stack traces from Java, PHP,
	// Python, Go, Node and .NET.
	continuation = regexp.MustCompile(`^(\[[^\]]*\] )?(Caused by|Stack trace:|PHP Stack trace:|PHP +\d+\. |#\d+ |Traceback \(most recent|During handling of|The above exception|goroutine \d+ \[|created by |\[signal |--- End of|[\]}]$)`)
	// thrownClass starts the line that follows a logger's own message in Java.
	thrownClass = regexp.MustCompile(`^([a-z]\w*\.){2,}\w*(Exception|Error)\b`)
	goFrame     = regexp.MustCompile(`^\t.*\.(go|s):\d+`)
	pythonFrame = regexp.MustCompile(`^  File ".*", line \d+`)
	// alarming words start entries that may be written in several pieces.
	alarming = regexp.MustCompile(`(?i)error|exception|traceback|panic|fatal`)
)

// clean removes colours and carriage returns.
func clean(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(ansi.Strip(text), "\r", ""), "\uFFFD")
}

// splitEntries cuts output into entries, each a line with the stack trace that follows it.
func splitEntries(text string) []string {
	lines := strings.Split(text, "\n")
	var entries []string
	start, inTraceback := 0, false
	for i := 1; i <= len(lines); i++ {
		if i < len(lines) {
			line := lines[i]
			if line == "" || line[0] == ' ' || line[0] == '\t' {
				inTraceback = inTraceback || pythonFrame.MatchString(line)
				continue
			}
			// Python names the exception after its frames, and Go each function before its file.
			continues := inTraceback || continuation.MatchString(line) ||
				thrownClass.MatchString(line) && i == start+1 && alarming.MatchString(lines[start]) ||
				i+1 < len(lines) && goFrame.MatchString(lines[i+1])
			inTraceback = false
			if continues {
				continue
			}
		}
		if entry := strings.TrimSpace(strings.Join(lines[start:i], "\n")); entry != "" {
			entries = append(entries, entry)
		}
		start = i
	}
	return entries
}
