// Package subject runs the apps that tools are measured on. Each run gets a fresh
// copy, whose lines are counted on the app's side so that all tools count alike.
package subject

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rummage-test/rummage/bench/sandbox"
	"github.com/rummage-test/rummage/internal/demo"
	"github.com/rummage-test/rummage/internal/proc"
)

// Node-RED, the slowest, starts in 3 s on an idle machine.
const startTimeout = time.Minute

// A Subject is an app.
type Subject struct {
	Name string
	// fetch returns the folder of the app's packages, downloading them if need be.
	fetch func() (string, error)
	start func(ctx context.Context, c *Copy, packages string) error
}

// All lists the subjects.
var All = []Subject{
	{"dokuwiki", fetchDokuWiki, startDokuWiki},
	{"dokuwiki-admin", fetchDokuWiki, startDokuWikiAdmin},
	{"phpliteadmin", fetchPHPLiteAdmin, startPHPLiteAdmin},
	{"node-red", fetchNodeRED, startNodeRED},
	{"todomvc", fetchTodoMVC, startTodoMVC},
	{"shaarli", fetchShaarli, startShaarli},
	{"svg-edit", fetchSVGEdit, startSVGEdit},
	FromHandler("demo", func() http.Handler { return demo.Handler(demo.Options{Faults: true}) }),
	FromHandler("demo-sound", func() http.Handler { return demo.Handler(demo.Options{}) }),
}

// FromHandler makes a subject of an app written in Go. Its lines are not counted.
func FromHandler(name string, fresh func() http.Handler) Subject {
	return Subject{name, func() (string, error) { return "", nil }, func(_ context.Context, c *Copy, _ string) error {
		return c.serve(fresh())
	}}
}

// Find returns the subject of that name.
func Find(name string) (Subject, error) {
	var names []string
	for _, s := range All {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Subject{}, fmt.Errorf("there is no app %q: choose from %s", name, strings.Join(names, ", "))
}

// Fetch downloads what Start needs, unless it is cached.
func (s Subject) Fetch() error {
	_, err := s.fetch()
	return err
}

// A Copy is one running copy of a subject.
type Copy struct {
	// URL is the start page.
	URL string
	// Cookies log a browser in. Each is NAME=VALUE.
	Cookies []string
	// Log is the file of the server's warnings and errors, if it has one.
	Log string
	// Coverage returns the lines run so far. Its result holds until the next call.
	Coverage func() (Coverage, error)

	dir     string
	closers []func()
}

// Start runs a fresh copy, and returns once it answers.
func (s Subject) Start(ctx context.Context) (*Copy, error) {
	packages, err := s.fetch()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rummage-bench-")
	if err != nil {
		return nil, err
	}
	c := &Copy{dir: dir, Coverage: func() (Coverage, error) { return Coverage{}, nil }}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.start(ctx, c, packages); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot start %s: %w", s.Name, err)
	}
	return c, nil
}

// Close stops the copy and removes its files.
func (c *Copy) Close() {
	for _, stop := range slices.Backward(c.closers) {
		stop()
	}
	c.closers = nil
	_ = os.RemoveAll(c.dir) // What stays is in the temporary folder.
}

// listen opens the port that c.URL then names.
func (c *Copy) listen() (*net.TCPListener, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, func() { _ = listener.Close() })
	c.URL = "http://" + listener.Addr().String() + "/"
	return listener, nil
}

// serve answers at c.URL from this process.
func (c *Copy) serve(h http.Handler) error {
	listener, err := c.listen()
	if err != nil {
		return err
	}
	server := &http.Server{Handler: h}
	c.closers = append(c.closers, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	return nil
}

// output is the file that holds what the server printed.
func (c *Copy) output() string { return filepath.Join(c.dir, "output.log") }

// spawn answers at c.URL, which ends in page, from a program in a sandbox.
func (c *Copy) spawn(ctx context.Context, page string, env []string, args ...string) error {
	listener, err := c.listen()
	if err != nil {
		return err
	}
	c.URL += page
	door, err := listener.File()
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(door.Close(), listener.Close()) }() // The sandbox has its own copy.
	output, err := os.Create(c.output())
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()
	cmd, err := sandbox.Server(door, c.dir, args...)
	if err != nil {
		return err
	}
	cmd.Env = append(append(cmd.Env, "HOME="+c.dir, "TMPDIR="+c.dir), env...)
	cmd.Stdout, cmd.Stderr = output, output
	server, err := proc.Start(cmd, c.dir)
	if err != nil {
		return err
	}
	c.closers = append(c.closers, server.Kill)
	return c.await(ctx, server)
}

func (c *Copy) await(ctx context.Context, server *proc.Process) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-server.Done()
		cancel()
	}()
	for {
		_, err := newClient().send(ctx, c.URL, nil)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			output, _ := os.ReadFile(c.output())
			return fmt.Errorf("%w. The server printed:\n%s", err, output[max(0, len(output)-2000):])
		}
		time.Sleep(50 * time.Millisecond)
	}
}
