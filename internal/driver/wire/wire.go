// Package wire has the players that speak HTTP, WebSocket and line-based TCP.
package wire

import (
	"crypto/tls"
	"fmt"
	"net/http"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/app"
)

// A message is held whole in memory, by each of perhaps thousands of players.
const maxMessage = 8 << 20

// tooLarge ends a walk, since a finding would blame the server for a limit of Rummage's.
type tooLarge struct{}

func (tooLarge) Error() string {
	return fmt.Sprintf("the server sent a message that is larger than the limit of %d MB", maxMessage>>20)
}
func (tooLarge) Is(target error) bool { return target == extend.ErrBadMessage }

type dialer struct{ insecure bool }

func (d dialer) transport() *http.Transport {
	return &http.Transport{DialContext: app.Dial, TLSClientConfig: &tls.Config{InsecureSkipVerify: d.insecure}}
}

// Protocols returns the players by the URL scheme of their targets. With
// insecure they accept any TLS certificate.
func Protocols(insecure bool) map[string]extend.Dial {
	d := dialer{insecure}
	return map[string]extend.Dial{"http": d.http, "https": d.http, "ws": d.webSocket, "wss": d.webSocket, "tcp": d.tcp, "tls": d.tcp}
}
