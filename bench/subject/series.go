package subject

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rummage-test/rummage/internal/coverage/lines"
)

// A Series serves one copy after another, all at one address and logged in.
type Series struct {
	// URL is the start page.
	URL string
	// Next is an address that puts the next copy in place; the first request puts the first.
	// Lines is one that answers with LCOV of the copy's lines that it has not yet told of.
	Next, Lines string

	front, control Copy
	current        atomic.Pointer[Copy]

	mu      sync.Mutex
	waiting []*Copy
	told    lines.Ledger
}

// NewSeries serves copies of one subject, and closes each when the next takes its place.
func NewSeries(copies []*Copy) (*Series, error) {
	s := &Series{waiting: copies}
	s.current.Store(copies[0])
	control := http.NewServeMux()
	control.Handle("/next", answer(s.next))
	control.Handle("/lines", answer(s.news))
	if err := errors.Join(s.control.serve(control), s.front.serve(newProxy(s.forward))); err != nil {
		s.Close()
		return nil, err
	}
	s.URL = s.front.URL + strings.SplitN(copies[0].URL, "/", 4)[3]
	s.Next, s.Lines = s.control.URL+"next", s.control.URL+"lines"
	return s, nil
}

// Close stops answering. It leaves the copies as they are.
func (s *Series) Close() {
	s.front.Close()
	s.control.Close()
}

func (s *Series) next() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		return nil, errors.New("no fresh copy is left")
	}
	if old := s.current.Swap(s.waiting[0]); old != s.waiting[0] {
		old.Close()
	}
	s.waiting, s.told = s.waiting[1:], lines.Ledger{}
	return nil, nil
}

// forward adds the login cookies, since each copy has its own.
func (s *Series) forward(r *httputil.ProxyRequest) {
	c := s.current.Load()
	address, _ := url.Parse(c.URL) // The copy has answered there.
	r.Out.URL.Scheme, r.Out.URL.Host = address.Scheme, address.Host
	for _, cookie := range c.Cookies {
		name, value, _ := strings.Cut(cookie, "=")
		if _, err := r.In.Cookie(name); err != nil {
			r.Out.AddCookie(&http.Cookie{Name: name, Value: value})
		}
	}
}

func (s *Series) news() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	coverage, err := s.current.Load().Coverage()
	var files []lines.File
	for name, times := range coverage.Files {
		file := lines.File{Name: name}
		for number, ran := range times {
			file.Lines = append(file.Lines, lines.Line{Number: number, Ran: !ran.IsZero()})
		}
		files = append(files, file)
	}
	_, files = s.told.Add(files)
	return lines.LCOV(files), err
}

func answer(body func() ([]byte, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		data, err := body()
		if err != nil {
			log.Print(err)
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_, _ = w.Write(data) // The asker may have left.
	}
}

// newProxy passes requests on with their own Host.
func newProxy(rewrite func(*httputil.ProxyRequest)) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: rewrite, Transport: &http.Transport{MaxIdleConnsPerHost: 64},
		ErrorLog: log.New(io.Discard, "", 0), // Browsers drop requests all the time.
	}
}
