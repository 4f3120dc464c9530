package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/wait"
	"github.com/rummage-test/rummage/ui"
)

const (
	// patience is how long a page that seems idle may take to show what comes next.
	patience = 4 * time.Second
	glance   = 100 * time.Millisecond
	// maxHops passes a banner, an account menu, a link and a choice of provider.
	maxHops = 5
)

const nameTheHost = "If that host may have the password, add it to login.hosts in rummage.yaml."

// A rejection is the app refusing one attempt.
type rejection struct{ complaint string }

func (r *rejection) Error() string {
	if r.complaint == "" {
		return "the app still asks for a login"
	}
	return fmt.Sprintf("the app says %q", r.complaint)
}

// errBasicAuth means that the app has no form, and wants HTTP authentication.
var errBasicAuth = errors.New("the app asks for basic auth")

// An attempt is one pass through an app's login pages. Its actions are not recorded.
type attempt struct {
	login   *Login
	account *account
	driver  ui.Driver
	// here is the latest outcome.
	here ui.Outcome
	// sent is set once a form has been sent.
	sent bool
}

// do performs an action, and reports whether it was done.
func (a *attempt) do(ctx context.Context, action ui.Action) (bool, error) {
	out, err := a.driver.Do(ctx, action)
	undone := errors.Is(err, ui.ErrChanged) || errors.Is(err, ui.ErrMissed)
	if err != nil && !undone {
		return false, err
	}
	a.here = out
	return !undone, nil
}

// until looks at the page until step is done with it, or patience runs out.
func (a *attempt) until(ctx context.Context, step func() (bool, error)) (bool, error) {
	// Looks are counted, not timed, so that a busy machine waits longer.
	for range patience / glance {
		if done, err := step(); done || err != nil {
			return done, err
		}
		if err := wait.For(ctx, glance); err != nil {
			return false, err
		}
		if _, err := a.do(ctx, ui.Action{Verb: ui.Observe}); err != nil {
			return false, err
		}
	}
	return step()
}

// run starts at the app's start page, and ends on whatever follows the login.
func (a *attempt) run(ctx context.Context) error {
	if a.login.settings.URL != "" {
		if _, err := a.do(ctx, ui.Action{Verb: ui.Open, Text: a.login.settings.URL}); err != nil {
			return err
		}
	}
	if len(a.login.steps) > 0 {
		return a.followSteps(ctx)
	}
	if found, err := a.reachForm(ctx); err != nil || !found {
		return err
	}
	return a.fillStages(ctx)
}

// reachForm returns false if the app turns out to be logged in already.
func (a *attempt) reachForm(ctx context.Context) (found bool, err error) {
	tried, hops := map[ui.Locator]bool{}, 0
	done, err := a.until(ctx, func() (bool, error) {
		for ; hops <= maxHops; hops++ {
			obs := a.here.Observation
			next := guide.Consent(obs)
			if next < 0 || tried[obs.Widgets[next].Locator] {
				if offersLogout(obs) {
					return true, nil
				}
				if _, found = findForm(obs, hops > 0); found {
					return true, nil
				}
				next = wayIn(obs, tried)
			}
			if next < 0 && obs.Status == http.StatusUnauthorized && a.account.BasicAuth == "" {
				return false, errBasicAuth
			} else if next < 0 {
				break
			}
			clicked, err := a.do(ctx, ui.Action{Verb: ui.Click, Target: obs.Target(next)})
			if err != nil {
				return false, err
			}
			tried[obs.Widgets[next].Locator] = clicked
		}
		return false, nil
	})
	if err == nil && !done {
		err = a.stuck("found no login form", "Name the login page as login.url in rummage.yaml, or give login.steps.")
	}
	return found, err
}

// stuck describes a login that cannot go on. A blocked request is the likeliest cause.
func (a *attempt) stuck(what, remedy string) error {
	if host := a.login.blockedHost(a.here); host != "" {
		what, remedy = "the login leads to "+host, nameTheHost
	}
	return &Error{User: a.account.User, Err: hint.Add(fmt.Errorf("%s (at %s)", what, a.here.Observation.Location), "%s", remedy)}
}

// fillStages sends each of the name, the password and a code at most once.
func (a *attempt) fillStages(ctx context.Context) error {
	var sent []string
	var refused error
	_, err := a.until(ctx, func() (bool, error) {
		for {
			f, ok := findForm(a.here.Observation, a.asksMore(sent))
			if !ok || len(sent) > 0 && offersLogout(a.here.Observation) && len(f.code) == 0 {
				refused = nil
				return !a.here.Busy && len(a.here.Observation.Widgets) > 0 || a.here.Observation.Status >= http.StatusBadRequest, nil
			}
			if slices.Contains(sent, f.stage()) || len(sent) > 0 && f.stage() == "user name" {
				complaint := complaintOf(a.here)
				refused = &rejection{complaint}
				return complaint != "", nil
			}
			done, err := a.send(ctx, f)
			if err != nil || !done {
				return false, err
			}
			sent = append(sent, f.stage())
		}
	})
	return cmp.Or(err, refused)
}

// asksMore reports whether the page may be a further stage, and not yet the app.
func (a *attempt) asksMore(sent []string) bool {
	const few = 12 // a field in boxes, its button, and some links
	return !slices.Contains(sent, "password") || len(a.here.Observation.Widgets) <= few && !offersLogout(a.here.Observation)
}

func (a *attempt) send(ctx context.Context, f form) (bool, error) {
	obs := a.here.Observation
	var fields []ui.Action
	if f.user >= 0 && a.account.User != "" {
		fields = append(fields, ui.Action{Verb: ui.Type, Target: obs.Target(f.user), Text: a.account.User})
	}
	if f.password >= 0 {
		if a.account.Password == "" {
			return false, a.stuck("the app asks for a password", "Set RUMMAGE_PASSWORD, or login.password in rummage.yaml.")
		}
		fields = append(fields, ui.Action{Verb: ui.Type, Target: obs.Target(f.password), Secret: a.account.secretName})
	}
	if len(f.code) > 0 && (f.password < 0 || a.account.codes != nil) {
		code, err := a.code(ctx)
		if err != nil {
			return false, err
		}
		fields = append(fields, typeCode(obs, f.code, code)...)
	}
	if len(fields) == 0 {
		return false, a.stuck("the app asks for a user name", "Give it with --user.")
	}
	last := fields[len(fields)-1].Target
	if f.remember >= 0 {
		fields = slices.Insert(fields, 0, ui.Action{Verb: ui.Check, Target: obs.Target(f.remember), Text: "true"})
	}
	action := ui.Action{Verb: ui.Submit, Target: last, Fields: fields}
	if f.button >= 0 {
		action.Target = obs.Target(f.button)
	}
	if err := a.trusts(last.Index); err != nil {
		return false, err
	}
	// A form that sends itself at the last digit has no button left to hit, so a
	// miss counts as sent. That also keeps a password from being sent unnoticed.
	out, err := a.driver.Do(ctx, action)
	if err != nil && !errors.Is(err, ui.ErrMissed) && !errors.Is(err, ui.ErrChanged) {
		return false, err
	}
	a.here = out
	done := !errors.Is(err, ui.ErrChanged)
	a.sent = a.sent || done
	if a.login.blockedHost(out) != "" && slices.Contains(a.login.signsOf(out), loginForm) {
		return done, a.stuck("", "")
	}
	return done, nil
}

func typeCode(obs *ui.Observation, boxes []int, code string) []ui.Action {
	if len(boxes) != len(code) {
		return []ui.Action{{Verb: ui.Type, Target: obs.Target(boxes[0]), Text: code}}
	}
	var actions []ui.Action
	for i, box := range boxes {
		actions = append(actions, ui.Action{Verb: ui.Type, Target: obs.Target(box), Text: code[i : i+1]})
	}
	return actions
}

func (a *attempt) code(ctx context.Context) (string, error) {
	if a.account.codes == nil {
		return "", a.stuck("the app asks for a one-time code", "Set login.totp in rummage.yaml, or sign in by hand with `rummage login`.")
	}
	return a.account.codes.next(ctx)
}

// trusts refuses a field whose page, frame or form belongs to a host that the
// user did not name for logging in.
func (a *attempt) trusts(widget int) error {
	obs := a.here.Observation
	w := &obs.Widgets[widget]
	places := []string{obs.Location, w.Frame}
	if w.Form > 0 {
		places = append(places, obs.Forms[w.Form-1].Link)
	}
	for _, place := range places {
		if host := hostOf(place); host != "" && !a.login.onLoginHost(place) {
			return &Error{User: a.account.User, Err: hint.Add(fmt.Errorf("the login form belongs to %s, so nothing was typed", host),
				nameTheHost)}
		}
	}
	return nil
}

func (a *attempt) followSteps(ctx context.Context) error {
	for i, move := range a.login.steps {
		done, err := a.until(ctx, func() (bool, error) { return a.follow(ctx, move) })
		switch {
		case err != nil:
			return err
		case !done && a.sent && complaintOf(a.here) != "":
			return &rejection{complaintOf(a.here)}
		case !done:
			return a.stuck(fmt.Sprintf("step %d, %s, finds no such control", i+1, &move), "Check login.steps in rummage.yaml; `rummage spy` lists a page's controls.")
		}
	}
	_, err := a.until(ctx, func() (bool, error) {
		return !slices.Contains(a.login.signsOf(a.here), loginForm) || complaintOf(a.here) != "", nil
	})
	if err == nil && slices.Contains(a.login.signsOf(a.here), loginForm) {
		return &rejection{complaintOf(a.here)}
	}
	return err
}

func (a *attempt) follow(ctx context.Context, move guide.Move) (bool, error) {
	obs := a.here.Observation
	found := move.Actions(obs)
	if len(found) == 0 {
		return false, nil
	}
	if target := found[0].Target; target != nil && found[0].Verb == ui.Type {
		if err := a.trusts(target.Index); err != nil {
			return false, err
		}
		a.sent = true
	}
	code := ""
	if strings.Contains(move.Value, "{totp}") {
		var err error
		if code, err = a.code(ctx); err != nil {
			return false, err
		}
	}
	if move.Value == "{password}" {
		move.Secret = a.account.secretName
	}
	move.Value = strings.NewReplacer("{user}", a.account.User, "{password}", a.account.Password, "{totp}", code).Replace(move.Value)
	return a.do(ctx, move.Actions(obs)[0])
}
