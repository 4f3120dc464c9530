//go:build linux

package desktop_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/driver/desktop"
	"github.com/rummage-test/rummage/internal/driver/desktop/desktoptest"
	"github.com/rummage-test/rummage/ui"
)

// greeter serves one byte to each caller, and returns its address.
func greeter(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Write([]byte("!"))
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAppReachesOnlyWhatIsOpenedToIt(t *testing.T) {
	home, readable, writable, scratch := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	pantry := desktoptest.Pantry(t)
	t.Setenv("HOME", home)
	t.Setenv("TMPDIR", scratch)
	named, unnamed := strings.Replace(greeter(t), "127.0.0.1", "localhost", 1), greeter(t)
	tries := []struct {
		what      string
		contained bool
	}{
		{"read:" + home, false}, {"write:" + home + "/file", false}, {"write:" + pantry[2] + "/file", false},
		{"read:" + readable, true}, {"write:" + readable + "/file", false}, {"write:" + writable + "/file", true},
		{"write:file", true}, {"dial:" + named, true}, {"dial:" + unnamed, false},
	}
	for _, uncontained := range []bool{false, true} {
		options := desktop.Options{Command: append(pantry, "reach"), Readable: []string{readable}, Writable: []string{writable}, Servers: []string{named}, Uncontained: uncontained}
		for _, try := range tries {
			options.Command = append(options.Command, try.what)
		}
		t.Run(fmt.Sprint("uncontained=", uncontained), func(t *testing.T) {
			u := start(t, options)
			for i, try := range tries {
				u.sees(fmt.Sprint(i+1, " ", try.contained || uncontained))
			}
		})
		if _, err := os.Stat(filepath.Join(writable, "file")); err != nil {
			t.Errorf("what the app wrote is not there: %v", err)
		}
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	t.Setenv("RUMMAGE_PASSWORD", "leaked")
	for script, want := range map[string]string{
		"echo no licence$RUMMAGE_PASSWORD. >&2; exit 4": "(exit status 4)\n  no licence.",
		"kill -SEGV $$": "segmentation fault",
		"true":          "must stay in the foreground",
		"sleep 60":      "no window within 2s",
	} {
		app, err := desktop.Prepare(desktop.Options{Command: []string{"sh", "-c", script}, StartTimeout: 2 * time.Second})
		if err != nil {
			t.Fatal(err)
		}
		driver, err := app.NewDriver(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if _, err = driver.Do(t.Context(), ui.Action{Verb: ui.Restart}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
		_ = driver.Close()
	}
}

func TestBadOptionsAndMissingPackagesAreNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	shell := []string{"/bin/sh"}
	for want, options := range map[string]desktop.Options{
		"apt-get install xvfb dbus-daemon bubblewrap": {Command: shell},
		"cannot run no-such-app":                      {Command: []string{"no-such-app"}},
		"/no/such/folder":                             {Command: shell, Writable: []string{"/no/such/folder"}},
		`"db" is not a host and a port`:               {Command: shell, Servers: []string{"db"}},
		"by a host name":                              {Command: shell, Servers: []string{"192.0.2.1:80"}},
		`"a[" is not a CSS selector`:                  {Command: shell, Selectors: []string{"a["}},
	} {
		if _, err := desktop.Prepare(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
