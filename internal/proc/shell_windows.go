package proc

import (
	"os/exec"
	"syscall"
)

// Shell returns the command that runs a line in the system's shell.
func Shell(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	// Go's own quoting of arguments is not the one that cmd.exe reads.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}
