package login

import (
	"net/http"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// A sign suggests that nobody is logged in. None proves it: an app may show a
// login link to everybody.
type sign string

const (
	loginForm sign = "a login form"
	loginLink sign = "a link to log in"
	// sentAway is a redirect to a login host.
	sentAway sign = "a redirect to the login host"
)

// signsOf is called at every step, so it looks closer only at a page that has a
// password field or names a login.
func (l *Login) signsOf(out ui.Outcome) []sign {
	signs := refusals(out.Events)
	for i := range out.Events {
		if e := &out.Events[i]; e.Kind == ui.Blocked && e.Exchange != nil && e.Exchange.Resource == "document" && l.onLoginHost(e.Exchange.URL) {
			signs = append(signs, sentAway)
		}
	}
	obs := out.Observation
	link, password := false, false
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		password = password || w.Input != nil && w.Input.Type == "password"
		link = link || guide.OnlyLogsIn(w)
	}
	if !link && !password && !aboutLogin(obs) || offersLogout(obs) {
		return signs
	}
	if f, ok := findForm(obs, false); ok && (f.labelled || f.password >= 0) {
		return append(signs, loginForm)
	}
	if link {
		signs = append(signs, loginLink)
	}
	return signs
}

// refusals lists the routes whose last answer was 401. One that a refreshed
// token then opened does not count.
func refusals(events []ui.Event) []sign {
	var signs []sign
	for i := range events {
		x := events[i].Exchange
		if x == nil || events[i].Foreign || x.Status != http.StatusUnauthorized && len(signs) == 0 {
			continue
		}
		refused := sign("status 401 for " + identity.Route(x.URL))
		if signs = slices.DeleteFunc(signs, func(s sign) bool { return s == refused }); x.Status == http.StatusUnauthorized {
			signs = append(signs, refused)
		}
	}
	return signs
}

func offersLogout(obs *ui.Observation) bool {
	return slices.ContainsFunc(obs.Widgets, func(w ui.Widget) bool { return guide.LogsOut(&w) })
}

var failureWords = phrase.NewSet(`incorrect, invalid, wrong, failed, not recognized, not recognised, not match, try again, denied, unauthorized, locked, too many,
	falsch, ungültig, fehlgeschlagen, incorrecte, invalide, incorrecto, incorrecta, inválido, onjuist, неверный`)

// complaintOf returns what the app says about a refused login, if anything.
func complaintOf(out ui.Outcome) string {
	for _, f := range out.Observation.Forms {
		if f.Complaint != "" {
			return f.Complaint
		}
	}
	const longest = 160 // a longer line is prose
	for line := range strings.Lines(out.Text) {
		if len(line) < longest && failureWords.In(phrase.Of(line)) {
			return strings.TrimSpace(line)
		}
	}
	for i := range out.Events {
		if e := &out.Events[i]; e.Kind == ui.Alert {
			return e.Message
		} else if x := e.Exchange; x != nil && x.Writes() && !e.Foreign && x.Status >= http.StatusBadRequest {
			return http.StatusText(x.Status)
		}
	}
	return ""
}

// sameControls reports whether two pages offer the same.
func sameControls(a, b *ui.Observation) bool {
	return slices.EqualFunc(a.Widgets, b.Widgets, func(x, y ui.Widget) bool { return x.Role == y.Role && x.Label == y.Label })
}
