//go:build !linux

package jacoco

import "net"

func quickAck(net.Conn) {}
