package cli

import (
	"context"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/report/html"
)

// attended reports whether a person is at the terminal.
func (e *Env) attended() bool {
	ci, _ := e.LookupEnv("CI")
	return ci == "" && isTerminal(e.Stdout) && isTerminal(e.Stderr)
}

// showReport opens a run's report in the person's own browser, if there is a
// person and a display. The results name its path in any case.
func (e *Env) showReport(dir string) {
	path, err := filepath.Abs(filepath.Join(dir, report.PageFile))
	if opener := e.opener(); err == nil && opener != nil && e.attended() {
		// The browser outlives Rummage.
		if cmd := exec.Command(opener[0], append(opener[1:], path)...); cmd.Start() == nil {
			_ = cmd.Process.Release()
		}
	}
}

// opener returns the command that opens a file, or nil where nobody would see it.
func (e *Env) opener() []string {
	set := func(name string) bool {
		value, _ := e.LookupEnv(name)
		return value != ""
	}
	switch {
	case set("SSH_CONNECTION"):
		return nil
	case runtime.GOOS == "darwin":
		return []string{"open"}
	case runtime.GOOS == "windows":
		return []string{"rundll32", "url.dll,FileProtocolHandler"}
	case set("DISPLAY") || set("WAYLAND_DISPLAY"):
		return []string{"xdg-open"}
	}
	return nil
}

// watchRun serves a stored run's report until Ctrl-C.
func (e *Env) watchRun(ctx context.Context, r *storedRun) error {
	server, err := html.Serve(html.Live{Store: r.Store, Target: r.Target, Identity: r.Identity, Policy: r.policy, Dir: r.dir})
	if err != nil {
		return err
	}
	defer server.Close()
	e.say("Watch the run at %s until you press Ctrl-C.", server.URL)
	<-ctx.Done()
	return nil
}

// busy reports whether some worker is on its way to a target right now.
func (r *storedRun) busy(ctx context.Context) bool {
	held, err := r.Store.Held(ctx)
	return err == nil && len(held) > 0
}
