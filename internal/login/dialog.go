package login

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

// Dialogs logs in to an app that keeps no session, such as a desktop app, by
// filling its login dialog each time that it shows.
type Dialogs struct{ users []string }

// NewDialogs puts the accounts' passwords in the vault.
func NewDialogs(s Settings, vault *secret.Vault) (*Dialogs, error) {
	d := new(Dialogs)
	if !s.Configured() {
		return d, nil
	}
	for i, a := range s.accounts() {
		if a.Password == "" || a.TOTP+a.Command+a.Session+a.BasicAuth != "" || len(a.Cookies)+len(a.Headers)+len(s.Steps) > 0 {
			return nil, hint.Add(errors.New("a desktop app's login takes a user and a password, and nothing else"), "For further fields, use `forms:` in the config.")
		}
		vault.Set(dialogPassword(i), a.Password)
		d.users = append(d.users, a.User)
	}
	return d, nil
}

func dialogPassword(account int) string { return fmt.Sprintf("login password %d", account+1) }

// Wrap returns a driver that logs in with a worker's account.
func (d *Dialogs) Wrap(driver ui.Driver, worker int) ui.Driver {
	if len(d.users) == 0 {
		return driver
	}
	account := worker % len(d.users)
	return &dialogDriver{Driver: driver, user: d.users[account], password: dialogPassword(account)}
}

type dialogDriver struct {
	ui.Driver
	user, password string
}

// Do implements ui.Driver.
func (d *dialogDriver) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	before, err := d.Driver.Do(ctx, action)
	if err != nil {
		return before, err
	}
	obs, starting := before.Observation, action.Verb == ui.Restart
	// Later on, a password field may as well be for another account or for a file.
	f, found := findForm(obs, false)
	if !found || f.password < 0 || obs.Widgets[f.password].Obstacle != "" || !starting && !f.labelled {
		return before, nil
	}
	after, err := d.Driver.Do(ctx, d.submission(obs, f))
	if errors.Is(err, ui.ErrChanged) {
		return d.Do(ctx, ui.Action{Verb: ui.Observe})
	}
	if err != nil {
		return after, err
	}
	if starting {
		if after, err = d.await(ctx, obs, after); err != nil {
			return ui.Outcome{}, err
		}
	}
	after.Events = slices.Concat(before.Events, after.Events)
	return after, nil
}

func (d *dialogDriver) submission(obs *ui.Observation, f form) ui.Action {
	submit := ui.Action{Verb: ui.Submit, Target: obs.Target(f.password)}
	if f.button >= 0 {
		submit.Target = obs.Target(f.button)
	}
	if f.user >= 0 && d.user != "" {
		submit.Fields = append(submit.Fields, ui.Action{Verb: ui.Type, Target: obs.Target(f.user), Text: d.user})
	}
	submit.Fields = append(submit.Fields, ui.Action{Verb: ui.Type, Target: obs.Target(f.password), Secret: d.password})
	return submit
}

// dialogPatience is how long an app may take to ask its server about a login.
const dialogPatience = 5 * time.Second

// await waits for the login dialog to go. A message box in its place may be a
// welcome or a refusal, which shows once that is closed.
func (d *dialogDriver) await(ctx context.Context, dialog *ui.Observation, after ui.Outcome) (_ ui.Outcome, err error) {
	said := ""
	for deadline := time.Now().Add(dialogPatience); !after.Has(ui.Crash, ui.Freeze, ui.Quit); {
		next := ui.Action{Verb: ui.Observe}
		f, found := findForm(after.Observation, false)
		if at := slices.IndexFunc(after.Events, func(e ui.Event) bool { return e.Kind == ui.Alert }); at >= 0 && !found {
			said, next = fmt.Sprintf(": %.200q", after.Events[at].Message), ui.Action{Verb: ui.Press, Text: "Escape"}
		} else if !found || f.password < 0 || after.Observation.Location != dialog.Location {
			return after, nil
		} else if said != "" || time.Now().After(deadline) {
			break
		}
		if after, err = d.Driver.Do(ctx, next); err != nil {
			return after, err
		}
	}
	return after, hint.Add(fmt.Errorf("the app did not accept the login of %q%s", d.user, said), "Check the user and the password.")
}

// Inspect implements ui.Inspector.
func (d *dialogDriver) Inspect(ctx context.Context) ([]byte, []ui.Spot, error) {
	if inspector, ok := d.Driver.(ui.Inspector); ok {
		return inspector.Inspect(ctx)
	}
	return nil, nil, errors.ErrUnsupported
}
