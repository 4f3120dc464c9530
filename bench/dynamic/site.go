// Package dynamic holds a bank and a shop that are full of the things that make a
// state model grow without end: changing rows, prices, order numbers, names that
// users make, calendars, pagers, random ids and random classes. All visitors
// share their data. Each page's title starts with the name of its true screen,
// which identity does not read, so a model can be judged against the truth.
package dynamic

import (
	"embed"
	"html/template"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"
)

//go:embed *.html
var pages embed.FS

// An App is one of the two apps.
type App struct {
	Name string
	// Screens is the true number of screens.
	Screens int
	// New returns a fresh copy.
	New func() http.Handler
}

// Apps lists both.
var Apps = []App{{"bank", bankScreens, newBank}, {"shop", shopScreens, newShop}}

// A site serves one template, and handles one request at a time.
type site struct {
	mu       sync.Mutex
	mux      http.ServeMux
	template *template.Template
}

func newSite(file string) *site {
	s := &site{template: template.Must(template.New(file).Funcs(template.FuncMap{
		"random": random, "clock": func() string { return time.Now().Format("15:04:05") },
	}).ParseFS(pages, file))}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { s.missing(w) })
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mux.ServeHTTP(w, r)
}

// A page is what a template shows.
type page struct {
	// Body names the part of the template, and Screen the true screen.
	Body, Screen string
	Subject      string
	Error        bool
	Data         any
}

func (s *site) show(w http.ResponseWriter, p page) {
	if p.Screen == "" {
		p.Screen = p.Body
	}
	if p.Error {
		p.Screen += " error"
	}
	_ = s.template.Execute(w, p) // The client may have gone.
}

func (s *site) missing(w http.ResponseWriter) {
	w.WriteHeader(http.StatusNotFound)
	s.show(w, page{Body: "missing"})
}

// form serves a page with a form. It is shown again with an error if a field is
// empty, and otherwise accept says where to go on.
func (s *site) form(path string, view func() page, fields []string, accept func(*http.Request) string) {
	s.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		p := view()
		if r.Method == http.MethodPost {
			for _, field := range fields {
				p.Error = p.Error || strings.TrimSpace(r.FormValue(field)) == ""
			}
			if !p.Error {
				http.Redirect(w, r, accept(r), http.StatusSeeOther)
				return
			}
		}
		s.show(w, p)
	})
}

// random returns an id such as frameworks generate.
func random() string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	id := []byte("x")
	for range 11 {
		id = append(id, alphabet[rand.IntN(len(alphabet))])
	}
	return string(id)
}

// A named thing has a page at its slug.
type named struct{ Name, Slug string }

func name(text string) named {
	if runes := []rune(text); len(runes) > 40 {
		text = string(runes[:40])
	}
	slug := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	if slug == "" {
		slug = "unnamed"
	}
	return named{text, slug}
}

func find(all []named, slug string) (named, bool) {
	for _, n := range all {
		if n.Slug == slug {
			return n, true
		}
	}
	return named{}, false
}

// latest returns the last n items.
func latest[T any](all []T, n int) []T { return all[max(0, len(all)-n):] }
