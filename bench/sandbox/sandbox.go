// Package sandbox runs programs where there is no network but loopback. An
// explorer types addresses into forms and follows links, and apps fetch them.
package sandbox

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
)

// roleVariable tells a copy of this program which sandbox it was started in.
const roleVariable = "RUMMAGE_BENCH_SANDBOX"

// Port is where a server listens inside its sandbox.
const Port = "8080"

// Self returns a command that runs this program again in a sandbox.
func Self(args ...string) (*exec.Cmd, error) { return again("self", args) }

// Inside reports whether Self started this process.
func Inside() bool { return os.Getenv(roleVariable) == "self" }

// Server returns a command that runs a server in a sandbox of its own, without
// privileges. Connections to door, a listening socket, are passed on to Port.
// The server owns dir and starts in it.
func Server(door *os.File, dir string, args ...string) (*exec.Cmd, error) {
	if err := handOver(dir); err != nil {
		return nil, err
	}
	cmd, err := again("server", args)
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.ExtraFiles = dir, []*os.File{door}
	return cmd, nil
}

func again(role string, args []string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd, isolate(cmd)
}

// Init must come first in main. It finishes the set-up of a sandbox that this
// process was started in, and does not return in that of a server.
func Init() {
	role := os.Getenv(roleVariable)
	if role == "" {
		return
	}
	err := raiseLoopback()
	if err == nil && role == "server" {
		err = fmt.Errorf("the server has ended: %w", serve(os.Args[1:]))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(2)
	}
}

func serve(args []string) error {
	door, err := net.FileListener(os.NewFile(3, "door"))
	if err != nil {
		return err
	}
	go func() {
		for {
			outer, err := door.Accept()
			if err != nil {
				return
			}
			go relay(outer)
		}
	}()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := dropPrivileges(cmd); err != nil {
		return err
	}
	return cmd.Run()
}

// relay has nobody to tell of an error: the client sees its connection close.
func relay(outer net.Conn) {
	defer func() { _ = outer.Close() }()
	inner, err := net.Dial("tcp", "127.0.0.1:"+Port)
	if err != nil {
		return
	}
	defer func() { _ = inner.Close() }()
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.(*net.TCPConn).CloseWrite()
	}
	var both sync.WaitGroup
	both.Go(func() { pass(inner, outer) })
	pass(outer, inner)
	both.Wait()
}
