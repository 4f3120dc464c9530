package oracle

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/phrase"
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
		message := fmt.Sprintf("%s %s did not finish in %s", x.Method, phrase.Cut(x.URL, maxMessage/2), x.Took.Round(time.Second))
		return fault(Hang, message, e, Hang, j.typed.endpoint(x))
	case dropped(x):
		message := fmt.Sprintf("%s %s got no answer (%s)", x.Method, x.URL, x.Failure)
		return fault(HTTP, message, e, HTTP, x.Method+" "+j.typed.place(x.URL))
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
	message := fmt.Sprintf("%s %s answered %d", x.Method, phrase.Cut(x.URL, maxMessage/2), x.Status)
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

// endpoint names the code that a request runs.
func (t *typedTexts) endpoint(x *ui.Exchange) string {
	return x.Method + " " + t.place(x.URL) + operation(x.Request)
}

var operationName = regexp.MustCompile(`"operationName"\s*:\s*"(\w+)"|"query"\s*:\s*"[^{"]*\{(?:\s|\\n)*(\w+)|"jsonrpc".*"method"\s*:\s*"([\w./]+)"|(?:^|&)(?:action|do|call|cmd|op)=([A-Za-z_]+)(?:&|$)`)

// operation returns the name by which a request's body chooses the code to run.
func operation(request string) string {
	if m := operationName.FindStringSubmatch(request); m != nil {
		return " " + strings.Join(m[1:], "")
	}
	return ""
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
		return fault(BrokenAsset, fmt.Sprintf("The %s %s is missing (%d)", x.Resource, x.URL, x.Status), e, BrokenAsset, assetName(place))
	case "document":
		// Going back to a record that was deleted, or sending a form that names
		// none, rightly gives a 404.
		if t := s.Action.Target; s.Action.Verb == ui.Click && t != nil && t.Link != "" && !x.Writes() {
			return fault(BrokenLink, fmt.Sprintf("The link to %s leads nowhere (%d)", x.URL, x.Status), e, BrokenLink, place)
		}
	}
	return extend.Fault{}
}

type graphQLAnswer struct {
	Errors []struct {
		Message    string
		Path       []any
		Extensions struct{ Code, Classification string }
	}
}

var (
	// refusal matches errors by which a GraphQL server declines a request.
	refusal = regexp.MustCompile(`(?i)auth|forbidden|permission|denied|not allowed|logged in|not.?found|invalid|validation|bad.?(?:user|request)|required|must |already|too (?:long|short|many)|persisted`)
	broke   = regexp.MustCompile(`(?i)internal|unexpected|cannot read|non-nullable|is not a function|is not defined|nil pointer|NoneType|exception`)
)

func (j *judge) graphQLError(s *scene, e *ui.Event) extend.Fault {
	x := e.Exchange
	if !strings.Contains(x.Response, `"errors"`) {
		return extend.Fault{}
	}
	var answers []graphQLAnswer
	body := strings.TrimSpace(x.Response)
	if !strings.HasPrefix(body, "[") {
		body = "[" + body + "]"
	}
	if json.Unmarshal([]byte(body), &answers) != nil {
		answers = cutAnswer(x.Response)
	}
	for _, answer := range answers {
		for _, problem := range answer.Errors {
			code := problem.Extensions.Code + problem.Extensions.Classification
			// Some servers call every error internal that a resolver did not classify.
			declined := refusal.MatchString(code+" "+problem.Message) || s.wrong || code != "" && !broke.MatchString(code)
			if problem.Message == "" || declined && !broke.MatchString(problem.Message) {
				continue
			}
			field := fieldPath(problem.Path)
			if field == "" {
				field = strings.TrimSpace(operation(x.Request))
			}
			return fault(GraphQL, "GraphQL "+field+": "+firstLine(problem.Message), e, GraphQL, field, j.typed.mask(problem.Message))
		}
	}
	return extend.Fault{}
}

// cutAnswer reads the first error of an answer whose end was cut off.
func cutAnswer(body string) []graphQLAnswer {
	m := firstGraphQLError.FindStringSubmatch(body)
	var answers []graphQLAnswer
	if m == nil || json.Unmarshal([]byte(`[{"errors":[{`+m[1]+`}]}]`), &answers) != nil {
		return nil
	}
	return answers
}

var firstGraphQLError = regexp.MustCompile(`"errors"\s*:\s*\[\s*\{\s*("message"\s*:\s*"(?:[^"\\]|\\.)*")`)

func fieldPath(steps []any) string {
	var names []string
	for _, step := range steps {
		if name, ok := step.(string); ok {
			names = append(names, name)
		}
	}
	return strings.Join(slices.Compact(names), ".")
}

// assetName is a file with its folder. One relative reference gives another whole path on each page.
func assetName(place string) string {
	file, _, _ := strings.Cut(place, "?")
	return path.Join(path.Base(path.Dir(file)), path.Base(file)) + place[len(file):]
}
