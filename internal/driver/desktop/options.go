// Package desktop drives a Linux desktop app: Swing, GTK or Qt. Each driver has a
// display, a session bus and scratch folders of its own. It observes through
// AT-SPI, and acts with a real pointer and keyboard.
package desktop

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/driver/desktop/contain"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/secret"
)

// Options say which app to run and how.
type Options struct {
	// Command is the program and its arguments. Paths in it are taken from Dir.
	Command []string
	Dir     string
	// Env has further variables for the app, as NAME=VALUE.
	Env []string
	// Uncontained runs the app without a sandbox.
	Uncontained bool
	// Readable and Writable are further paths that a contained app can use.
	Readable, Writable []string
	// Servers are the HOST:PORT that a contained app can reach.
	Servers []string
	// Coverage loads JaCoCo's agent into a Java app, for Driver.Probes.
	Coverage bool
	// Stock leaves animations and Java's compiler as a user has them.
	Stock bool
	// Screen is the size of the display. The default is 1920x1080.
	Screen image.Point
	// Locale is a language tag such as de-DE.
	Locale string
	// StartTimeout is how long the app may take to show a window. The default is 1m.
	StartTimeout time.Duration
	// FreezeAfter is how long the app may ignore a call. The default is 8s.
	FreezeAfter time.Duration
	// Selectors are matched against widgets. Screenshots hide what Mask matches.
	Selectors, Mask []string
	Vault           *secret.Vault
}

const (
	defaultStartTimeout = time.Minute
	// Desktops offer to end an app after five seconds. A busy machine gets some more.
	defaultFreezeAfter = 8 * time.Second
)

// An App is a command that was checked, and for which all that it needs is installed.
type App struct {
	Options
	command          []string
	shown            []contain.Mount
	servers          []contain.Server
	registry         string
	selectors, masks []selector
	// bridge is the jar through which Java shows its widgets, or empty.
	bridge string
}

var (
	registryPaths = []string{"/usr/libexec/at-spi2-registryd", "/usr/lib/at-spi2-core/at-spi2-registryd", "/usr/lib/at-spi2-registryd"}
	bridgePaths   = []string{"/usr/share/java/java-atk-wrapper.jar", "/usr/lib64/java-atk-wrapper/java-atk-wrapper.jar"}
)

// Prepare checks the options and the machine. It starts nothing.
func Prepare(o Options) (a *App, err error) {
	if runtime.GOOS != "linux" {
		return nil, hint.Add(errors.New("desktop testing needs Linux"), "Run Rummage and the app in a Linux container or virtual machine.")
	}
	o.Screen = cmp.Or(o.Screen, image.Pt(1920, 1080))
	o.StartTimeout, o.FreezeAfter = cmp.Or(o.StartTimeout, defaultStartTimeout), cmp.Or(o.FreezeAfter, defaultFreezeAfter)
	a = &App{Options: o, registry: firstFile(registryPaths), bridge: firstFile(bridgePaths)}
	var own []string
	if a.command, own, err = contain.Resolve(o.Command, o.Dir); err != nil {
		return nil, err
	}
	if a.servers, err = contain.ParseServers(o.Servers); err != nil {
		return nil, err
	}
	for i, path := range slices.Concat(o.Writable, o.Readable, own) {
		if path, err = filepath.Abs(path); err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot open a path to the app: %w", err)
		}
		writable := slices.ContainsFunc(a.shown, func(m contain.Mount) bool { return m.Writable && contain.Inside(path, m.From) })
		if !writable {
			a.shown = append(a.shown, contain.Mount{From: path, To: path, Writable: i < len(o.Writable)})
		}
	}
	if a.selectors, err = compile(o.Selectors); err != nil {
		return nil, err
	}
	if a.masks, err = compile(o.Mask); err != nil {
		return nil, err
	}
	return a, a.checkInstalled()
}

// ClassPaths returns the jar or the class path that the app's command names.
func (a *App) ClassPaths() []string { return contain.ClassPaths(a.command) }

func firstFile(paths []string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func (a *App) checkInstalled() error {
	java := filepath.Base(a.command[0]) == "java"
	var things, packages []string
	for _, need := range []struct {
		thing, from string
		there       bool
	}{
		{"Xvfb", "xvfb", installed("Xvfb")},
		{"dbus-daemon", "dbus-daemon", installed("dbus-daemon")},
		{"the accessibility registry", "at-spi2-core", a.registry != ""},
		{"bubblewrap", "bubblewrap", a.Uncontained || installed(contain.Program)},
		{"Java's accessibility bridge", "libatk-wrapper-java-jni", !java || a.bridge != ""},
		{"xprop", "x11-utils", !java || installed("xprop")},
	} {
		if !need.there {
			things, packages = append(things, need.thing), append(packages, need.from)
		}
	}
	if len(things) == 0 {
		return nil
	}
	return hint.Add(fmt.Errorf("desktop testing needs %s, which this machine lacks", strings.Join(things, ", ")),
		"On Debian or Ubuntu, run: sudo apt-get install %s", strings.Join(packages, " "))
}
