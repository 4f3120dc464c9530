//go:build !linux

package storetest

import "syscall"

// handOver has nothing to do where tests do not run as root.
func handOver(string) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{}, nil }
