//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("the benchmarks need Linux, whose network namespaces keep the apps and tools on loopback")

func isolate(*exec.Cmd) error        { return errNotLinux }
func raiseLoopback() error           { return errNotLinux }
func handOver(string) error          { return errNotLinux }
func dropPrivileges(*exec.Cmd) error { return errNotLinux }
