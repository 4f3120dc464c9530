// Package wire has the players that speak HTTP, WebSocket and line-based TCP.
package wire

import "github.com/rummage-test/rummage/extend"

// A message is held whole in memory, by each of perhaps thousands of players.
const maxMessage = 8 << 20

// Protocols returns the players by the URL scheme of their targets.
func Protocols() map[string]extend.Dial {
	return map[string]extend.Dial{
		"http": DialHTTP, "https": DialHTTP,
		"ws": DialWebSocket, "wss": DialWebSocket,
		"tcp": DialTCP, "tls": DialTCP,
	}
}
