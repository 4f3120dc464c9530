package chromium

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

// An app has some hundred script files, or some thousand under a dev server.
const maxScriptURLs = 10000

// A request is one that has not been heard to end, or a document's.
type request struct {
	id, frame, loader     string
	method, url, resource string
	sent                  string
	began                 time.Time
	status                int
	failure               string
	blocked, over         bool
	// wantsBody is set if the answer's body belongs in its event, and body fetches it.
	wantsBody bool
	body      *devtools.Call
}

func (b *browsing) request(id string) *request {
	r := b.requests[id]
	if r == nil {
		r = &request{id: id, began: time.Now()}
		b.requests[id] = r
	}
	return r
}

func resourceOf(kind network.ResourceType) string {
	switch kind {
	case network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeEventSource:
		return "api"
	case network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeStylesheet, network.ResourceTypeImage, network.ResourceTypeFont:
		return strings.ToLower(string(kind))
	}
	return "other"
}

func (t *target) onRequest(e *network.EventRequestWillBeSent) {
	if !strings.HasPrefix(e.Request.URL, "http") {
		return
	}
	b := t.browsing
	r := b.request(string(e.RequestID))
	if e.RedirectResponse != nil {
		b.answer(r, e.RedirectResponse)
		r.wantsBody = false
	}
	r.frame, r.loader, r.method, r.url, r.resource = string(e.FrameID), string(e.LoaderID), e.Request.Method, e.Request.URL, resourceOf(e.Type)
	r.began, r.status, r.sent = time.Now(), 0, ""
	for _, entry := range e.Request.PostDataEntries {
		r.sent += string(entry.Bytes)
	}
	if r.resource == "document" {
		t.frame(r.frame).incoming = r
	}
	if r.resource == "script" && len(b.scriptURLs) < maxScriptURLs {
		b.scriptURLs[r.url] = true
	}
	for name, value := range e.Request.Headers {
		if text, _ := value.(string); isCredential(name) && secret.LooksRandom(lastWord(text)) {
			b.options.Vault.HideRecent(lastWord(text))
		}
	}
}

// rawHeaders is the part of an event that holds cookies.
type rawHeaders struct {
	Headers map[string]string `json:"headers"`
}

// onRequestHeaders hides the cookies that scripts have set.
func (t *target) onRequestHeaders(e *rawHeaders) {
	for cookie := range strings.SplitSeq(e.Headers["Cookie"]+e.Headers["cookie"], "; ") {
		t.browsing.hideCookie(cookie)
	}
}

func (t *target) onResponseHeaders(e *rawHeaders) {
	for name, value := range e.Headers {
		if strings.EqualFold(name, "Set-Cookie") {
			for line := range strings.SplitSeq(value, "\n") {
				cookie, _, _ := strings.Cut(line, ";")
				t.browsing.hideCookie(cookie)
			}
		}
	}
}

func (s *site) hideCookie(pair string) {
	if _, value, _ := strings.Cut(pair, "="); secret.LooksRandom(value) {
		s.options.Vault.HideRecent(strings.Trim(value, `"`))
	}
}

func (t *target) onResponse(e *network.EventResponseReceived) {
	if r := t.browsing.requests[string(e.RequestID)]; r != nil && r.url != "" {
		t.browsing.answer(r, e.Response)
	}
}

var graphQLBody = regexp.MustCompile(`"query"\s*:\s*"\s*(?:\\n\s*)*(?:query|mutation|subscription|fragment|\{)|"persistedQuery"`)

func (b *browsing) answer(r *request, response *network.Response) {
	r.status = int(response.Status)
	failed := r.status >= http.StatusBadRequest
	if r.blocked || !failed && r.resource != "document" && r.resource != "api" {
		return
	}
	r.wantsBody = failed || r.resource == "api" && (strings.Contains(strings.ToLower(r.url), "graphql") || graphQLBody.MatchString(r.sent))
	if entry := b.logExchange(r); entry != nil {
		entry.Exchange.RetryAfter = retryAfter(header(response.Headers, "Retry-After"))
		if r.wantsBody {
			entry.Exchange.Request, entry.request = r.sent, r
		}
	}
}

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(when))
	}
	return 0
}

func (b *browsing) logExchange(r *request) *logEntry {
	if strings.HasSuffix(r.url, blankPath) {
		return nil
	}
	return b.log(ui.Event{Kind: ui.Response, Foreign: b.foreign(r.url), Exchange: &ui.Exchange{
		Method: r.method, URL: r.url, Resource: r.resource, Status: r.status, Failure: r.failure, Took: time.Since(r.began),
	}})
}

func (t *target) onLoadingFinished(e *network.EventLoadingFinished) {
	if r := t.browsing.requests[string(e.RequestID)]; r != nil {
		r.over = true
		if r.wantsBody {
			r.body = t.Send("Network.getResponseBody", args{"requestId": r.id})
		}
		delete(t.browsing.requests, r.id)
	}
}

func (t *target) onLoadingFailed(e *network.EventLoadingFailed) {
	b := t.browsing
	r := b.requests[string(e.RequestID)]
	if r == nil {
		return
	}
	failure := e.ErrorText
	switch {
	case e.Canceled || failure == "net::ERR_ABORTED":
		failure = "aborted"
	case e.BlockedReason != "":
		failure = "net::ERR_BLOCKED_BY_" + strings.ToUpper(string(e.BlockedReason))
	}
	// A request whose preflight was refused fails under its own id.
	r.blocked = r.blocked || b.step.wasBlocked(r.method, r.url)
	b.fail(r, failure)
	if f := b.frames[r.frame]; f != nil && f.incoming == r && failure == "aborted" && !f.started.After(r.began) {
		f.started = time.Time{}
		if f.requested.Before(r.began) {
			f.requested = time.Time{}
		}
	}
}

// fail ends a request that brought no answer, or only part of one.
func (b *browsing) fail(r *request, failure string) {
	delete(b.requests, r.id)
	r.over = true
	if r.blocked || r.status != 0 || r.url == "" {
		return
	}
	r.failure = failure
	if failure == "net::ERR_CACHE_MISS" { // going back met the answer to a post, which is not sent again
		return
	}
	if failure == "aborted" {
		b.step.aborted = true
		if r.resource != "api" {
			return
		}
	}
	if entry := b.logExchange(r); entry != nil && failure == ui.TimedOut {
		entry.Exchange.Request = r.sent
	}
	vital := r.resource == "document" || r.resource == "api"
	if vital && strings.HasPrefix(r.url, b.origin+"/") && serverDown.MatchString(failure) {
		b.step.down = failure
	}
}

// serverDown matches the failures that say nothing about the page that was asked for.
var serverDown = regexp.MustCompile(`ERR_(CONNECTION_REFUSED|CONNECTION_TIMED_OUT|NAME_NOT_RESOLVED|ADDRESS_UNREACHABLE|INTERNET_DISCONNECTED)`)
