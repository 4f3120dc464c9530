//go:build !linux

package contain

import (
	"context"
	"errors"
	"net"
	"os/exec"
)

// Detach does nothing where there is no sandbox.
func Detach(cmd *exec.Cmd) *exec.Cmd { return cmd }

// Doors are the ways into and out of a sandbox's network, which needs Linux.
type Doors struct{}

// CommandWithDoors needs Linux.
func (Box) CommandWithDoors([]Server, []string, ...string) (*exec.Cmd, *Doors, error) {
	return nil, nil, errors.ErrUnsupported
}

// Open needs Linux.
func (*Doors) Open(context.Context) error { return errors.ErrUnsupported }

// Dial needs Linux.
func (*Doors) Dial(int) (net.Conn, error) { return nil, errors.ErrUnsupported }

// Close does nothing.
func (*Doors) Close() {}
