package rummage

import (
	"context"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/coverage"
	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/login"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

// web is the client for web apps: a tuned browser and a stock one, each started
// when it is first needed.
type web struct {
	launch    chromium.Options
	settings  login.Settings
	vault     *secret.Vault
	selectors []givenSelector

	// fleet is the store, if other processes may share it.
	fleet *store.Store

	tuned, stock lazyBrowser

	mu sync.Mutex
	// logins has one for each instance, since instances share no sessions.
	logins map[string]*login.Login
}

type lazyBrowser struct {
	mu      sync.Mutex
	browser *chromium.Browser
}

func newWeb(o *Options, vault *secret.Vault) (*web, error) {
	w := &web{settings: o.Login, vault: vault, selectors: o.selectors(), logins: map[string]*login.Login{}}
	w.settings.Dir = o.Dir
	// No instance has its port yet, and none is needed to check the settings.
	first, err := w.login(strings.ReplaceAll(o.targets()[0], app.PortPlaceholder, "1"))
	if err != nil {
		return nil, err
	}
	w.launch = chromium.Options{
		Path: o.Browser, Solo: o.Workers == 1, Headed: o.Headed, NoSandbox: o.NoSandbox, Vault: vault,
		Allow: o.Allow, LoginHosts: first.Hosts(), Offline: o.Offline, ReadOnly: o.ReadOnly, Insecure: o.Insecure, ByHand: o.byHand,
		Viewport: chromium.Viewport(o.Viewport), Locale: o.Locale, Selectors: first.Selectors(), Mask: o.Mask,
	}
	return w, nil
}

// match adds selectors for drivers to match.
func (w *web) match(selectors []string) {
	w.launch.Selectors = append(w.launch.Selectors, selectors...)
}

func (w *web) login(target string) (*login.Login, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.logins[target] == nil {
		l, err := login.New(w.settings, target, w.vault)
		if err != nil {
			return nil, err
		}
		w.logins[target] = l
	}
	return w.logins[target], nil
}

func (w *web) browser(ctx context.Context, stock bool) (_ *chromium.Browser, err error) {
	lazy, options := &w.tuned, w.launch
	if options.Stock = stock; stock {
		lazy = &w.stock
	}
	lazy.mu.Lock()
	defer lazy.mu.Unlock()
	if lazy.browser == nil {
		lazy.browser, err = chromium.Launch(ctx, options)
	}
	return lazy.browser, err
}

func (w *web) warm(ctx context.Context, stock bool) error {
	_, err := w.browser(ctx, stock)
	return err
}

func (w *web) newDriver(ctx context.Context, target string, worker int, stock bool) (ui.Driver, error) {
	driver, err := w.newTab(ctx, target, worker, stock)
	if err != nil {
		return nil, err
	}
	return w.checked(driver), nil
}

func (w *web) newMeasured(ctx context.Context, target string, worker int) (ui.Driver, coverage.Probe, error) {
	driver, err := w.newTab(ctx, target, worker, false)
	if err != nil {
		return nil, nil, err
	}
	measured := driver.(measuredTab)
	measured.Measure()
	return w.checked(driver), func(ctx context.Context) (reading coverage.Reading, _ error) {
		reading.Files, reading.Unlisted = measured.Coverage(ctx)
		return reading, nil
	}, nil
}

// A measuredTab is the part of a browser's driver that tells which code has run.
type measuredTab interface {
	Measure()
	Coverage(ctx context.Context) (files, minified []lines.File)
}

func (w *web) newTab(ctx context.Context, target string, worker int, stock bool) (ui.Driver, error) {
	l, err := w.login(target)
	if err == nil && w.fleet != nil {
		err = l.Share(ctx, w.fleet)
	}
	if err != nil {
		return nil, err
	}
	browser, err := w.browser(ctx, stock)
	if err != nil {
		return nil, err
	}
	return l.NewDriver(ctx, browser, worker)
}

func (w *web) checked(driver ui.Driver) ui.Driver {
	if len(w.selectors) == 0 {
		return driver
	}
	return &selectorCheck{driver.(tab), w.selectors}
}

// pids returns the processes of the browsers that have started.
func (w *web) pids() (pids []int) {
	for _, lazy := range []*lazyBrowser{&w.tuned, &w.stock} {
		lazy.mu.Lock()
		if lazy.browser != nil {
			pids = append(pids, lazy.browser.Pid())
		}
		lazy.mu.Unlock()
	}
	return pids
}

func (w *web) close() {
	var wg sync.WaitGroup
	for _, lazy := range []*lazyBrowser{&w.tuned, &w.stock} {
		wg.Go(func() {
			lazy.mu.Lock()
			defer lazy.mu.Unlock()
			if lazy.browser != nil {
				_ = lazy.browser.Close() // Its processes are ended either way.
			}
		})
	}
	wg.Wait()
}
