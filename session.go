package rummage

import (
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
	driver, _, closeAll, err := openOne(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = closeAll(err) }()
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
