package rummage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/pace"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

// An App is an app under test that is up and can be driven. Its drivers keep to
// the options' safety rules and pace, log in, and report the app's output.
// It is safe for concurrent use.
type App struct {
	options Options
	vault   *secret.Vault
	guide   *guide.Guide
	oracles *oracle.Set
	client  client
	pool    *app.Pool
	// store is the run's, or one in the folder scratch that serves only the pace.
	store   *store.Store
	scratch string
	pace    *pace.Pace
	// exploring is set where workers and replays are better kept apart.
	exploring bool
	// notHTTP is set for an app that speaks another protocol.
	notHTTP bool

	mu      sync.Mutex
	private *app.Instance
	stopped sync.Once
}

// A client is the kind of program through which an app is used, such as a browser.
type client interface {
	// warm starts the program ahead of the first driver.
	warm(ctx context.Context, stock bool) error
	newDriver(ctx context.Context, target string, worker int, stock bool) (ui.Driver, error)
	close()
}

// Open checks the options, starts the app if they say how, and makes sure that it
// answers. The caller must Close the result.
func Open(ctx context.Context, options Options) (*App, error) {
	a, err := prepare(options)
	if err != nil {
		return nil, err
	}
	storeAt, err := a.scratchStore()
	if err != nil {
		return nil, err
	}
	if err := a.start(ctx, storeAt); err != nil {
		return nil, err
	}
	return a, nil
}

// scratchStore returns the place for the store of an app that is in no run. Close removes it.
func (a *App) scratchStore() (_ string, err error) {
	if a.scratch, err = os.MkdirTemp("", "rummage-"); err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	return filepath.Join(a.scratch, "pace.db"), nil
}

// prepare does all checks that need no contact with the app.
func prepare(o Options) (*App, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if len(o.targets()) == 0 {
		return nil, hint.Add(errors.New("no app was named"), "Give its URL, such as http://localhost:3000, or set `target:` in rummage.yaml. For a desktop app, give its command after --.")
	}
	a := &App{options: o, vault: secret.NewVault()}
	for name, value := range o.Secrets {
		a.vault.Set(name, value)
	}
	if !o.isDesktop() {
		a.options.takeCredentials(a.vault)
	}
	settings := o.Guide
	settings.Vault, settings.SignedIn, settings.Accounts = a.vault, a.options.Login.Configured(), a.options.Login.Users()
	var err error
	if a.oracles, err = oracle.New(o.Oracles, o.NewOracles...); err != nil {
		return nil, invalid("oracles", err)
	}
	if err := a.chooseClient(settings); err != nil {
		return nil, a.redact(err)
	}
	return a, o.consent()
}

// chooseClient sets up the guide, and the client that matches its selectors.
func (a *App) chooseClient(settings guide.Settings) (err error) {
	o := &a.options
	if a.guide, err = guide.New(settings); err != nil {
		return err
	}
	selectors := slices.Concat(a.guide.Selectors(), o.Identity.Selectors())
	if o.isDesktop() {
		a.client, err = newDesktop(o, a.vault, selectors)
		return err
	}
	web, err := newWeb(o, a.vault)
	if err == nil {
		web.match(selectors)
		a.client = web
	}
	return err
}

// start brings up the app, the client and the store at the same time. After an
// error, nothing is left running.
func (a *App) start(ctx context.Context, storeAt string) error {
	o := &a.options
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var wg sync.WaitGroup
	var first error
	var once sync.Once
	do := func(step func() error) {
		wg.Go(func() {
			if err := step(); err != nil {
				once.Do(func() { first = err; cancel(err) })
			}
		})
	}
	do(func() error { return a.client.warm(ctx, !a.exploring) })
	do(func() (err error) {
		a.store, err = store.Open(ctx, storeAt, o.Run)
		return err
	})
	do(func() (err error) {
		if o.Start != "" {
			a.notice("Starting the app: " + o.Start)
		}
		a.pool, err = app.Open(ctx, app.Settings{
			Targets: o.targets(), Start: o.Start, StartTimeout: cmp.Or(o.StartTimeout, defaultStartTimeout),
			Reset: o.Reset, Logs: o.Logs, Dir: o.Dir, Insecure: o.Insecure, NotHTTP: a.notHTTP, Redact: a.vault.Redact,
		})
		return err
	})
	if wg.Wait(); first != nil {
		_ = a.Close() // The first error says more.
		return a.redact(first)
	}
	if w, ok := a.client.(*web); ok && o.Store != "" {
		w.fleet = a.store
	}
	a.pace = pace.New(a.store, o.Rate)
	for _, path := range o.Logs {
		if info, err := os.Stat(path); (err != nil || info.IsDir()) && !strings.Contains(path, app.PortPlaceholder) {
			a.notice(fmt.Sprintf("There is no log file %s yet. It is read once the app writes it.", path))
		}
	}
	return nil
}

// Target returns the app's address without any secret in it. Those of several
// instances are joined by spaces.
func (a *App) Target() string { return a.vault.Redact(strings.Join(a.options.targets(), " ")) }

// NewDriver returns a driver that is tuned for speed, on the instance and with
// the account of a worker. Workers count from 0.
func (a *App) NewDriver(ctx context.Context, worker int) (ui.Driver, error) {
	instance, err := a.pool.For(ctx, worker)
	if err != nil {
		return nil, err
	}
	return a.drive(ctx, instance, worker, false)
}

// NewStockDriver returns a driver that runs in real time, as a user's client would.
func (a *App) NewStockDriver(ctx context.Context) (ui.Driver, error) {
	return a.replayDriver(ctx, true)
}

// replayDriver returns a driver on the instance for replays.
func (a *App) replayDriver(ctx context.Context, stock bool) (ui.Driver, error) {
	instance, err := a.replayInstance(ctx)
	if err != nil {
		return nil, err
	}
	return a.drive(ctx, instance, 0, stock)
}

// replaysApart reports whether replays have an instance that no worker uses.
func (a *App) replaysApart() bool { return a.exploring && a.pool.CanStartMore() }

func (a *App) replayInstance(ctx context.Context) (instance *app.Instance, err error) {
	if !a.replaysApart() {
		return a.pool.First(ctx)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.private == nil {
		a.private, err = a.pool.Private(ctx)
	}
	return a.private, err
}

func (a *App) drive(ctx context.Context, instance *app.Instance, worker int, stock bool) (ui.Driver, error) {
	driver, err := a.client.newDriver(ctx, instance.Target, worker, stock)
	if err != nil {
		return nil, err
	}
	return a.pace.Wrap(instance.Wrap(driver)), nil
}

// Close ends the browsers, and the app if Rummage started it.
func (a *App) Close() (err error) {
	var wg sync.WaitGroup
	wg.Go(a.stop)
	if a.store != nil {
		err = a.store.Close()
	}
	wg.Wait()
	return cmp.Or(err, os.RemoveAll(a.scratch))
}

// stop ends every process, once.
func (a *App) stop() { a.stopped.Do(a.stopProcesses) }

func (a *App) stopProcesses() {
	var wg sync.WaitGroup
	wg.Go(a.client.close)
	if a.pool != nil {
		wg.Go(a.pool.Close)
	}
	if a.private != nil {
		wg.Go(a.private.Stop)
	}
	wg.Wait()
}

func (a *App) notice(line string) {
	if a.options.Notice != nil {
		a.options.Notice(a.vault.Redact(line))
	}
}

// reworded is an error with another text, such as one without secrets.
type reworded struct {
	error
	text string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.error }

func (a *App) redact(err error) error {
	if err == nil {
		return nil
	}
	return reworded{err, a.vault.Redact(err.Error())}
}
