package storetest

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// A Proxy stands between a store and PostgreSQL, on loopback.
type Proxy struct {
	// Address replaces the server's in a URL.
	Address string

	server      string
	silent      atomic.Bool
	loseCommits atomic.Int64
	lost        atomic.Int64
	mu          sync.Mutex
	connections []net.Conn
}

// NewProxy starts a proxy for the server, which ends with the test.
func NewProxy(t testing.TB, server *Server) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Address: listener.Addr().String(), server: server.Address}
	t.Cleanup(func() { _ = listener.Close(); p.Drop() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p
}

// Drop closes every connection. New ones are still accepted.
func (p *Proxy) Drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.connections {
		_ = conn.Close()
	}
	p.connections = nil
}

// SetSilent makes the proxy discard all traffic and close nothing, as a broken
// network does, or stop doing so.
func (p *Proxy) SetSilent(silent bool) { p.silent.Store(silent) }

// LoseCommits drops the connections of the next n transactions after the server
// has committed them, and before the client hears of it.
func (p *Proxy) LoseCommits(n int) { p.loseCommits.Store(int64(n)) }

// LostCommits counts the commits that LoseCommits has kept from a client.
func (p *Proxy) LostCommits() int { return int(p.lost.Load()) }

func (p *Proxy) serve(client net.Conn) {
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		_ = client.Close()
		return
	}
	p.mu.Lock()
	p.connections = append(p.connections, client, server)
	p.mu.Unlock()
	go p.forward(server, client)
	p.forward(client, server)
}

// committed is PostgreSQL's CommandComplete message for a commit.
var committed = []byte("C\x00\x00\x00\x0bCOMMIT\x00")

func (p *Proxy) forward(to, from net.Conn) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if p.silent.Load() {
			if err != nil {
				return
			}
			continue
		}
		if bytes.Contains(buffer[:n], committed) && p.loseCommits.Add(-1) >= 0 {
			p.lost.Add(1)
			break
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			break
		}
	}
	_ = to.Close()
	_ = from.Close()
}
