package coverage

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/coverage/jacoco"
	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/proc"
)

const (
	// The LCOV of a million lines has about 15 MB.
	maxReport = 128 << 20
	// The start of a command's complaints says what is wrong.
	maxComplaint = 300
	// Converting a large app's coverage takes seconds.
	pollPatience = 30 * time.Second
	// An agent answers in milliseconds, and workers wait for it.
	agentPatience = 5 * time.Second
)

// A head keeps the start of what is written to it.
type head struct {
	text  bytes.Buffer
	limit int
}

func (h *head) Write(p []byte) (int, error) {
	h.text.Write(p[:min(len(p), h.limit-h.text.Len())])
	return len(p), nil
}

// serverProbe asks a server's command or URL, for one caller at a time.
func (r *Recorder) serverProbe(server Server) Probe {
	var mu sync.Mutex
	return func(ctx context.Context) (reading Reading, err error) {
		mu.Lock()
		defer mu.Unlock()
		ctx, cancel := context.WithTimeout(ctx, pollPatience)
		defer cancel()
		out := &head{limit: maxReport + 1}
		if server.URL != "" {
			err = r.fetch(ctx, server.URL, out)
		} else {
			err = r.run(ctx, server.Command, out)
		}
		if err != nil {
			return reading, err
		}
		if out.text.Len() > maxReport {
			return reading, fmt.Errorf("the coverage is larger than the limit of %d MB", maxReport>>20)
		}
		reading.Files, err = lines.Parse(r.Redact(out.text.String()))
		return reading, err
	}
}

func (r *Recorder) fetch(ctx context.Context, address string, out io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	transport := &http.Transport{DialContext: app.Dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: r.Insecure}}
	// The client follows no redirect, which could lead to a host that nobody named.
	client := http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL.Redacted(), response.Status)
	}
	_, err = io.Copy(out, io.LimitReader(response.Body, maxReport+1))
	return err
}

func (r *Recorder) run(ctx context.Context, command string, out io.Writer) error {
	cmd, complaint := proc.Shell(command), &head{limit: 100 * maxComplaint}
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.Dir, out, complaint
	process, err := proc.Start(cmd)
	if err != nil {
		return err
	}
	defer process.Kill()
	select {
	case <-ctx.Done():
		return fmt.Errorf("its command did not end in time: %w", ctx.Err())
	case <-process.Done():
	}
	if err := process.Err(); err != nil {
		return fmt.Errorf("its command failed (%w): %.*s", err, maxComplaint, strings.TrimSpace(r.Redact(complaint.text.String())))
	}
	return nil
}

// agentProbe asks JaCoCo's agent in a server, for one caller at a time.
func agentProbe(address string) (probe Probe, disconnect func()) {
	var mu sync.Mutex
	agent := jacoco.NewAgent(func(ctx context.Context) (net.Conn, error) { return app.Dial(ctx, "tcp", address) })
	return func(ctx context.Context) (reading Reading, err error) {
		mu.Lock()
		defer mu.Unlock()
		ctx, cancel := context.WithTimeout(ctx, agentPatience)
		defer cancel()
		reading.Classes, err = agent.Dump(ctx)
		return reading, err
	}, agent.Close
}
