package storetest

import (
	"os"
	"syscall"
)

// nobody is the user and group that own nothing else.
const nobody = 65534

// handOver prepares dir for the server, and returns the attributes of a process
// that may use it and that ends with this one.
func handOver(dir string) (*syscall.SysProcAttr, error) {
	attributes := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return attributes, nil
	}
	attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return attributes, os.Chown(dir, nobody, nobody)
}
