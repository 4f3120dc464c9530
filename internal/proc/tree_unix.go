//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// The guard reads the group's id, then blocks on a pipe that only Rummage holds
// open. The system closes that pipe however Rummage ends.
const guardScript = `read group || exit; read never; kill -s KILL -- "-$group"; [ $# = 0 ] || { sleep 1; rm -rf -- "$@"; }`

// A tree is a process group, and a guard that kills it when Rummage dies.
type tree struct {
	group int
	guard *exec.Cmd
	leash io.WriteCloser
}

func startTree(cmd *exec.Cmd, scratch []string) (*tree, error) {
	t := &tree{guard: exec.Command("/bin/sh", append([]string{"-c", guardScript, "rummage-guard"}, scratch...)...)}
	t.guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	if t.leash, err = t.guard.StdinPipe(); err == nil {
		err = t.guard.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the shell that cleans up after %s: %w", cmd.Path, err)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = !cmd.SysProcAttr.Setsid
	if err := cmd.Start(); err != nil {
		t.dismissGuard()
		return nil, err
	}
	t.group = cmd.Process.Pid
	if _, err := fmt.Fprintln(t.leash, t.group); err != nil {
		t.kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("the shell that cleans up after %s has ended: %w", cmd.Path, err)
	}
	return t, nil
}

func (t *tree) interrupt() bool { return syscall.Kill(-t.group, syscall.SIGTERM) == nil }

func (t *tree) kill() {
	_ = syscall.Kill(-t.group, syscall.SIGKILL) // fails only if the group is gone
	t.dismissGuard()
}

func (t *tree) dismissGuard() {
	_ = t.guard.Process.Kill()
	_ = t.guard.Wait() // reports the kill
}
