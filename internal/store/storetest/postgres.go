// Package storetest gives tests and benchmarks a real PostgreSQL server, and a
// proxy that can cut its connections.
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	user = "rummage"
	// Recovery after a crash takes a second or two, and far longer on a busy machine.
	startTimeout = time.Minute
)

// A Server is PostgreSQL in a temporary folder, listening on loopback.
type Server struct {
	// Password is random, so a test can search any output for it.
	Password string
	// Address is the host and port, which stay the same across restarts.
	Address string

	programs, dir string
	attributes    *syscall.SysProcAttr
	process       *os.Process
	exited        chan struct{}
	stores        atomic.Int64
}

// Postgres starts a server that ends with the test.
func Postgres(t testing.TB) *Server {
	t.Helper()
	server, err := StartPostgres()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

// StartPostgres starts a server. Root runs it as nobody, as PostgreSQL demands.
func StartPostgres() (*Server, error) {
	programs, err := findPrograms()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rummage-postgres-")
	if err != nil {
		return nil, err
	}
	s := &Server{Password: rand.Text(), programs: programs, dir: dir}
	if err = s.create(); err == nil {
		err = s.Start()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func findPrograms() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errors.New("PostgreSQL is not installed\nInstall it (apt-get install postgresql), or put initdb on the PATH")
}

func (s *Server) create() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // it keeps the port while initdb runs
	s.Address = listener.Addr().String()
	if err := os.WriteFile(filepath.Join(s.dir, "password"), []byte(s.Password), 0o644); err != nil {
		return err
	}
	if s.attributes, err = handOver(s.dir); err != nil {
		return err
	}
	initdb := s.command("initdb", "--username", user, "--pwfile", "password", "--auth", "scram-sha-256",
		"--encoding", "UTF8", "--no-locale", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.programs, program), append([]string{"-D", "data"}, args...)...)
	cmd.Dir, cmd.SysProcAttr = s.dir, s.attributes
	return cmd
}

// Start starts a stopped server again, and waits until it answers.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	host, port, _ := net.SplitHostPort(s.Address)
	cmd := s.command("postgres", "-h", host, "-p", port, "-k", "", "-N", "200")
	cmd.Stderr = log
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// Linux ends the server with the thread that started it, so no other goroutine may have that thread and end it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		started <- cmd.Start()
		_ = cmd.Wait()
		close(exited)
	}()
	if err := <-started; err != nil {
		return err
	}
	s.process, s.exited = cmd.Process, exited
	deadline := time.After(startTimeout)
	for s.Exec(s.URL("postgres"), "SELECT 1") != nil {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("PostgreSQL did not start:\n%s", output)
	}
	return nil
}

// Stop ends the server as a crash would, with no checkpoint.
func (s *Server) Stop() {
	if s.process == nil {
		return
	}
	if s.process.Signal(syscall.SIGQUIT) != nil {
		_ = s.process.Kill()
	}
	<-s.exited
	s.process = nil
}

// Close stops the server and removes its folder.
func (s *Server) Close() error {
	s.Stop()
	return os.RemoveAll(s.dir)
}

// URL returns the address of one of the server's databases, with the password.
func (s *Server) URL(database string) string {
	u := url.URL{Scheme: "postgres", User: url.UserPassword(user, s.Password), Host: s.Address, Path: database, RawQuery: "sslmode=disable"}
	return u.String()
}

// NewStore returns the URL of a store that is empty and has no tables yet. It is
// a schema of its own, which is far quicker to make than a database.
func (s *Server) NewStore() (string, error) {
	schema := "store" + strconv.FormatInt(s.stores.Add(1), 10)
	return s.URL("postgres") + "&search_path=" + schema, s.Exec(s.URL("postgres"), "CREATE SCHEMA "+schema)
}

// Exec runs SQL in the database at a URL.
func (s *Server) Exec(location, sql string) error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, location)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}
