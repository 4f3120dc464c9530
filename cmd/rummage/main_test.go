//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/report"
)

// patience bounds a wait that a loaded machine may stretch.
const patience = 6 * time.Minute

// TestMain makes the test binary the command, so that the tests run real processes.
func TestMain(m *testing.M) {
	if os.Getenv("RUMMAGE_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

// A user has a working folder, a temporary folder and an environment.
type user struct {
	*testing.T
	dir, tmp string
	env      []string
	stdin    io.Reader
	// program and account are those of the tests themselves, unless changed.
	program string
	account *syscall.Credential
	// groups are the process groups in which its processes have been seen.
	groups map[int]bool
}

func newUser(t *testing.T) *user {
	// The browser's socket path must be short, which a test's own folder is not.
	tmp := must(os.MkdirTemp("", "t"))
	t.Cleanup(func() { _ = os.RemoveAll(tmp) })
	return &user{T: t, dir: t.TempDir(), tmp: tmp, program: must(os.Executable()), groups: map[int]bool{}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (u *user) write(name, text string) {
	must(0, os.MkdirAll(filepath.Dir(filepath.Join(u.dir, name)), 0o700))
	must(0, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o700))
}

// A command is a process of Rummage.
type command struct {
	*exec.Cmd
	user           *user
	stdout, stderr bytes.Buffer
}

func (u *user) start(args ...string) *command {
	ctx, cancel := context.WithTimeout(u.Context(), patience)
	u.Cleanup(cancel)
	c := &command{Cmd: exec.CommandContext(ctx, u.program, args...), user: u}
	c.Dir, c.Stdin, c.Stdout, c.Stderr = u.dir, u.stdin, &c.stdout, &c.stderr
	c.Env = append(append(os.Environ(), "RUMMAGE_TEST_MAIN=1", "TMPDIR="+u.tmp), u.env...)
	c.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Credential: u.account}
	must(0, c.Start())
	return c
}

// expect waits for the exit code, checks that the output holds each part, and returns it.
func (c *command) expect(code int, parts ...string) string {
	c.user.Helper()
	_ = c.Wait() // The code says it all.
	output := c.stdout.String() + c.stderr.String()
	if got := c.ProcessState.ExitCode(); got != code {
		c.user.Fatalf("%v exited with %d, not %d:\n%s", c.Args[1:], got, code, output)
	}
	for _, part := range parts {
		if !strings.Contains(output, part) {
			c.user.Errorf("%v did not print %q:\n%s", c.Args[1:], part, output)
		}
	}
	return output
}

// explore starts a run with one worker in the folder out.
func (u *user) explore(target, out string, flags ...string) *command {
	return u.start(append([]string{"explore", target, "--offline", "--workers", "1", "--seed", "1", "--out", out}, flags...)...)
}

func (u *user) summary(out string) report.Summary {
	return must(report.Read(filepath.Join(u.dir, out)))
}

// eventually waits for a condition.
func (u *user) eventually(what string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("waited in vain until %s", what)
		}
	}
}

// processes returns the processes that descend from this user's commands.
func (u *user) processes() (found []string) {
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		environ, _ := os.ReadFile(dir + "/environ")
		args, _ := os.ReadFile(dir + "/cmdline")
		// A browser's helpers write over their environment, but keep their folder.
		folder, _ := os.Readlink(dir + "/cwd")
		ours := folder == u.dir || bytes.Contains(environ, []byte(u.tmp+"\x00")) || bytes.Contains(args, []byte(u.tmp+"/"))
		// In its sandbox a renderer keeps neither, and is known by the browser's process group.
		group, err := syscall.Getpgid(must(strconv.Atoi(filepath.Base(dir))))
		if ours && err == nil && group != syscall.Getpgrp() {
			u.groups[group] = true
		}
		if ours || u.groups[group] && len(args) > 0 {
			found = append(found, strings.ReplaceAll(string(args), "\x00", " "))
		}
	}
	return found
}

func (u *user) expectNothingLeft() {
	u.Helper()
	u.eventually("no process is left", func() bool { return len(u.processes()) == 0 })
	u.eventually("no temporary file is left", func() bool { return len(must(os.ReadDir(u.tmp))) == 0 })
}

// A site serves fixed pages, and keeps the requests for them.
type site struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
}

func newSite(t *testing.T, pages map[string]string) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, ok := pages[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		s.mu.Lock()
		s.seen = append(s.seen, r.Method+" "+r.URL.RequestURI())
		s.mu.Unlock()
		fmt.Fprintf(w, "<!doctype html><title>Site</title><h1>Page %s</h1>%s", r.URL.Path, page)
	}))
	t.Cleanup(s.Close)
	return s
}

// requests returns the requests so far.
func (s *site) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]string{}, s.seen...)
}

// sound is a small app with no fault.
var sound = map[string]string{
	"/":      `<a href="/about">About</a> <a href="/find">Find</a>`,
	"/about": `<a href="/">Home</a> <a href="/team">Team</a>`,
	"/team":  `<a href="/">Home</a>`,
	"/find":  `<a href="/">Home</a> <form><label>Name <input name="q"></label><button>Go</button></form>`,
}
