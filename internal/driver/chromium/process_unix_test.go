//go:build unix

package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// isRunning reports whether any process of a group has not yet ended.
func isRunning(t *testing.T, group int) bool {
	list, err := exec.Command("ps", "-A", "-o", "pgid=,stat=").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		if fields := strings.Fields(line); fields[0] == fmt.Sprint(group) && fields[1][0] != 'Z' {
			return true
		}
	}
	return false
}

func awaitNothingLeft(t *testing.T, group int, folder string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		_, err := os.Stat(folder)
		if err != nil && !isRunning(t, group) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("running: %v; %s: %v", isRunning(t, group), folder, err)
		}
	}
}

func TestNothingOutlivesClose(t *testing.T) {
	b, err := Launch(t.Context(), Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	visitIn(t, b, pages{"/": "Hello"})
	group, profile := b.Pid(), b.current.profile
	equal(t, "running", isRunning(t, group), true)
	equal(t, "error", b.Close(), nil)
	awaitNothingLeft(t, group, profile)
}

func TestNothingOutlivesAKill(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(os.Args[0], "-test.run=^$")
	cmd.Env = append(os.Environ(), holdBrowser+"=1")
	_, _ = cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var group int
	var profile string
	_, err := fmt.Fscan(out, &group, &profile)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if err != nil {
		t.Fatal(err)
	}
	awaitNothingLeft(t, group, profile)
}

func TestAFailedStartNamesTheRemedy(t *testing.T) {
	for says, want := range map[string]string{"FATAL: No usable sandbox!": "--no-sandbox", "Missing X server or $DISPLAY": "xvfb-run", "usage: cat": "--browser"} {
		path := filepath.Join(t.TempDir(), "browser")
		if err := os.WriteFile(path, []byte("#!/bin/sh\necho '"+says+"' >&2\nexit 1\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		if _, err := Launch(t.Context(), Options{Path: path}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v", says, err)
		}
	}
}

func TestAMissingBrowserSaysHowToInstallOne(t *testing.T) {
	if _, err := Find("/no/such/browser", false); err == nil || !strings.Contains(err.Error(), "--browser") {
		t.Errorf("error = %v", err)
	}
	for system, want := range map[string]string{"linux": "apt install", "darwin": "brew install", "windows": "winget install"} {
		equal(t, system, strings.Contains(installAdvice(system, false), want), true)
		equal(t, "a headed run takes the shell", strings.Contains(fmt.Sprint(candidates(system, true)), "shell"), false)
	}
}

func TestTheFullBrowser(t *testing.T) {
	path, err := Find("", true)
	if err != nil {
		t.Fatal(err)
	}
	h := visitIn(t, launch(t, Options{Path: path}), pages{"/": `<a href=/next target=_blank>Next</a>`, "/next": `<button onclick="setTimeout(say, 900, 'done')">Go</button>`})
	h.Click("Next")
	h.Click("Go")
	h.Shows("done")
}
