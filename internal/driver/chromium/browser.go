// Package chromium drives web apps in a browser of the Chromium family.
package chromium

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/secret"
)

// Options configure a browser and all its drivers.
type Options struct {
	// Path is the browser's program. If it is empty, one is looked for.
	Path   string
	Headed bool
	// Stock leaves out the flags that speed the browser up, and keeps the real clock.
	Stock bool
	// Solo says that one driver works at a time, which allows a faster way to draw.
	Solo bool
	// NoSandbox turns the browser's sandbox off, which is always so for root.
	NoSandbox bool
	// Vault resolves the secrets that actions name, and redacts all that is reported.
	Vault *secret.Vault
	// Allow names the hosts that belong to the app besides the target, and
	// LoginHosts those that are open only while logging in.
	Allow, LoginHosts []string
	Offline, ReadOnly bool
	// ByHand makes every host a login host, for a person who signs in.
	ByHand bool
	// Insecure accepts any certificate.
	Insecure bool
	Viewport Viewport
	// Locale is a language tag such as "de-DE".
	Locale string
	// Selectors are matched in every observation.
	Selectors []string
	// Mask selects what screenshots must not show, besides secrets.
	Mask []string
	// Patience is how long a page may be silent on an idle machine before it counts as
	// frozen, and half of how long a server may take. Zero means six seconds.
	Patience time.Duration

	hostRules string // maps made-up hosts to loopback in tests
}

// A Viewport is the size of a page in CSS pixels. Zero means 1280 by 800.
type Viewport struct{ Width, Height int }

// Six seconds outlast the start-up of a heavy app on a busy machine.
const defaultPatience = 6 * time.Second

// A Browser is one browser process, which is replaced if it dies. It is safe for
// concurrent use.
type Browser struct {
	options  Options
	wall     *confine.Wall
	resolver confine.Resolver
	scripts  scriptCache
	layouts  layoutCache
	endless  endlessRequests

	mu      sync.Mutex
	current *instance
	closed  bool
}

// Launch starts a browser. The context bounds only the start.
func Launch(ctx context.Context, options Options) (*Browser, error) {
	var err error
	if options.Path, err = Find(options.Path, options.Headed); err != nil {
		return nil, err
	}
	if options.Vault == nil {
		options.Vault = secret.NewVault()
	}
	if options.Viewport.Width <= 0 || options.Viewport.Height <= 0 {
		options.Viewport = Viewport{1280, 800}
	}
	if options.Patience <= 0 {
		options.Patience = defaultPatience
	}
	b := &Browser{options: options}
	if b.wall, err = confine.NewWall(); err != nil {
		return nil, err
	}
	if _, err := b.running(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// running returns the browser's process, and starts one if there is none.
func (b *Browser) running(ctx context.Context) (*instance, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, errors.New("the browser is closed")
	}
	if b.current != nil {
		if b.current.alive() {
			return b.current, nil
		}
		_ = b.current.stop() // a folder that is left behind must not end the run
	}
	var err error
	b.current, err = startInstance(ctx, &b.options, b.wall)
	return b.current, err
}

// Pid returns the id of the browser's main process, or 0 if none is running.
func (b *Browser) Pid() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current == nil {
		return 0
	}
	return b.current.process.Pid()
}

func (b *Browser) lastWords() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current == nil {
		return ""
	}
	return b.current.output.lastWords()
}

// Close ends the browser and removes its profile.
func (b *Browser) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	err := b.wall.Close()
	if b.current != nil {
		err = errors.Join(err, b.current.stop())
		b.current = nil
	}
	return err
}
