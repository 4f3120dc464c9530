// Package porttest finds a port for a program that a test starts.
package porttest

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// Free returns a port of loopback on which nothing listens. It is below those
// that the system hands out, so no listener or connection gets it by chance.
func Free(t testing.TB) int {
	t.Helper()
	const lowest, handedOut, tries = 11_000, 32_768, 100
	for range tries {
		port := lowest + rand.IntN(handedOut-lowest)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil && listener.Close() == nil {
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}
