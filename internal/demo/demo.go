// Package demo is a small tea shop with planted faults, for trying Rummage out
// and for measuring it. All that a visitor changes belongs to that visitor's
// cookie, so workers and replays do not disturb each other.
package demo

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"time"
)

//go:embed pages static
var files embed.FS

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"money": func(cents int) string { return fmt.Sprintf("$%d.%02d", cents/100, cents%100) },
}).ParseFS(files, "pages/*.html"))

// The longest honest form, a review, is well under this.
const maxFormBytes = 64 << 10

// Options choose how the shop behaves.
type Options struct {
	// Faults switches on everything that the list Faults describes.
	Faults bool
	// Latency is how long each page and form takes, as on a server with work to do.
	Latency time.Duration
}

type shop struct {
	faults   bool
	latency  time.Duration
	visitors visitors
}

// A view is a page's template and its data.
type view struct {
	Template string
	Title    string
	Data     any
	// Redirect, if set, is answered in place of a page.
	Redirect string
	Status   int
}

// A handler answers one request while it holds the visitor's lock.
type handler func(*http.Request, *visitor) view

// Handler returns a new shop, to be served at the root of a host.
func Handler(options Options) http.Handler {
	s := &shop{faults: options.Faults, latency: options.Latency}
	mux := http.NewServeMux()
	for pattern, h := range map[string]handler{
		"GET /{$}":                s.home,
		"GET /search":             s.search,
		"GET /teas/{id}":          s.tea,
		"POST /teas/{id}/reviews": s.review,
		"GET /cart":               s.cart,
		"POST /cart/add":          s.add,
		"POST /cart/more":         s.more,
		"POST /cart/less":         s.less,
		"POST /cart/remove":       s.remove,
		"POST /cart/wrap":         s.wrap,
		"GET /checkout/{stage}":   s.checkout,
		"POST /checkout/address":  s.address,
		"POST /checkout/delivery": s.delivery,
		"POST /checkout/place":    s.place,
		"GET /orders":             s.orders,
		"GET /orders/{id}":        s.order,
		"GET /help":               plain("help", "Help"),
		"GET /help/shipping":      plain("shipping", "Shipping"),
		"GET /help/returns":       s.returns,
		"/":                       func(*http.Request, *visitor) view { return notFound },
	} {
		mux.Handle(pattern, s.serve(h))
	}
	mux.HandleFunc("GET /api/stock/{id}", s.stock)
	mux.Handle("GET /static/", cached(http.FileServerFS(files)))
	return mux
}

var (
	notFound = view{Template: "missing", Title: "Page not found", Status: http.StatusNotFound}
	failed   = view{Template: "failed", Title: "Sorry", Status: http.StatusInternalServerError}
)

func plain(name, title string) handler {
	return func(*http.Request, *visitor) view { return view{Template: name, Title: title} }
}

func redirect(to string) view { return view{Redirect: to} }

func cached(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=600")
		h.ServeHTTP(w, r)
	})
}

func (s *shop) serve(h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(s.latency)
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		v := s.visitors.find(w, r)
		v.mu.Lock()
		defer v.mu.Unlock()
		page := h(r, v)
		if page.Redirect != "" {
			http.Redirect(w, r, page.Redirect, http.StatusSeeOther)
			return
		}
		if r.Method == http.MethodGet {
			w.Header().Set("Cache-Control", "no-store")
		}
		s.render(w, v, page)
	})
}

func (s *shop) render(w http.ResponseWriter, v *visitor, page view) {
	data := map[string]any{
		"Title": page.Title, "Data": page.Data, "Faults": s.faults,
		"Cart": v.basket, "Form": v.rejected,
	}
	v.rejected = form{}
	var body bytes.Buffer
	if err := pages.ExecuteTemplate(&body, page.Template, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if page.Status != 0 {
		w.WriteHeader(page.Status)
	}
	_, _ = body.WriteTo(w) // A visitor who has left needs no answer.
}

func (s *shop) returns(*http.Request, *visitor) view {
	if s.faults {
		return notFound
	}
	return view{Template: "returns", Title: "Returns"}
}
