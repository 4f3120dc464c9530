package html

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/store"
)

const (
	// The page is made again no sooner than this, and at most a tenth of the time, which workers need more.
	freshFor   = time.Second
	restFactor = 10
)

// A Server shows a run on loopback while it goes on.
type Server struct {
	// URL is the report's address.
	URL    string
	server *http.Server
	store  *store.Store

	mu    sync.Mutex
	run   follower
	page  []byte
	album album
	stale time.Time
}

// Serve starts a server on a free port. It reads the run only while somebody is looking.
func Serve(run Live) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot serve the report: %w", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String() + "/", store: run.Store, run: follower{Live: run}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.servePage)
	routes.HandleFunc("GET /"+PicturesFolder+"/{file}", s.servePicture)
	s.server = &http.Server{Handler: onlyLoopback(routes), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }() // It ends only by Close.
	return s, nil
}

// Close stops the server.
func (s *Server) Close() { _ = s.server.Close() } // Nothing is lost with a connection.

// onlyLoopback refuses a site that has pointed its own name at this machine.
func onlyLoopback(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host, _, _ := net.SplitHostPort(r.Host); !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) {
			http.Error(w, "The report is served to localhost only.", http.StatusForbidden)
			return
		}
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	page, err := s.latest(r.Context())
	if err != nil {
		http.Error(w, "Cannot read the run: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(page) // A reader that has left needs no answer.
}

func (s *Server) latest(ctx context.Context) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	began := time.Now()
	if began.Before(s.stale) {
		return s.page, nil
	}
	src, err := s.run.current(ctx)
	if err != nil {
		return nil, err
	}
	page, pictures, err := build(ctx, src, true)
	if err != nil {
		return nil, err
	}
	s.page, s.album = page, pictures
	s.stale = began.Add(max(freshFor, restFactor*time.Since(began)))
	return s.page, nil
}

func (s *Server) servePicture(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	key := s.album.keys[strings.TrimSuffix(r.PathValue("file"), ".jpg")]
	s.mu.Unlock()
	if key == "" {
		http.NotFound(w, r)
		return
	}
	picture, err := s.store.Blob(r.Context(), key)
	if err != nil {
		http.Error(w, "Cannot read the picture: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	w.Header().Set("Cache-Control", "private, max-age=86400, immutable")
	_, _ = w.Write(picture) // A reader that has left needs no answer.
}
