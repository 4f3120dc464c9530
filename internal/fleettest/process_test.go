package fleettest

import (
	"bytes"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/cli"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/store/storetest"
)

// roleVariable makes a copy of the test binary act as Rummage, or serve a site.
const roleVariable = "FLEETTEST_ROLE"

// patience is far longer than any wait here, even on a busy machine.
const patience = 90 * time.Second

// postgres serves every test that does not stop its server.
var postgres *storetest.Server

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "rummage":
		signals := make(chan os.Signal, 2)
		signal.Notify(signals, os.Interrupt)
		os.Exit(cli.Main(&cli.Env{Args: os.Args[1:], LookupEnv: os.LookupEnv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: signals}))
	case "site":
		log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], &site{}))
	}
	postgres = must(storetest.StartPostgres())
	code := m.Run()
	if err := postgres.Close(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ready(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// A process is one run of the command line, with a folder of its own.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	out    string
	output bytes.Buffer
	ended  chan struct{}
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	dir := t.TempDir()
	p := &process{t: t, out: filepath.Join(dir, "out"), ended: make(chan struct{})}
	p.cmd = exec.Command(must(os.Executable()), slices.Concat(args[:1], []string{"--out", p.out}, args[1:])...)
	p.cmd.Dir, p.cmd.Env = dir, append(os.Environ(), roleVariable+"=rummage")
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = p.cmd.Wait(); close(p.ended) }()
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s printed:\n%s", args[0], &p.output)
		}
	})
	return p
}

// explore starts one worker, whose requests carry its name. Later flags win.
func explore(t *testing.T, name, location string, args ...string) *process {
	t.Helper()
	return start(t, append([]string{"explore", "--store", location, "--run", "fleet", "--cookie", "visitor=" + name,
		"--offline", "--workers", "1", "--strategy", "shared", "--time", patience.String()}, args...)...)
}

func configFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rummage.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.ended
}

func (p *process) interrupt() { _ = p.cmd.Process.Signal(os.Interrupt) }

// exits waits for the process, and checks its exit code and what it printed.
func (p *process) exits(code int, texts ...string) *process {
	p.t.Helper()
	<-p.ended
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("exit code %d, want %d", got, code)
	}
	for _, text := range texts {
		if !strings.Contains(p.output.String(), text) {
			p.t.Errorf("the output lacks %q", text)
		}
	}
	return p
}

// hides checks that a password is in no output and no file of a process that has ended.
func (p *process) hides(password string) *process {
	p.t.Helper()
	if strings.Contains(p.output.String(), password) {
		p.t.Error("the password was printed")
	}
	_ = filepath.WalkDir(p.cmd.Dir, func(path string, _ os.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(password)) {
			p.t.Errorf("the password is in %s", path)
		}
		return nil
	})
	return p
}

func (p *process) summary() report.Summary { return must(report.Read(p.out)) }

// wholeRun returns what `rummage report` makes of the store.
func wholeRun(t *testing.T, location string, code int) *process {
	t.Helper()
	return start(t, "report", "--store", location, "--run", "fleet").exits(code)
}

func records(t *testing.T, location, kind string) (all []store.Record) {
	t.Helper()
	st := must(store.OpenReadOnly(t.Context(), location, "fleet"))
	defer func() { _ = st.Close() }()
	for reader := st.Follow(kind); ; {
		some := must(reader.Next(t.Context()))
		if len(some) == 0 {
			return all
		}
		all = append(all, some...)
	}
}

// steps counts each worker's stored steps, and checks that none is missing or there twice.
func steps(t *testing.T, location string) map[int]int {
	t.Helper()
	counts := map[int]int{}
	for _, record := range records(t, location, "step") {
		var id model.StepID
		if err := json.Unmarshal(record.Body, &id); err != nil || id.Seq != counts[id.Worker] {
			t.Fatalf("the log has step %+v after %d of that worker (%v)", id, counts[id.Worker], err)
		}
		counts[id.Worker]++
	}
	return counts
}
