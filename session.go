package rummage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/ui"
)

// CaptureSession opens the app in a browser that may go to any host, calls signIn,
// during which a person signs in there, and returns the content of a session file.
func CaptureSession(ctx context.Context, options Options, signIn func(context.Context) error) (session []byte, err error) {
	// A person acts here, and the session to be replaced may be gone already.
	options.Disposable, options.byHand, options.Login = true, true, LoginSettings{}
	options.Guide, options.Identity, options.Mask = GuideSettings{}, IdentitySettings{}, nil
	a, err := Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = a.redact(cmp.Or(err, a.Close())) }()
	instance, err := a.pool.First(ctx)
	if err != nil {
		return nil, err
	}
	driver, err := a.client.newDriver(ctx, instance.Target, 0, true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = driver.Close() }() // The browser ends with the app.
	window := driver.(*chromium.Driver)
	window.SetLoggingIn(true)
	if _, err := window.Do(ctx, ui.Action{Verb: ui.Restart}); err != nil {
		return nil, err
	}
	if err := signIn(ctx); err != nil {
		return nil, err
	}
	saved, err := window.SaveSession(ctx)
	if err != nil {
		return nil, err
	}
	if len(saved.Cookies)+len(saved.Origins) == 0 {
		return nil, hint.Add(errors.New("the app has stored no session"), "Sign in first, wait until the window shows the app again, and then press Enter.")
	}
	return json.MarshalIndent(saved, "", "  ")
}
