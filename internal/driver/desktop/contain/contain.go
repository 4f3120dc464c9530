// Package contain runs programs in a bubblewrap sandbox, where they can read the
// system and their own files, write only to scratch folders, and reach no network.
package contain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Program is the tool that builds the sandbox.
const Program = "bwrap"

// system is all that a program sees of the machine. Naming what is shown, not
// what is hidden, also keeps out the sockets of servers, which a read-only mount
// would leave open.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/gnu/store",
	"/var/cache/fontconfig", "/sys/devices/system/cpu",
}

// A Mount shows a file or folder of the machine at a path in the sandbox.
type Mount struct {
	From, To string
	Writable bool
}

// A Box describes a sandbox.
type Box struct {
	// Mounts may lie inside one another.
	Mounts []Mount
	// Dir is the working folder, as the sandbox has it.
	Dir string
	// LowPorts lets the program listen on ports below 1024 of its own loopback.
	LowPorts bool
}

// Command returns the command that runs a program in the sandbox.
func (b Box) Command(command ...string) *exec.Cmd {
	args := []string{"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "localhost", "--proc", "/proc"}
	args = append(args, b.devices()...)
	for _, path := range system {
		if link, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" {
			args = append(args, "--symlink", link, path)
		} else {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	args = append(args, "--tmpfs", "/tmp", "--tmpfs", "/var/tmp", "--dir", "/run")
	for _, m := range slices.SortedStableFunc(slices.Values(b.Mounts), func(m, n Mount) int { return len(m.To) - len(n.To) }) {
		how := "--ro-bind"
		if m.Writable {
			how = "--bind"
		}
		args = append(args, how, m.From, m.To)
	}
	args = append(args, "--remount-ro", "/", "--chdir", b.Dir, "--")
	return Detach(exec.Command(Program, append(args, command...)...))
}

func (b Box) devices() []string {
	if !b.LowPorts {
		return []string{"--dev", "/dev"}
	}
	// To offer terminals, bubblewrap nests a second user namespace, from which a
	// capability does not reach the network.
	args := []string{"--cap-add", "CAP_NET_BIND_SERVICE", "--tmpfs", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"}
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"} {
		args = append(args, "--dev-bind", device, device)
	}
	return args
}
