package subject

import (
	"bytes"
	_ "embed" // for count.js
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"
)

//go:embed count.js
var countInPage string

// probes records when each probe of some scripts first ran in any browser.
type probes struct {
	mu    sync.Mutex
	first []time.Time
}

// serveProbed answers at c.URL like app, but with probed scripts in place of its own.
// pathOf gives the URL path of a script's file.
func (c *Copy) serveProbed(app http.Handler, root string, scripts []script, pathOf func(file string) string) error {
	p := &probes{}
	mux := http.NewServeMux()
	for _, s := range scripts {
		p.first = append(p.first, make([]time.Time, len(s.lines))...)
		mux.HandleFunc(pathOf(s.file), func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
			w.Header().Set("Cache-Control", "max-age=3600")
			_, _ = io.WriteString(w, s.probed) // The browser may have left.
		})
	}
	mux.HandleFunc("/__ran", p.record)
	pages := WithScript(app, p.tag)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" || strings.HasSuffix(r.URL.Path, ".html") {
			pages.ServeHTTP(w, r)
		} else {
			app.ServeHTTP(w, r)
		}
	})
	c.Coverage = func() (Coverage, error) { return p.coverage(root, scripts), nil }
	return c.serve(mux)
}

// WithScript serves app's pages with a script tag at the start of their head.
func WithScript(app http.Handler, tag func() string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, name := range []string{"If-None-Match", "If-Modified-Since", "Accept-Encoding"} {
			r.Header.Del(name)
		}
		page := httptest.NewRecorder()
		app.ServeHTTP(page, r)
		maps.Copy(w.Header(), page.Header())
		w.Header().Del("Content-Length")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Type", "text/html; charset=utf-8") // The tag may push the page's own charset out of reach.
		w.WriteHeader(page.Code)
		_, _ = w.Write(bytes.Replace(page.Body.Bytes(), []byte("<head>"), []byte("<head>"+tag()), 1))
	})
}

func (p *probes) tag() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	known := bytes.Repeat([]byte("1"), len(p.first))
	for i, ran := range p.first {
		if ran.IsZero() {
			known[i] = '0'
		}
	}
	return fmt.Sprintf(`<script data-known="%s">%s</script>`, known, countInPage)
}

func (p *probes) record(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for number := range strings.SplitSeq(r.URL.RawQuery, ",") {
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(p.first) && p.first[i].IsZero() {
			p.first[i] = time.Now()
		}
	}
	w.WriteHeader(http.StatusOK)
}

func (p *probes) coverage(root string, scripts []script) Coverage {
	p.mu.Lock()
	defer p.mu.Unlock()
	coverage, probe := Coverage{Root: root}, 0
	for _, s := range scripts {
		for _, line := range s.lines {
			coverage.note(s.file, line, p.first[probe])
			probe++
		}
	}
	return coverage
}
