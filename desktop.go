package rummage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/coverage"
	"github.com/rummage-test/rummage/internal/driver/desktop"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/login"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

// DesktopOptions name a desktop app, and say what it may use of the machine.
type DesktopOptions struct {
	// Command is a desktop app's program and its arguments, in place of target.
	Command []string `yaml:"command"`
	// Env has variables for the command, which gets almost none of Rummage's own.
	Env map[string]string `yaml:"env"`
	// Readable lists further files and folders that the command may read.
	Readable []string `yaml:"readable" config:"path"`
	// Writable lists files and folders that the command may change, and delete.
	Writable []string `yaml:"writable" config:"path"`
	// Servers lists what the command may connect to, each as HOST:PORT.
	Servers []string `yaml:"servers"`
	// Uncontained runs the command without a sandbox, with all the user's files and network.
	Uncontained bool `yaml:"-"`
	// CommandDir is where the command's relative paths start. The default is Dir.
	CommandDir string `yaml:"-"`
}

// desktopClient runs a copy of a desktop app for each driver.
type desktopClient struct {
	app     *desktop.App
	dialogs *login.Dialogs
}

func newDesktop(o *Options, vault *secret.Vault, selectors []string) (c *desktopClient, err error) {
	d := &o.Desktop
	var env []string
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		env = append(env, name+"="+d.Env[name])
	}
	c = new(desktopClient)
	if c.dialogs, err = login.NewDialogs(o.Login, vault); err != nil {
		return nil, err
	}
	c.app, err = desktop.Prepare(desktop.Options{
		Command: d.Command, Dir: cmp.Or(d.CommandDir, o.Dir), Env: env,
		Uncontained: d.Uncontained, Readable: d.Readable, Writable: d.Writable, Servers: d.Servers,
		Screen: image.Pt(o.Viewport.Width, o.Viewport.Height), Locale: o.Locale, StartTimeout: o.StartTimeout,
		Selectors: selectors, Mask: o.Mask, Vault: vault,
	})
	return c, err
}

func (*desktopClient) warm(context.Context, bool) error { return nil }

func (c *desktopClient) newDriver(ctx context.Context, _ string, worker int, stock bool) (ui.Driver, error) {
	app := *c.app
	app.Stock = stock
	driver, err := app.NewDriver(ctx)
	if err != nil {
		return nil, err
	}
	return c.dialogs.Wrap(driver, worker), nil
}

func (c *desktopClient) newMeasured(ctx context.Context, _ string, worker int) (ui.Driver, coverage.Probe, error) {
	app := *c.app
	app.Coverage = true
	driver, err := app.NewDriver(ctx)
	if err != nil {
		return nil, nil, err
	}
	return c.dialogs.Wrap(driver, worker), func(ctx context.Context) (reading coverage.Reading, err error) {
		reading.Classes, err = driver.Probes(ctx)
		return reading, err
	}, nil
}

// close has nothing to do, as each driver ends its own copy of the app.
func (*desktopClient) close() {}

func (o *Options) isDesktop() bool { return len(o.Desktop.Command) > 0 }

// validateDesktop refuses the options that a desktop app, or a web app, would not obey.
func (o *Options) validateDesktop() error {
	if !o.isDesktop() {
		return nil
	}
	for _, option := range []struct {
		key, remedy string
		set         bool
	}{
		{"target", "Give a URL or a command, not both.", o.Target != "" || len(o.Targets) > 0},
		{"start", "Start the app's server yourself, and name it with --server HOST:PORT.", o.Start != ""},
		{"read-only", "A contained app changes only its scratch folders.", o.ReadOnly},
		{"allow", "Name a server with --server HOST:PORT.", len(o.Allow) > 0},
		{"headed", "It runs on a display of its own. `rummage spy` and the report show pictures of it.", o.Headed},
		{"offline", "Only the sandbox keeps it off the network.", o.Offline && o.Desktop.Uncontained},
	} {
		if option.set {
			return invalid(option.key, hint.Add(errors.New("it does not apply to this desktop app"), "%s", option.remedy))
		}
	}
	return nil
}

// selfContained reports whether the app keeps nothing from one start to the next.
func (d *DesktopOptions) selfContained() bool {
	return !d.Uncontained && len(d.Writable)+len(d.Servers) == 0
}

// unnamedCommand refuses to run a command that comes from a file, which anybody may have written.
func unnamedCommand(source, target string) error {
	return hint.Add(fmt.Errorf("a command that comes from %s is not run (%.300q)", source, app.CommandOf(target)),
		"Name the app after --, or with `command:` in rummage.yaml.")
}
