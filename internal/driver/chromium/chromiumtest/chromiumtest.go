// Package chromiumtest gives tests a real browser that stays on loopback.
package chromiumtest

import (
	"context"
	"sync"
	"testing"

	"github.com/rummage-test/rummage/internal/driver/chromium"
)

var shared = sync.OnceValues(func() (*chromium.Browser, error) {
	return chromium.Launch(context.Background(), chromium.Options{Offline: true})
})

// Browser returns the browser that a package's tests share. It ends with the test
// process, and must not be closed.
func Browser(t testing.TB) *chromium.Browser {
	t.Helper()
	browser, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return browser
}

// Launch returns an offline browser of the test's own.
func Launch(t testing.TB, options chromium.Options) *chromium.Browser {
	t.Helper()
	options.Offline = true
	browser, err := chromium.Launch(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := browser.Close(); err != nil {
			t.Error(err)
		}
	})
	return browser
}

// Driver returns a driver of the shared browser, which is closed with the test.
func Driver(t testing.TB, target string) *chromium.Driver {
	t.Helper()
	driver, err := Browser(t).NewDriver(t.Context(), chromium.Tab{Target: target})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = driver.Close() })
	return driver
}
