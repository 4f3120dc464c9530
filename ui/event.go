package ui

import (
	"strings"
	"time"
)

// An EventKind says what an Event reports.
type EventKind string

// The kinds of event.
const (
	Exception EventKind = "exception"
	Rejection EventKind = "rejection"
	// ConsoleError is an error that the app logged in the client.
	ConsoleError EventKind = "console"
	// Response is a finished request. Every document and API call is reported,
	// and an asset only if it failed.
	Response EventKind = "response"
	// Blocked is a request that Rummage refused. Message says by which rule.
	Blocked EventKind = "blocked"
	// Alert is a message box, and Question a confirm or prompt. Both were answered.
	Alert    EventKind = "alert"
	Question EventKind = "question"
	Download EventKind = "download"
	// Crash and Freeze end the app's page or process. The next action must be Restart.
	// A Freeze has an Exchange if it was the server that never sent the next page.
	Crash  EventKind = "crash"
	Freeze EventKind = "freeze"
	// Quit is the app closing in good order. The next action must be Restart.
	Quit EventKind = "quit"
	// Log is an entry in the app's own output. Location names the source.
	Log EventKind = "log"
	// Markup reports that typed text holding MarkupProbe became a live element.
	// Message is the path of the element's parent, as in Locator.Path.
	Markup EventKind = "markup"
	// Relogin reports that the session was lost and restored, so the outcome shows
	// the app's start and not where the action leads.
	Relogin EventKind = "relogin"
)

// MarkupProbe is inert markup for wrong input. A driver reports a Markup event
// when an element of this name appears.
const MarkupProbe = "<rummage-probe>probe</rummage-probe>"

// An Event is something that happened during a step, apart from what is shown.
type Event struct {
	Kind    EventKind `json:"kind"`
	Message string    `json:"message,omitempty"`
	// Location is where it happened, in the form of Observation.Location.
	Location string    `json:"location,omitempty"`
	Stack    []Frame   `json:"stack,omitempty"`
	Exchange *Exchange `json:"exchange,omitempty"`
	// Foreign marks what came from a host that is not the app's own.
	Foreign bool `json:"foreign,omitempty"`
	// Shared marks a Log that was written while another driver acted too, and may be its doing.
	Shared bool `json:"shared,omitempty"`
}

// A Frame is one call of a stack, innermost first. Line and Column count from 1.
type Frame struct {
	Function string `json:"function,omitempty"`
	// File is in the form of Observation.Location, or is the original source's
	// path where a source map gave one.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Code is the script's text from this position on, cut at the end of the line
	// and at 120 bytes. It tells apart functions that have no lasting name. For a
	// script in a page that does not parse, it is the text around the position.
	Code string `json:"code,omitempty"`
	// Library marks code that is not the app's own.
	Library bool `json:"library,omitempty"`
}

// Unparsed reports whether an error with this message and stack is that of a script that does not parse.
func Unparsed(message string, stack []Frame) bool {
	return len(stack) == 1 && stack[0].Function == "" && strings.Contains(message, "SyntaxError") && !strings.Contains(message, "JSON")
}

// An Exchange is a request and its answer, redacted.
type Exchange struct {
	Method string `json:"method"`
	// URL is in the form of Observation.Location.
	URL string `json:"url"`
	// Resource is "document", "api", "script", "stylesheet", "image", "font",
	// "websocket" or "other".
	Resource string `json:"resource"`
	// Status is 0 where no answer came, and Failure then says why: "aborted" if
	// the client gave the request up, and TimedOut if the driver did.
	Status  int    `json:"status,omitempty"`
	Failure string `json:"failure,omitempty"`
	// Request and Response are the starts of the bodies. They are kept for a
	// status of 400 or more and for GraphQL calls.
	Request    string        `json:"request,omitempty"`
	Response   string        `json:"response,omitempty"`
	Took       time.Duration `json:"took,omitempty"`
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}

// TimedOut is the Failure of a request that the server did not answer in time.
const TimedOut = "timed out"

// Writes reports whether the request may change data.
func (e *Exchange) Writes() bool {
	return e.Method != "GET" && e.Method != "HEAD" && e.Method != "OPTIONS"
}
