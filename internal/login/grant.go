package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/ui"
)

// logIn gets the tab a new session. The caller holds the account's turn.
func (d *driver) logIn(ctx context.Context) (ui.Outcome, error) {
	a := d.account
	for a.failure == nil {
		g, out, err := d.tryInTurn(ctx)
		var refused *rejection
		var stuck *Error
		switch {
		case err == nil:
			g.since, d.grant, a.rejections, a.worked = time.Now(), g, 0, true
			if !a.private.Load() && !a.fleeting {
				a.shared = g
			}
			return out, nil
		case errors.Is(err, errBasicAuth):
			a.BasicAuth, a.fillsForm = a.User+":"+a.Password, false
			a.given.basicAuth = a.BasicAuth
		case errors.Is(err, errFleeting):
			a.fleeting = true
		case errors.As(err, &refused):
			if a.rejections++; a.rejections >= maxRejections {
				a.failure = a.giveUp(err)
			}
		case errors.As(err, &stuck):
			// A login that has worked before gets a second chance: the app may have been restarting.
			if a.rejections++; a.rejections >= maxRejections || !a.worked {
				a.failure = err
			}
		default:
			return out, err
		}
	}
	return ui.Outcome{}, a.failure
}

func (a *account) giveUp(cause error) error {
	return &Error{User: a.User, Err: hint.Add(cause,
		"Check the user name and RUMMAGE_PASSWORD. Rummage stopped after two tries, so that the account is not locked.")}
}

// errFleeting means that a login worked, but did not outlast a Restart.
var errFleeting = errors.New("the session cannot be saved")

// try makes one attempt by whichever means the account has.
func (d *driver) try(ctx context.Context) (*grant, ui.Outcome, error) {
	a := d.account
	g := &grant{pass: a.given}
	if a.Command != "" {
		var err error
		if g.pass, err = d.login.runCommand(ctx, a); ctx.Err() != nil {
			return nil, ui.Outcome{}, ctx.Err()
		} else if err != nil {
			return nil, ui.Outcome{}, &Error{User: a.User, Err: err}
		}
	}
	if !a.fillsForm || a.Session != "" {
		out, err := d.enter(ctx, g)
		if err == nil {
			err = d.judgeGiven(g, out)
		} else if errors.Is(err, chromium.ErrLeadsAway) {
			err = a.turnedAway(err)
		}
		if _, refused := errors.AsType[*Error](err); !refused || !a.fillsForm {
			return g, out, err
		}
		g = &grant{pass: a.given}
	}
	anonymous, landing, err := d.fillForms(ctx)
	if err != nil {
		return nil, landing, err
	}
	if a.fleeting {
		g.session, g.usual = fleeting, d.login.signsOf(landing)
		return g, landing, nil
	}
	if g.session, err = d.SaveSession(ctx); err != nil {
		return nil, landing, err
	}
	return d.prove(ctx, g, anonymous, landing)
}

// judgeGiven decides whether a session that came from outside is logged in.
func (d *driver) judgeGiven(g *grant, start ui.Outcome) error {
	a := d.account
	// Basic auth may guard an app whose own login is to be explored, and a cookie
	// or a header need not be a login's.
	whole := a.Session != "" || a.Command != ""
	gateOnly := !whole && len(a.Cookies)+len(a.Headers) == 0
	for _, s := range d.login.signsOf(start) {
		if gateOnly || s != loginForm && s != sentAway && (s != loginLink || !whole) {
			g.usual = append(g.usual, s)
		}
	}
	shown := d.login.lost(start, g)
	if status := start.Observation.Status; status == http.StatusUnauthorized || status == http.StatusForbidden {
		shown = sign(fmt.Sprint("status ", status))
	}
	if shown == "" {
		return nil
	}
	return a.turnedAway(fmt.Errorf("the app's start page shows %s", shown))
}

func (a *account) turnedAway(cause error) error {
	remedy := "Check the credentials, cookies and headers that were given."
	if a.Session != "" {
		remedy = "The saved session may have run out: save a new one with `rummage login`."
	}
	return &Error{User: a.User, Err: hint.Add(cause,
		"%s If that is how the app looks when logged in, set login.check in rummage.yaml.", remedy)}
}

// fillForms goes through the login pages on the real clock. It returns the start
// page from before, and the page that the login led to.
func (d *driver) fillForms(ctx context.Context) (anonymous, landing ui.Outcome, err error) {
	d.SetLoggingIn(true)
	defer d.SetLoggingIn(false)
	if anonymous, err = d.enter(ctx, &grant{pass: d.account.given}); err != nil {
		if errors.Is(err, chromium.ErrLeadsAway) {
			err = &Error{User: d.account.User, Err: hint.Add(err, nameTheHost)}
		}
		return anonymous, anonymous, err
	}
	a := attempt{login: d.login, account: d.account, driver: d.Driver, here: anonymous}
	err = a.run(ctx)
	var stuck *Error
	switch status := a.here.Observation.Status; {
	case status >= http.StatusBadGateway && (err == nil || errors.As(err, &stuck)):
		err = fmt.Errorf("%w: status %d while logging in", ui.ErrUnreachable, status)
	case err == nil && a.sent && status >= http.StatusBadRequest && status != http.StatusNotFound:
		err = &rejection{cmp.Or(complaintOf(a.here), http.StatusText(status))}
	}
	return anonymous, a.here, err
}

// prove restarts with a new session, as every worker will, to see that it holds.
func (d *driver) prove(ctx context.Context, g *grant, anonymous, landing ui.Outcome) (*grant, ui.Outcome, error) {
	start, err := d.enter(ctx, g)
	if errors.Is(err, chromium.ErrLeadsAway) {
		return nil, start, d.notKept(landing)
	} else if err != nil {
		return nil, start, err
	}
	inside := d.login.inside(landing)
	if at := landing.Observation.Location; d.login.shut(start) && inside && at != start.Observation.Location {
		// The target may be the login page itself, or a page for visitors.
		if start, err = d.Driver.Do(ctx, ui.Action{Verb: ui.Open, Text: at}); err != nil {
			return nil, start, err
		}
		g.home = at
	}
	g.usual, g.logout = d.login.signsOf(start), offersLogout(start.Observation)
	if d.login.shut(start) {
		// An app may keep its link to log in, but then something else has changed.
		keepsLink := d.login.check == nil && slices.Equal(g.usual, []sign{loginLink}) && !sameControls(anonymous.Observation, start.Observation)
		if inside || !keepsLink || complaintOf(landing) != "" {
			return nil, start, d.notKept(landing)
		}
	}
	if now, err := d.SaveSession(ctx); err == nil {
		g.session, g.changed = withTokens(g.session, now)
	}
	return g, start, nil
}

// notKept explains a login after which the start page was still shut.
func (d *driver) notKept(landing ui.Outcome) error {
	if d.login.inside(landing) {
		return errFleeting
	}
	return &rejection{complaintOf(landing)}
}

// inside reports whether the page that a login led to is the app's own.
func (l *Login) inside(landing ui.Outcome) bool {
	obs := landing.Observation
	return hostOf(obs.Location) == "" && (offersLogout(obs) || len(obs.Widgets) > 0 && complaintOf(landing) == "" && !l.shut(landing))
}

// shut reports whether a page is one that a visitor with no session gets.
func (l *Login) shut(out ui.Outcome) bool {
	if l.check != nil {
		return !l.check(out.Observation)
	}
	return out.Observation.Status == http.StatusUnauthorized ||
		slices.ContainsFunc(l.signsOf(out), func(s sign) bool { return s == loginForm || s == loginLink || s == sentAway })
}
