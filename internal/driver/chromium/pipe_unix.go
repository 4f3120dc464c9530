//go:build unix

package chromium

import (
	"os"
	"os/exec"
)

// passPipes gives the browser its ends, which it expects as descriptors 3 and 4.
func passPipes(cmd *exec.Cmd, commands, replies *os.File) {
	cmd.ExtraFiles = []*os.File{commands, replies}
}
