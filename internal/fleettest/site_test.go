package fleettest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// rooms are the site's pages. Each links to all the others.
var rooms = []string{"", "attic", "cellar", "kitchen"}

const siteStates, siteTransitions = 4, 4 * 3

// A site notes who asked for which page, and when.
type site struct {
	// before, if set, runs first and may hold a request up, or answer it.
	before func(http.ResponseWriter, *http.Request, visit) (answered bool)
	// extra, if set, is added to the start page.
	extra func() string

	mu     sync.Mutex
	visits []visit
}

type visit struct {
	visitor, path string
	// nth counts this visitor's visits, from 1.
	nth int
	at  time.Time
}

func (s *site) serve(t *testing.T) string {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL
}

// by returns the visits of the named visitors.
func (s *site) by(visitors ...string) []visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.visits), func(v visit) bool { return !slices.Contains(visitors, v.visitor) })
}

func (s *site) count(visitor, path string) int {
	return len(slices.DeleteFunc(s.by(visitor), func(v visit) bool { return v.path != path }))
}

// awaitMore waits until a visitor has asked for n more pages.
func (s *site) awaitMore(t *testing.T, visitor string, n int) {
	t.Helper()
	n += len(s.by(visitor))
	eventually(t, visitor+" goes on", func() bool { return len(s.by(visitor)) >= n })
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/favicon.ico" {
		return
	}
	v := visit{path: r.URL.Path, at: time.Now()}
	if cookie, err := r.Cookie("visitor"); err == nil {
		v.visitor = cookie.Value
	}
	v.nth = len(s.by(v.visitor)) + 1
	s.mu.Lock()
	s.visits = append(s.visits, v)
	s.mu.Unlock()
	w.Header().Set("Cache-Control", "no-store")
	if s.before != nil && s.before(w, r, v) {
		return
	}
	fmt.Fprint(w, "<!doctype html><title>House</title><nav>")
	for _, room := range rooms {
		if room != strings.TrimPrefix(v.path, "/") {
			fmt.Fprintf(w, `<a href="/%s">Go %s</a> `, room, room)
		}
	}
	fmt.Fprint(w, "</nav>")
	if v.path == "/" && s.extra != nil {
		fmt.Fprint(w, s.extra())
	}
}

// meet holds up a visit until the visitors a and b have both come.
func (s *site) meet(r *http.Request, v visit) {
	for v.visitor != "" && r.Context().Err() == nil && (len(s.by("a")) == 0 || len(s.by("b")) == 0) {
		time.Sleep(10 * time.Millisecond)
	}
}
