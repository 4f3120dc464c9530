package contain

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"github.com/rummage-test/rummage/internal/hint"
)

// A Server is one that a contained program may reach, under its usual name and port.
type Server struct {
	// Address is HOST:PORT as the user gave it.
	Address string
	Host    string
	// inside is where the server appears on the sandbox's loopback.
	inside netip.AddrPort
}

// ParseServers checks a list of HOST:PORT.
func ParseServers(addresses []string) ([]Server, error) {
	last := netip.AddrFrom4([4]byte{127, 1, 0, 0})
	places := map[string]netip.Addr{"localhost": netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	seen := map[netip.AddrPort]bool{}
	var servers []Server
	for _, address := range addresses {
		host, portText, _ := net.SplitHostPort(strings.ToLower(address)) // A failure leaves both empty.
		port, err := strconv.ParseUint(portText, 10, 16)
		if err != nil || port == 0 || host == "" || strings.ContainsFunc(host, unicode.IsSpace) {
			return nil, fmt.Errorf("%.80q is not a host and a port, such as localhost:5432", address)
		}
		if ip, err := netip.ParseAddr(host); err == nil {
			if places[host] = ip; !ip.Is4() || !ip.IsLoopback() {
				return nil, hint.Add(fmt.Errorf("the sandbox cannot offer the address %s", host), "Name the server by a host name, here and in the app.")
			}
		} else if !places[host].IsValid() {
			last = last.Next()
			places[host] = last
		}
		if inside := netip.AddrPortFrom(places[host], uint16(port)); !seen[inside] {
			seen[inside] = true
			servers = append(servers, Server{Address: address, Host: host, inside: inside})
		}
	}
	return servers, nil
}

// Hosts returns the content of a sandbox's /etc/hosts.
func Hosts(servers []Server) string {
	hosts := "127.0.0.1 localhost\n"
	for _, s := range servers {
		hosts += s.inside.Addr().String() + " " + s.Host + "\n"
	}
	return hosts
}

// relay passes the listener's connections on to the server, until the listener is closed.
func (s Server) relay(ctx context.Context, listener net.Listener) {
	for {
		inner, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { _ = inner.Close() }()
			// The app sees a server that is down as one that hangs up.
			if outer, err := new(net.Dialer).DialContext(ctx, "tcp", s.Address); err == nil {
				splice(ctx, inner.(*net.TCPConn), outer.(*net.TCPConn))
			}
		}()
	}
}

// splice copies both ways. An error on either side is passed on as the end of the stream.
func splice(ctx context.Context, inner, outer *net.TCPConn) {
	hangUp := func() { _, _ = inner.Close(), outer.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	done := make(chan struct{}, 2)
	for _, way := range [][2]*net.TCPConn{{inner, outer}, {outer, inner}} {
		go func() {
			_, _ = io.Copy(way[0], way[1])
			_ = way[0].CloseWrite()
			done <- struct{}{}
		}()
	}
	<-done
	<-done
}
