package oracle

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/ui"
)

// throttled reports whether the server asked for a pause, which is no fault.
func throttled(x *ui.Exchange) bool {
	return x.Status == http.StatusTooManyRequests || x.Status == http.StatusServiceUnavailable && x.RetryAfter > 0
}

var devPaths = []string{
	"/.vite/deps/", "/@vite/", "/__vite_ping", ".hot-update.", "webpack-hmr", "/__webpack_hmr", "/sockjs-node/",
	"/__nextjs_", "/livereload", "/browser-sync/",
}

func devServer(x *ui.Exchange) bool { return containsAny(x.URL, devPaths) }

// dropped reports whether the server took a request and gave no usable answer.
func dropped(x *ui.Exchange) bool {
	return x.Status == 0 && containsAny(x.Failure, []string{"EMPTY_RESPONSE", "TOO_MANY_REDIRECTS"})
}

// longPoll matches the names of calls that a server holds open on purpose.
var longPoll = regexp.MustCompile(`(?i)poll|comet|stream|subscri|listen|watch|wait|socket|signalr|/events?\b`)

// Browsers ask for these of their own accord.
var unasked = regexp.MustCompile(`(?i)favicon|apple-touch-icon|\.map$|\.ico$|/\.well-known/|manifest(?:\.json)?$`)

func (j *judge) responseFault(s *scene, e *ui.Event) extend.Fault {
	x := e.Exchange
	if x == nil || x.Status > 0 && x.Status < 400 && x.Response == "" || throttled(x) || devServer(x) {
		return extend.Fault{}
	}
	if file, _, _ := strings.Cut(x.URL, "?"); unasked.MatchString(file) {
		return extend.Fault{}
	}
	switch {
	case x.Status >= 500:
		return j.serverError(e)
	case x.Failure == ui.TimedOut && (x.Resource == "document" || !longPoll.MatchString(x.URL+operation(x.Request))):
		message := fmt.Sprintf("%s did not finish in %s", request(x), x.Took.Round(time.Second))
		return fault(Hang, message, e, Hang, j.typed.endpoint(x))
	case dropped(x):
		message := fmt.Sprintf("%s got no answer (%s)", request(x), x.Failure)
		return fault(HTTP, message, e, HTTP, j.typed.endpoint(x))
	case x.Status == http.StatusNotFound || x.Status == http.StatusGone:
		return j.notFound(s, e)
	case x.Status == http.StatusOK:
		return j.graphQLError(s, e)
	}
	return extend.Fault{}
}

var tag = regexp.MustCompile(`<[^>]*>`)

// serverError tells faults apart by the error in the answer if there is one, and
// otherwise by the endpoint, since one error page serves them all.
func (j *judge) serverError(e *ui.Event) extend.Fault {
	x := e.Exchange
	message := fmt.Sprintf("%s answered %d", request(x), x.Status)
	endpoint := j.typed.endpoint(x)
	body := strings.NewReplacer("<br>", "\n", "<br />", "\n", `\n`, "\n").Replace(x.Response)
	for line := range strings.Lines(html.UnescapeString(tag.ReplaceAllString(body, ""))) {
		cause := shownError(strings.TrimSpace(line))
		if cause == "" || stackLine.MatchString(cause) {
			continue
		}
		if at := phpPlace.FindStringSubmatch(cause); at != nil && !strings.Contains(cause, "Uncaught") {
			endpoint = sourceLine(at)
		}
		return fault(HTTP, message+": "+cause, e, HTTP, endpoint)
	}
	return fault(HTTP, message, e, HTTP, endpoint)
}

func (j *judge) notFound(s *scene, e *ui.Event) extend.Fault {
	x := e.Exchange
	if plain, err := url.QueryUnescape(x.URL); err == nil && j.typed.blank(plain) != plain {
		return extend.Fault{}
	}
	place := j.typed.place(x.URL)
	switch x.Resource {
	case "script", "stylesheet", "image", "font":
		if file, _, _ := strings.Cut(place, "?"); path.Ext(file) == ".php" {
			return extend.Fault{} // A script that serves files answers for data, not for the app's assets.
		}
		return fault(BrokenAsset, fmt.Sprintf("The %s %s is missing (%d)", x.Resource, brief(x.URL), x.Status), e, BrokenAsset, assetName(place))
	case "document":
		// Going back to a record that was deleted, or sending a form that names
		// none, rightly gives a 404.
		if t := s.Action.Target; s.Action.Verb == ui.Click && t != nil && t.Link != "" && !x.Writes() {
			return fault(BrokenLink, fmt.Sprintf("The link to %s leads nowhere (%d)", brief(x.URL), x.Status), e, BrokenLink, place)
		}
	}
	return extend.Fault{}
}
