package app

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/proc"
)

// Often enough that waiting adds nothing noticeable to the app's own start.
const startPoll = 25 * time.Millisecond

// An Instance is one running copy of the app.
type Instance struct {
	// Target is its address.
	Target string

	settings Settings
	// port is what PortPlaceholder stands for.
	port    string
	output  *stream
	journal *journal
	// startup is how long the first start took.
	startup time.Duration

	// life guards the rest.
	life    sync.Mutex
	process *proc.Process
	// crashed is set while the process has ended by itself, and stopped once Rummage has ended it for good.
	crashed, stopped bool
}

// open starts the instance for a slot, or finds it running.
func open(ctx context.Context, settings Settings, slot int) (*Instance, error) {
	in := &Instance{Target: settings.Targets[slot%len(settings.Targets)], settings: settings}
	ownPort := strings.Contains(in.Target, PortPlaceholder) && !IsDesktop(in.Target)
	if ownPort {
		port, err := FreePort()
		if err != nil {
			return nil, err
		}
		in.port = strconv.Itoa(port)
		in.Target = in.fill(in.Target)
	} else if u, err := ParseTarget(in.Target); err == nil {
		in.port = u.Port()
	}
	in.journal = &journal{redact: settings.Redact}
	for _, path := range settings.Logs {
		in.journal.follow(in.fill(path))
	}
	var err error
	switch {
	case IsDesktop(in.Target):
		// Each driver starts a copy of its own.
	case settings.Start == "":
		err = reach(ctx, in.Target, settings.Insecure)
	case slot == 0 || strings.Contains(settings.Start, PortPlaceholder) || ownPort:
		err = in.start(ctx)
	default:
		err = in.await(ctx, nil)
	}
	if err != nil {
		in.Stop()
		return nil, err
	}
	return in, nil
}

// FreePort returns a port of loopback on which nothing listens.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, fmt.Errorf("cannot find a free port: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (in *Instance) fill(text string) string {
	return strings.ReplaceAll(text, PortPlaceholder, in.port)
}

// run starts a shell command that writes to output.
func (in *Instance) run(command string, output *stream) (*proc.Process, error) {
	cmd := proc.Shell(in.fill(command))
	cmd.Dir, cmd.Stdout, cmd.Stderr = in.settings.Dir, output, output
	// Dev servers open the user's own browser unless told not to, and Python holds back its output.
	cmd.Env = append(os.Environ(), "BROWSER=none", "PYTHONUNBUFFERED=1")
	return proc.Start(cmd)
}

func (in *Instance) start(ctx context.Context) error {
	// What runs there already may hold data that the command's instance would not.
	if reach(ctx, in.Target, true) == nil {
		return hint.Add(fmt.Errorf("cannot start the app: something already answers at %s", in.settings.Redact(in.Target)),
			"Stop it, or pass --start \"\" to explore what runs there.")
	}
	in.output = &stream{name: "start"}
	in.journal.sources = append(in.journal.sources, in.output)
	began := time.Now()
	defer func() { in.startup = time.Since(began) }()
	return in.launch(ctx)
}

// launch runs the start command, and waits for the app.
func (in *Instance) launch(ctx context.Context) error {
	process, err := in.run(in.settings.Start, in.output)
	if err != nil {
		return fmt.Errorf("cannot run the `start:` command: %w", err)
	}
	in.process = process
	if err := in.await(ctx, in.process.Done()); err != nil {
		return in.withOutput(err, in.output)
	}
	return nil
}

// await waits until the instance serves pages, or its process has ended.
func (in *Instance) await(ctx context.Context, ended <-chan struct{}) error {
	waiting, cancel := context.WithTimeout(ctx, in.settings.StartTimeout)
	defer cancel()
	for {
		status, err := in.knock(waiting)
		// These three come from a proxy or a server that is up before the app is.
		if err == nil && status != http.StatusBadGateway && status != http.StatusServiceUnavailable && status != http.StatusGatewayTimeout {
			return nil
		}
		if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
			return reach(ctx, in.Target, false)
		}
		select {
		case <-time.After(startPoll):
		case <-ended:
			return hint.Add(fmt.Errorf("the `start:` command ended before %s answered", in.settings.Redact(in.Target)),
				"It must run the app in the foreground.")
		case <-waiting.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return ctx.Err()
			}
			return hint.Add(fmt.Errorf("the app did not answer at %s in time", in.settings.Redact(in.Target)),
				"Check that `start:` serves this address, or raise `start-timeout:` (now %s) and --time.", in.settings.StartTimeout)
		}
	}
}

// knock asks whether the app is up yet.
func (in *Instance) knock(ctx context.Context) (status int, err error) {
	if in.settings.NotHTTP {
		return 0, reach(ctx, in.Target, in.settings.Insecure)
	}
	return in.request(ctx, http.MethodGet, in.Target)
}

// request returns the status of one request, without following a redirect.
func (in *Instance) request(ctx context.Context, method, address string) (int, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return 0, err
	}
	if password, ok := req.URL.User.Password(); ok {
		req.SetBasicAuth(req.URL.User.Username(), password)
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: Dial, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: in.settings.Insecure},
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}

// withOutput adds a command's last lines to an error.
func (in *Instance) withOutput(err error, output *stream) error {
	// A screenful, which holds the end of most stack traces.
	const shown = 15
	lines := strings.Split(strings.TrimSpace(clean(in.settings.Redact(string(output.last())))), "\n")
	if lines[0] == "" || errors.Is(err, context.Canceled) {
		return err
	}
	return hint.Add(err, "Its last output:\n  %s", strings.Join(lines[max(0, len(lines)-shown):], "\n  "))
}

// Stop ends the instance's processes, if Rummage started them.
func (in *Instance) Stop() {
	in.life.Lock()
	defer in.life.Unlock()
	if in.stopped = true; in.process != nil {
		in.process.Stop()
	}
}
