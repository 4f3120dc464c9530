package oracle

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/ui"
)

var (
	// logPrefix matches colours and the times and process ids in front of an entry.
	logPrefix = regexp.MustCompile(`^(?:\[[^\]]*\d[^\]]*\]\s*|(?:\d+ )?(?:[A-Z][a-z]{2} +)*[\d/ T-]*\d\d:\d\d:\d\d[\d:.,Z+-]*\s*|time=\S+\s*)+`)
	colour    = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	accessLog = regexp.MustCompile(`\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) /`)
	logLevel  = regexp.MustCompile(`^(?:\S+ ){0,3}?\W?(?:ERROR|FATAL|CRITICAL|SEVERE|PANIC)\b|^(?:\S+ ){0,2}?\[(?:\w+:)?(?:error|crit|emerg|fatal|[EF]|ERR|FTL)\]|^(?:ERR|FTL|[EF]\d{4}) |\blevel=(?i:error|fatal)|` +
		`^(?:error|fatal|panic|fail): |http: panic serving|^PHP (?:Fatal error|Parse error|Warning|Notice)|^Exception in thread|-CRITICAL \*\*|^Traceback \(most|^Unhandled `)
	quietLevel = regexp.MustCompile(`^(?:\S+ ){0,2}?\W?(?:INFO|DEBUG|TRACE|WARN|WARNING|info|debug|warn|INF|WRN|DBG)\b|^(?:\S+ ){0,2}?\[[IWDT]\]|\blevel=(?i:info|debug|warn)`)
	// hangUp matches what a server logs when its client goes away mid-request.
	hangUp   = regexp.MustCompile(`(?i)broken ?pipe|EPIPE|ECONNRESET|connection ?reset|context canceled|client (?:closed|disconnected|abort)|request aborted|favicon`)
	phpPlace = regexp.MustCompile(` in (\S+\.php)(?: on line |:)(\d+)`)
	// serverFrame finds the innermost call in a stack of Node.js or Java.
	serverFrame = regexp.MustCompile(`\n\s+at (?:async )?([\w$.<>]+) ?\(`)
	nodeFrame   = regexp.MustCompile(`\n\s+at \S.*:\d+`)
	pythonFrame = regexp.MustCompile(`File "[^"]+", line \d+, in (\S+)`)
)

func (j *judge) logFault(e *ui.Event) extend.Fault {
	entry := colour.ReplaceAllString(e.Message, "")
	line := logPrefix.ReplaceAllString(firstLine(entry), "")
	if strings.HasPrefix(line, "{") {
		line = structuredError(line)
	} else if !serious(line, entry) {
		return extend.Fault{}
	}
	caller := ""
	if frames := pythonFrame.FindAllStringSubmatch(entry, -1); frames != nil {
		entry = strings.TrimSpace(entry)
		line, caller = strings.TrimSpace(entry[strings.LastIndex(entry, "\n")+1:]), frames[len(frames)-1][1]
	} else if m := serverFrame.FindStringSubmatch(entry); m != nil {
		caller = m[1]
	}
	if line == "" || hangUp.MatchString(line) || j.set.echoed(line, line) {
		return extend.Fault{}
	}
	if at := phpPlace.FindStringSubmatch(line); at != nil && !strings.Contains(line, "Uncaught") {
		// One bad value makes a line of PHP warn in several ways.
		return fault(Log, shortPaths(line), e, Log, sourceLine(at))
	}
	return fault(Log, shortPaths(line), e, Log, j.typed.mask(shortPaths(line)), caller)
}

// serious reports whether an entry with this first line reports an error.
func serious(line, entry string) bool {
	switch {
	case logLevel.MatchString(line) || strings.HasPrefix(line, "Error") && nodeError(line, entry):
		return true
	case accessLog.MatchString(line) || quietLevel.MatchString(line):
		return false
	}
	return shownError(line) != "" || nodeError(line, entry)
}

// nodeError reports whether an entry is an error of Node.js with its stack.
func nodeError(line, entry string) bool {
	return strings.Contains(line, "Error") && nodeFrame.MatchString(entry) && !clientError.MatchString(line)
}

// clientError matches the errors by which Node.js servers answer with a 4xx.
var clientError = regexp.MustCompile(`(?i)NotFound|BadRequest|Unauthori[sz]ed|Forbidden|Validation|PayloadTooLarge|ENOENT`)

func sourceLine(at []string) string { return path.Base(at[1]) + ":" + at[2] }

var sourcePath = regexp.MustCompile(`(?:/[\w.@+-]+)+/([\w.-]+\.(?:php|py|rb|go|js|ts|java)\b)`)

// shortPaths drops the folders of source files, which differ between copies of an app.
func shortPaths(text string) string { return sourcePath.ReplaceAllString(text, "$1") }

// structuredError returns the message of a JSON log entry at an error's level.
func structuredError(line string) string {
	var entry struct {
		Level, Severity, Err, Error any
		Msg, Message                string
	}
	if json.Unmarshal([]byte(line), &entry) != nil {
		return ""
	}
	severe := false
	for _, level := range []any{entry.Level, entry.Severity} {
		switch level := level.(type) {
		case float64:
			severe = severe || level >= 50 && level <= 60 || level >= 400 // The scales of pino and Monolog.
		case string:
			severe = severe || containsAny(strings.ToLower(level), []string{"error", "fatal", "panic", "critical"})
		}
	}
	if !severe {
		return ""
	}
	text := entry.Msg + entry.Message
	for _, cause := range []any{entry.Err, entry.Error} {
		if object, ok := cause.(map[string]any); ok {
			cause = object["message"]
		}
		if cause, ok := cause.(string); ok {
			text += ": " + cause
		}
	}
	return strings.TrimPrefix(text, ": ")
}
