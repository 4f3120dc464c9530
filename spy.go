package rummage

import (
	"cmp"
	"context"
	"errors"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/spy"
	"github.com/rummage-test/rummage/ui"
)

// A View is what Rummage sees in an app at one moment, and what it would do there.
type View = spy.View

// Spy opens the app and explains what it shows. It uses no control, except to log in.
func Spy(ctx context.Context, options Options) (view *View, err error) {
	options.Disposable = true // Nothing is done that could lose data.
	driver, a, closeAll, err := openOne(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = closeAll(err) }()
	outcome, err := driver.Do(ctx, ui.Action{Verb: ui.Restart})
	if err != nil {
		return nil, err
	}
	inspector, ok := driver.(ui.Inspector)
	if !ok {
		return nil, errors.New("this kind of app cannot be inspected")
	}
	screenshot, spots, err := inspector.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	noted := explore.Note(a.guide, outcome.Observation)
	for _, custom := range a.guide.Actions(outcome.Observation) {
		noted.Custom = append(noted.Custom, custom.Name)
	}
	return spy.Explain(noted, screenshot, spots)
}

// openOne opens the app with one stock driver, as its client made it. closeAll
// ends both, and returns the first error without secrets.
func openOne(ctx context.Context, options Options) (driver ui.Driver, a *App, closeAll func(error) error, err error) {
	if a, err = Open(ctx, options); err != nil {
		return nil, nil, nil, err
	}
	instance, err := a.pool.First(ctx)
	if err == nil {
		driver, err = a.client.newDriver(ctx, instance.Target, 0, true)
	}
	if err != nil {
		return nil, nil, nil, a.redact(cmp.Or(err, a.Close()))
	}
	return driver, a, func(err error) error {
		_ = driver.Close() // The client ends with the app.
		return a.redact(cmp.Or(err, a.Close()))
	}, nil
}
