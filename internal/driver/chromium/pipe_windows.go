package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// passPipes gives the browser its ends as inherited handles, and names them in a flag.
func passPipes(cmd *exec.Cmd, commands, replies *os.File) {
	in, out := syscall.Handle(commands.Fd()), syscall.Handle(replies.Fd())
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{in, out}}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", in, out))
}
