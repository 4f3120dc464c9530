// Package proc starts programs that cannot outlive Rummage, and neither can
// anything that they start.
package proc

import (
	"os/exec"
	"sync"
	"time"
)

// Two seconds let a server close its files, and keep Ctrl-C prompt.
const grace = 2 * time.Second

// A Process is a running program with its descendants.
type Process struct {
	cmd  *exec.Cmd
	tree *tree
	done chan struct{}
	err  error
	end  sync.Once
}

// Start starts cmd and waits for it in the background. The caller must call Stop
// or Kill, even if the program ends by itself. If Rummage is killed first, the
// tree is ended and, except on Windows, the scratch folders are removed.
func Start(cmd *exec.Cmd, scratch ...string) (*Process, error) {
	if cmd.WaitDelay == 0 {
		// A descendant that holds the output open must not hide the program's end.
		cmd.WaitDelay = grace / 4
	}
	t, err := startTree(cmd, scratch)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, tree: t, done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.done)
	}()
	return p, nil
}

// Pid returns the program's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed when the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err waits for the program to end, and returns what exec.Cmd.Wait did.
func (p *Process) Err() error {
	<-p.done
	return p.err
}

// Stop asks the whole tree to end, kills what is left after a short while, and
// returns once the program has ended.
func (p *Process) Stop() { p.stop(grace) }

// Kill is Stop without the asking.
func (p *Process) Kill() { p.stop(0) }

func (p *Process) stop(patience time.Duration) {
	p.end.Do(func() {
		if patience > 0 && p.tree.interrupt() {
			select {
			case <-p.done:
			case <-time.After(patience):
			}
		}
		p.tree.kill()
	})
	<-p.done
}
