package chromium

import (
	"cmp"
	"context"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	pagescript "github.com/rummage-test/rummage/internal/driver/chromium/page"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

const (
	// A step with more events of one kind than this is a loop, and they are all alike.
	maxEventsOfKind = 100
	// Two kilobytes show what went wrong. GraphQL's errors may follow its data.
	longestMessage, longestBody = 2 << 10, 16 << 10
	// The body of an error follows its headers at once.
	bodyPatience = 200 * time.Millisecond
)

// A stepLog holds what has happened since the last step ended.
type stepLog struct {
	began   time.Time
	entries []*logEntry
	counts  map[ui.EventKind]int
	// acted is set if the step's action was on a control.
	acted bool
	// dismiss and reply answer dialogs.
	dismiss bool
	reply   string
	// blocked, aborted and navigated explain failed requests, and starved any error at all.
	blocked, aborted, navigated, starved bool
	// gaveUp is set if a document never came, and down says why the server is gone.
	gaveUp     bool
	down       string
	challenged string
}

// A logEntry is an event that still has to be completed and redacted.
type logEntry struct {
	ui.Event
	request   *request
	exception exception
}

// An exception's number counts within its target: a page and its worker each start at 1.
type exception struct {
	target *target
	number int64
}

// log records an event, and returns nil if there are too many like it.
func (b *browsing) log(event ui.Event) *logEntry {
	s := &b.step
	if s.counts == nil {
		s.counts = map[ui.EventKind]int{}
	}
	kind := event.Kind
	if x := event.Exchange; kind == ui.Response && (x.Status >= 500 || x.Writes()) {
		kind += " that matters" // so that a flood of reads cannot hide it
	}
	if s.counts[kind]++; s.counts[kind] > maxEventsOfKind {
		return nil
	}
	if event.Location == "" && len(b.windows) > 0 {
		event.Location = b.windows[len(b.windows)-1].main.url
	}
	if event.Exchange != nil && (event.Location == "" || event.Location == "about:blank" || strings.HasSuffix(event.Location, blankPath)) {
		event.Location = event.Exchange.URL
	}
	entry := &logEntry{Event: event}
	s.entries = append(s.entries, entry)
	return entry
}

func (s *stepLog) wasBlocked(method, address string) bool {
	return s.blocked && slices.ContainsFunc(s.entries, func(e *logEntry) bool {
		return e.Kind == ui.Blocked && e.Exchange.URL == address && e.Exchange.Method == method
	})
}

func (t *target) onDialog(e *page.EventJavascriptDialogOpening) {
	b := t.browsing
	answer := args{"accept": true}
	switch e.Type {
	case page.DialogTypeAlert:
		b.log(ui.Event{Kind: ui.Alert, Message: e.Message})
	case page.DialogTypeConfirm, page.DialogTypePrompt:
		b.log(ui.Event{Kind: ui.Question, Message: e.Message})
		answer = args{"accept": !b.step.dismiss, "promptText": cmp.Or(b.step.reply, e.DefaultPrompt)}
	}
	t.Send("Page.handleJavaScriptDialog", answer)
}

// A download is told of by the browser itself, which names only its frame.
type download struct {
	Frame string `json:"frameId"`
	Name  string `json:"suggestedFilename"`
}

func (b *browsing) onDownload(e download) {
	if f := b.frames[e.Frame]; f != nil {
		b.log(ui.Event{Kind: ui.Download, Message: e.Name})
		f.endNavigation()
	}
}

func (t *target) onException(e *runtime.EventExceptionThrown) {
	x := e.ExceptionDetails
	event := ui.Event{Kind: ui.Exception, Message: strings.TrimPrefix(x.Text, "Uncaught ")}
	if strings.Contains(x.Text, "(in promise)") {
		event.Kind, event.Message = ui.Rejection, strings.TrimSpace(strings.TrimPrefix(x.Text, "Uncaught (in promise)"))
	}
	if x.Exception != nil {
		event.Message, event.Stack = describe(x.Exception)
	} else if message, stack := splitStack(event.Message); len(stack) > 0 {
		event.Message, event.Stack = message, stack
	}
	if len(event.Stack) == 0 {
		event.Stack = callFrames(x.StackTrace)
	}
	if len(event.Stack) == 0 && x.URL != "" && !isOurs(x.URL) {
		event.Stack = []ui.Frame{{File: x.URL, Line: int(x.LineNumber) + 1, Column: int(x.ColumnNumber) + 1}}
	}
	// A worker's exception is told again by its page, with less detail.
	again := x.Exception == nil && slices.ContainsFunc(t.browsing.step.entries, func(e *logEntry) bool { return e.Message == event.Message })
	if !again {
		if entry := t.logFault(event, int64(x.ExecutionContextID)); entry != nil {
			entry.exception = exception{t, x.ExceptionID}
		}
	}
}

// onExceptionRevoked withdraws a rejection that the app has handled after all.
func (t *target) onExceptionRevoked(e *runtime.EventExceptionRevoked) {
	s := &t.browsing.step
	s.entries = slices.DeleteFunc(s.entries, func(entry *logEntry) bool { return entry.exception == exception{t, e.ExceptionID} })
}

var formatVerb = regexp.MustCompile(`%[sdifoOc]`)

func (t *target) onConsole(e *runtime.EventConsoleAPICalled) {
	if e.Type != "error" && e.Type != "assert" {
		return
	}
	event := ui.Event{Kind: ui.ConsoleError}
	var parts []string
	for _, arg := range e.Args {
		text, stack := describe(arg)
		parts = append(parts, text)
		if len(event.Stack) == 0 {
			event.Stack = stack
		}
	}
	if len(parts) > 0 {
		format, rest := parts[0], parts[1:]
		format = formatVerb.ReplaceAllStringFunc(format, func(verb string) (text string) {
			if len(rest) == 0 {
				return verb
			}
			if text, rest = rest[0], rest[1:]; verb == "%c" {
				return ""
			}
			return text
		})
		event.Message = strings.Join(append([]string{format}, rest...), " ")
	}
	if len(event.Stack) == 0 {
		event.Stack = callFrames(e.StackTrace)
	}
	t.logFault(event, int64(e.ExecutionContextID))
}

var missingCode = regexp.MustCompile(`^ReferenceError: .* is not defined|^TypeError: .* is not a (function|constructor)`)

// logFault records an error of a script, unless Rummage's blocking explains it.
func (t *target) logFault(event ui.Event, scriptContext int64) *logEntry {
	b := t.browsing
	for _, f := range b.frames {
		if f.target == t && f.scriptContext == scriptContext {
			event.Location, event.Foreign = f.url, b.foreign(f.url)
			if f.starved && missingCode.MatchString(event.Message) {
				return nil
			}
		}
	}
	if b.step.starved || strings.Contains(event.Message, pagescript.URL) {
		return nil
	}
	// A library from another host that the app has called is the app's business.
	if len(event.Stack) > 0 && !slices.ContainsFunc(event.Stack, func(f ui.Frame) bool { return !b.foreign(f.File) }) {
		event.Foreign = true
	}
	return b.log(event)
}

// describe returns the text of a value, and its stack if it is an error.
func describe(value *runtime.RemoteObject) (string, []ui.Frame) {
	var text string
	switch {
	case value.Subtype == "error":
		return splitStack(value.Description)
	case value.Type == "string" && devtools.Decode(value.Value, &text) == nil:
		return text, nil
	case value.Preview != nil && value.Subtype == "":
		var members []string
		for _, p := range value.Preview.Properties {
			members = append(members, p.Name+": "+memberText(p))
		}
		return strings.TrimPrefix(value.Description+" {", "Object ") + strings.Join(members, ", ") + "}", nil
	}
	return cmp.Or(value.Description, string(value.Value), string(value.Type)), nil
}

var cutWord = regexp.MustCompile(`\S*…\S*`)

// memberText leaves out what redacting the whole message would miss.
func memberText(p *runtime.PropertyPreview) string {
	// V8 cuts a longer string in the middle, and the parts of a secret are not recognised.
	const longest = 100
	switch {
	case p.Type == "string" && p.Value != "" && secret.NamesToken(p.Name):
		return secret.Mask
	case len(p.Value) >= longest:
		return cutWord.ReplaceAllString(p.Value, "…")
	}
	return p.Value
}

var failedRequest = regexp.MustCompile(`(?i)failed to (fetch|load)|network ?error|load(ing)? (css )?(chunk \S+ )?failed|could not load|websocket|xhr (poll|post) error|unknown error|isTrusted: true|status: 0\b`)

// takeEvents ends the step's log, and returns its events as they may be stored.
func (b *browsing) takeEvents(ctx context.Context) ([]ui.Event, stepLog) {
	_ = b.waitUntil(ctx, bodyPatience, func() bool { // a body that is late is left out
		return !slices.ContainsFunc(b.step.entries, func(e *logEntry) bool { return e.request != nil && e.request.wantsBody && !e.request.over })
	})
	var step stepLog
	bodies := map[*logEntry]*devtools.Call{}
	b.locked(func() {
		b.giveUpRequests()
		step, b.step = b.step, stepLog{began: time.Now()}
		for _, entry := range step.entries {
			if entry.request != nil {
				bodies[entry] = entry.request.body
			}
		}
	})
	var events []ui.Event
	for _, entry := range step.entries {
		event := entry.Event
		script := event.Kind == ui.Exception || event.Kind == ui.Rejection || event.Kind == ui.ConsoleError
		if script && (step.blocked || step.aborted || step.navigated || step.down != "") && failedRequest.MatchString(event.Message) && !step.reallyFailed() {
			continue
		}
		event.Message, event.Location = phrase.Cut(b.clean(event.Message), longestMessage), b.location(event.Location)
		event.Stack = b.resolveStack(ctx, event.Message, event.Stack)
		if x := event.Exchange; x != nil {
			x.URL = b.location(x.URL)
			x.Request, x.Response = phrase.Cut(b.clean(x.Request), longestMessage), phrase.Cut(b.clean(readBody(ctx, bodies[entry])), longestBody)
		}
		events = append(events, event)
	}
	return events, step
}

// reallyFailed reports whether a request of the app's own failed through no doing of Rummage's.
func (s *stepLog) reallyFailed() bool {
	return s.down == "" && slices.ContainsFunc(s.entries, func(e *logEntry) bool {
		return e.Kind == ui.Response && !e.Foreign && (e.Exchange.Status >= 400 || e.Exchange.Failure != "" && e.Exchange.Failure != "aborted")
	})
}

func readBody(ctx context.Context, call *devtools.Call) string {
	if call == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	var body responseBody
	if call.Wait(ctx, &body) != nil || !body.Encoded {
		return body.Text
	}
	data, _ := base64.StdEncoding.DecodeString(body.Text) // the browser wrote it
	return strings.ToValidUTF8(string(data), "")
}
