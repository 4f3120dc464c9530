package login

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/ui"
)

// A driver is a browser tab that keeps itself logged in.
type driver struct {
	*chromium.Driver
	login   *Login
	browser *chromium.Browser
	account *account
	// opened is the pass that the tab was opened with.
	opened pass
	grant  *grant
	// signs are those of the latest outcome.
	signs []sign
	// innocent holds the sightings of signs that turned out to mean nothing.
	innocent map[string]bool
	// cutOff is set if the latest action was cancelled. Its page may hang, and answer nothing.
	cutOff bool
}

// present makes the next Restart show a pass. Other headers take a new tab.
func (d *driver) present(ctx context.Context, p pass) error {
	if d.Driver != nil && p.basicAuth == d.opened.basicAuth && maps.Equal(p.headers, d.opened.headers) {
		d.SetSession(p.session)
		return nil
	}
	tab, err := d.browser.NewDriver(ctx, p.tab(d.login.target.String()))
	if err != nil {
		return err
	}
	if d.Driver != nil {
		if d.Measuring() {
			tab.Measure()
		}
		_ = d.Driver.Close() // the browser frees a tab that will not close
	}
	d.Driver, d.opened = tab, p
	return nil
}

// Do performs an action. If its outcome suggests that the session is lost, the
// start page decides.
func (d *driver) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	defer func() { d.cutOff = ctx.Err() != nil }()
	if action.Verb == ui.Restart || d.grant == nil {
		return d.restart(ctx)
	}
	out, err := d.Driver.Do(ctx, action)
	if err != nil {
		return out, err
	}
	// Many servers serve a session one request at a time, so all its copies would wait too.
	if d.account.renewable() && slices.ContainsFunc(out.Events, func(e ui.Event) bool { return e.Kind == ui.Freeze && e.Exchange != nil }) {
		d.account.stuck.Store(d.grant)
	}
	suspicions := d.suspect(action, out)
	if len(suspicions) == 0 {
		return out, nil
	}
	start, err := d.Driver.Do(ctx, ui.Action{Verb: ui.Open, Text: d.login.startOf(d.grant)})
	if err != nil {
		return start, err
	}
	if d.login.lost(start, d.grant) != "" {
		if start, err = d.renew(ctx); err != nil {
			return start, err
		}
	} else {
		for _, s := range suspicions {
			d.innocent[s] = true
		}
	}
	d.signs = d.login.signsOf(start)
	start.Events = append(start.Events, ui.Event{Kind: ui.Relogin})
	return start, nil
}

// suspect names the signs that an action has newly brought up.
func (d *driver) suspect(action ui.Action, out ui.Outcome) []string {
	before := d.signs
	d.signs = d.login.signsOf(out)
	var suspicions []string
	for _, s := range d.signs {
		if slices.Contains(before, s) || slices.Contains(d.grant.usual, s) {
			continue
		}
		key := fmt.Sprint(s, " at ", identity.Route(out.Observation.Location))
		// One link may lead to the login page on purpose, and the rest only when the session is lost.
		if s == loginForm && action.Target != nil {
			key += " by " + identity.Mask(action.Target.Label)
		}
		if !d.innocent[key] {
			suspicions = append(suspicions, key)
		}
	}
	return suspicions
}

func (d *driver) restart(ctx context.Context) (ui.Outcome, error) {
	d.signs = nil
	if d.reusable() {
		d.followTokens(ctx)
		if out, held, err := d.resume(ctx); held || err != nil {
			return out, err
		}
	}
	return d.renew(ctx)
}

// reusable reports whether the tab's session can serve after a Restart.
func (d *driver) reusable() bool {
	return d.grant != nil && d.grant.session != fleeting && d.grant != d.account.stuck.Load()
}

// fleeting stands for a session that cannot be saved.
var fleeting = new(chromium.Session)

// enter restarts the tab with a session.
func (d *driver) enter(ctx context.Context, g *grant) (ui.Outcome, error) {
	if err := d.present(ctx, g.pass); err != nil {
		return ui.Outcome{}, err
	}
	out, err := d.Driver.Do(ctx, ui.Action{Verb: ui.Restart})
	if err != nil || g.home == "" {
		return out, err
	}
	return d.Driver.Do(ctx, ui.Action{Verb: ui.Open, Text: g.home})
}

// resume restarts the tab with its session, and reports whether that still holds.
func (d *driver) resume(ctx context.Context) (out ui.Outcome, held bool, err error) {
	if out, err = d.enter(ctx, d.grant); errors.Is(err, chromium.ErrLeadsAway) {
		return out, false, nil
	}
	return out, err == nil && d.login.lost(out, d.grant) == "", err
}

// renew replaces the tab's session with one that is at hand, or else logs in.
func (d *driver) renew(ctx context.Context) (ui.Outcome, error) {
	for {
		release, err := d.account.take(ctx)
		if err != nil {
			return ui.Outcome{}, err
		}
		if d.grant = d.account.replace(d.grant); d.grant == nil {
			defer release()
			return d.logIn(ctx)
		}
		release()
		if out, held, err := d.resume(ctx); held || err != nil {
			return out, err
		}
	}
}

// followTokens brings a session's rotating tokens up to date from the tab. It
// does nothing for a shared session that can be renewed, which is the usual case.
func (d *driver) followTokens(ctx context.Context) {
	a := d.account
	if d.grant.session == nil || !a.private.Load() && a.renewable() {
		return
	}
	now, err := d.SaveSession(ctx)
	if err != nil {
		return // a crashed tab leaves the tokens as they were
	}
	session, changed := withTokens(d.grant.session, now)
	if !changed {
		return
	}
	old, next := d.grant, *d.grant
	next.session = session
	d.grant = &next
	if !a.renewable() {
		if release, err := a.take(ctx); err == nil {
			defer release()
			if a.shared == old || a.shared == nil {
				a.shared = d.grant
			}
		}
	}
}

// Close leaves a private session to the next tab, which then needs no login.
func (d *driver) Close() error {
	const limit = 2 * time.Second // closing must not wait for somebody's login
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	if a := d.account; d.reusable() && !d.cutOff {
		d.followTokens(ctx)
		if a.private.Load() {
			if release, err := a.take(ctx); err == nil {
				a.spare = append(a.spare, d.grant)
				release()
			}
		}
	}
	d.grant = nil
	return d.Driver.Close()
}

func (l *Login) startOf(g *grant) string {
	if g.home != "" {
		return g.home
	}
	start := *l.target
	start.Scheme, start.Host = "", ""
	if start.Path == "" {
		start.Path = "/"
	}
	return start.String()
}

// lost returns what shows that a start page is not logged in, or "".
func (l *Login) lost(start ui.Outcome, g *grant) sign {
	obs := start.Observation
	switch {
	case obs.Status >= http.StatusInternalServerError || start.Has(ui.Crash, ui.Freeze):
		return "" // a broken page says nothing about the session
	case l.check != nil && l.check(obs):
		return ""
	case l.check != nil:
		return "a page on which login.check does not hold"
	case g.logout && l.settings.URL != "" && obs.Layer == "" && !offersLogout(obs):
		return "no way to log out"
	}
	for _, s := range l.signsOf(start) {
		if !slices.Contains(g.usual, s) {
			return s
		}
	}
	return ""
}
