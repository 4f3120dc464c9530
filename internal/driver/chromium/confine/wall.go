package confine

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"
)

// A Wall is a proxy that refuses everything. It stops what request interception
// never sees: WebSockets, and connections that the browser opens by itself.
type Wall struct {
	server  *http.Server
	address string
}

// NewWall starts a wall on loopback.
func NewWall() (*Wall, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot listen on loopback: %w", err)
	}
	refuse := func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "blocked by Rummage", http.StatusForbidden)
	}
	w := &Wall{&http.Server{Handler: http.HandlerFunc(refuse), ReadHeaderTimeout: time.Minute}, listener.Addr().String()}
	go func() { _ = w.server.Serve(listener) }() // ends with Close
	return w, nil
}

// Close stops the wall.
func (w *Wall) Close() error { return w.server.Close() }

// ForAll returns the browser's proxy setting that sends everything to the wall.
func (w *Wall) ForAll() string { return "http://" + w.address }

// ForSockets returns the setting that sends only WebSockets to the wall. They
// prefer the entry for other schemes, which is called socks whatever it speaks.
// Reads take the proxy of the environment, if there is one.
func (w *Wall) ForSockets() string {
	setting := ""
	for _, scheme := range []string{"http", "https"} {
		route := "direct://"
		if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: scheme, Host: "example.com"}}); proxy != nil {
			route = proxy.Scheme + "://" + proxy.Host
		}
		setting += scheme + "=" + route + ";"
	}
	return setting + "socks=" + w.ForAll()
}

// A Resolver tells which host names lead to private addresses. It is safe for concurrent use.
type Resolver struct {
	// Lookup replaces the system's name resolution if it is set.
	Lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	private sync.Map
}

// IsPrivate reports whether any of a host's addresses is private. A name that does
// not resolve is left to fail in the browser.
func (r *Resolver) IsPrivate(host string) bool {
	if known, ok := r.private.Load(host); ok {
		return known == true
	}
	const slowestAnswer = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), slowestAnswer)
	defer cancel()
	lookup := r.Lookup
	if lookup == nil {
		lookup = net.DefaultResolver.LookupNetIP
	}
	addresses, err := lookup(ctx, "ip", host)
	private := slices.ContainsFunc(addresses, IsPrivate)
	if err == nil {
		r.private.Store(host, private)
	}
	return private
}
