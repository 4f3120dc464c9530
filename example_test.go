package rummage_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/ui"
)

func scratchFolder() (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	return dir, func() { _ = os.RemoveAll(dir) }
}

func ExampleExplore() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><h1>Cart</h1><button onclick="throw new Error('no price')">Pay</button>`)
	}))
	defer server.Close()
	out, remove := scratchFolder()
	defer remove()

	result, err := rummage.Explore(context.Background(), rummage.Options{Target: server.URL, Out: out, Offline: true, StopAtComplete: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Printf("%s: %s after %d step\n", f.Oracle, f.Status, f.Steps)
	}
	// Output: exception: reproduced after 1 step
}

// This chooses its actions itself.
func ExampleOpen() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><button onclick="this.textContent = 'Paid'">Pay</button>`)
	}))
	defer server.Close()
	ctx := context.Background()
	app, err := rummage.Open(ctx, rummage.Options{Target: server.URL, Offline: true})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = app.Close() }()
	driver, err := app.NewDriver(ctx, 0)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = driver.Close() }()

	start, err := driver.Do(ctx, ui.Action{Verb: ui.Restart})
	if err != nil {
		log.Fatal(err)
	}
	after, err := driver.Do(ctx, ui.Action{Verb: ui.Click, Target: start.Observation.Target(0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(after.Observation.Widgets[0].Label)
	// Output: Paid
}

// An echo is a player whose system answers each message with itself.
type echo struct{}

func (echo) Send(_ context.Context, m extend.Message) (*extend.Message, error) { return &m, nil }
func (echo) Receive(context.Context) (extend.Message, error) {
	return extend.Message{}, errors.ErrUnsupported
}
func (echo) Close() error { return nil }

func dialEcho(context.Context, string, map[string]string) (extend.Player, error) { return echo{}, nil }

// This walks a chart over a protocol that Rummage does not know.
func ExampleWalk() {
	ctx := context.Background()
	dir, remove := scratchFolder()
	defer remove()
	for name, text := range map[string]string{
		"call.yaml":          "initial: Quiet\ntransitions: [Quiet -> Heard: shout, Heard -> Quiet: whisper]",
		"call.bindings.yaml": "triggers:\n  shout: {send: HELLO, expect: reply.text === 'HELLO'}\n  whisper: {send: bye}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			log.Fatal(err)
		}
	}

	result, err := rummage.Walk(ctx, rummage.Options{Out: filepath.Join(dir, "out")}, rummage.ChartOptions{
		File:      filepath.Join(dir, "call.yaml"),
		Target:    "echo://localhost",
		Protocols: map[string]extend.Dial{"echo": dialEcho},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Unvisited, "unvisited,", len(result.Findings), "findings")
	// Output: 0 unvisited, 0 findings
}
