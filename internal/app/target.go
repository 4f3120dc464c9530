package app

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/hint"
)

// PortPlaceholder stands for an instance's port in a target, a command or a path.
const PortPlaceholder = "{port}"

// An unreachable target is reported within 5 s of launch.
const reachTimeout = 3500 * time.Millisecond

// ParseTarget reads the address of a web app. A host on loopback needs no scheme.
func ParseTarget(target string) (*url.URL, error) {
	filled := strings.ReplaceAll(target, PortPlaceholder, "1")
	u, err := url.Parse(filled)
	if err != nil {
		// The error's own text would repeat a password in the URL.
		return nil, malformed("it is malformed")
	}
	port, _ := strconv.Atoi(u.Port())
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, malformed("it does not start with http:// or https://")
	case u.Hostname() == "":
		return nil, malformed("it names no host")
	case u.Port() != "" && (port < 1 || port > 65535):
		return nil, malformed("its port is not between 1 and 65535")
	}
	return u, nil
}

func malformed(why string) error {
	return hint.Add(fmt.Errorf("not a usable URL: %s", why), "Give the app's full address, such as http://localhost:3000.")
}

// Complete puts http:// in front of a target such as localhost:3000.
func Complete(target string) string {
	target = strings.TrimSpace(target)
	if u, err := ParseTarget("http://" + target); err == nil && !strings.Contains(target, "://") && IsLoopback(u.Hostname()) {
		return "http://" + target
	}
	return target
}

// IsLoopback reports whether a host can only be this machine.
func IsLoopback(host string) bool {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	// Many servers print the unspecified address as the one to open.
	return confine.IsLoopback(host) || net.ParseIP(host).IsUnspecified()
}

// Dial resolves names under .localhost to this machine, as browsers do.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if host, port, err := net.SplitHostPort(address); err == nil && strings.HasSuffix(host, ".localhost") {
		address = net.JoinHostPort("localhost", port)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// reach connects to a target. It sends no request, which could use up a one-time link.
func reach(ctx context.Context, target string, insecure bool) error {
	u, err := ParseTarget(target)
	if err != nil {
		return err
	}
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: u}); proxy != nil && !IsLoopback(u.Hostname()) {
		return nil // Only the proxy can tell, and the first action asks it.
	}
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	port := u.Port()
	if port == "" {
		port = u.Scheme
	}
	conn, err := Dial(ctx, "tcp", net.JoinHostPort(u.Hostname(), port))
	if err != nil {
		return unreachable(u, err)
	}
	defer func() { _ = conn.Close() }()
	if u.Scheme == "https" {
		if err := tls.Client(conn, &tls.Config{ServerName: u.Hostname(), InsecureSkipVerify: insecure}).HandshakeContext(ctx); err != nil {
			return unreachable(u, err)
		}
	}
	return nil
}

func unreachable(u *url.URL, err error) error {
	remedy := "Start the app first, or set `start:` in rummage.yaml and Rummage will start it."
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		remedy = "If the certificate is your own, such as a self-signed one, pass --insecure to accept it."
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		err, remedy = errors.New("it does not speak TLS"), "Try http:// in place of https://."
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		err, remedy = errors.New("no such host"), "Check the spelling of the host name."
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %s", reachTimeout)
	}
	for _, isDial := errors.AsType[*net.OpError](err); isDial && errors.Unwrap(err) != nil; {
		err = errors.Unwrap(err)
	}
	return hint.Add(fmt.Errorf("cannot reach %s://%s: %w", u.Scheme, u.Host, err), "%s", remedy)
}
