package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/proc"
)

// A cold start from a slow disk takes some seconds. One that takes this long has hung.
const startPatience = 30 * time.Second

// An instance is one life of the browser's process.
type instance struct {
	devtools.Session
	process *proc.Process
	profile string
	pipes   []*os.File
	output  lastOutput

	mu       sync.Mutex
	contexts map[string]*browsing
	targets  map[string]*target // by session
	drawing  *devtools.Call
}

func flags(o *Options, profile string, wall *confine.Wall) []string {
	list := []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profile, "--no-first-run", "--no-default-browser-check", "--no-startup-window",
		// The browser's own traffic goes nowhere. Each context has its own proxy setting.
		"--proxy-server=" + wall.ForAll(), "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-quic", "--no-pings", "--dns-prefetch-disable", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--disable-breakpad", "--disable-extensions", "--disable-default-apps",
		"--password-store=basic", "--use-mock-keychain", "--mute-audio", "--deny-permission-prompts", "--disable-popup-blocking",
		"--disable-search-engine-choice-screen", "--disable-hang-monitor", "--disable-dev-shm-usage", "--disable-smooth-scrolling",
		// Every worker's tab is in the foreground, and all its frames answer in one session.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-site-isolation-trials",
		// Without a mouse attached, pages would be told that nothing can hover.
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
		fmt.Sprintf("--window-size=%d,%d", o.Viewport.Width, o.Viewport.Height), "--lang=" + cmp.Or(o.Locale, "en-US"),
	}
	off := "IsolateSandboxedIframes,OriginKeyedProcessesByDefault,Translate,MediaRouter,OptimizationHints,HttpsUpgrades,AutofillServerCommunication,Prerender2"
	if !o.Stock {
		off += ",RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,DeferRendererTasksAfterInput,PaintHolding"
		// Pages live too briefly to repay compiling on other threads, and come back too soon to drop compiled code.
		// A small young generation keeps each tab's memory down.
		off += ",ScriptStreaming,InlineScriptStreaming,BackgroundResourceFetch,ThreadedPreloadScanner,PrecompileInlineScripts"
		list = append(list, "--disable-ipc-flooding-protection", "--allow-pre-commit-input",
			"--js-flags=--no-flush-bytecode --max-semi-space-size=4 --compile-hints-magic") // the last is for site.compileHint
		// A link's new window then shares its tab's process, where one of its own would take 40 to 100 MB.
		// Contexts never share one.
		list = append(list, "--renderer-process-limit=1")
	}
	list = append(list, "--disable-features="+off)
	if !o.Headed {
		list = append(list, "--headless", "--disable-gpu", "--hide-scrollbars")
	}
	if o.NoSandbox || os.Geteuid() == 0 {
		list = append(list, "--no-sandbox")
	}
	if o.drawsOnDemand() {
		list = append(list, "--enable-begin-frame-control", "--run-all-compositor-stages-before-draw")
	}
	if o.Insecure {
		list = append(list, "--ignore-certificate-errors")
	}
	if o.hostRules != "" {
		list = append(list, "--host-resolver-rules="+o.hostRules)
	}
	return list
}

func startInstance(ctx context.Context, o *Options, wall *confine.Wall) (*instance, error) {
	profile, err := os.MkdirTemp("", "rummage-")
	if err != nil {
		return nil, hint.Add(fmt.Errorf("cannot make the browser's profile: %w", err), "Set TMPDIR to a folder that you can write to.")
	}
	in := &instance{profile: profile, contexts: map[string]*browsing{}, targets: map[string]*target{}}
	cmd := exec.Command(o.Path, flags(o, filepath.Join(profile, "profile"), wall)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "RUMMAGE_") })
	if runtime.GOOS == "linux" {
		cmd.Env = append(cmd.Env, "TMPDIR="+profile) // so that what a killed browser leaves goes with the profile
	}
	cmd.Stderr = &in.output
	if err := in.spawn(cmd); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the browser: %w", err), in.stop())
	}
	limited, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	if err := in.Send("Target.setAutoAttach", autoAttach("page", "service_worker", "shared_worker")).Wait(limited, nil); err != nil {
		_ = in.stop() // the failed start is the news
		return nil, cmp.Or(ctx.Err(), startFailure(o.Path, in.output.String()))
	}
	return in, nil
}

func (in *instance) spawn(cmd *exec.Cmd) error {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = theirCommands.Close() }()
	in.pipes = append(in.pipes, commands)
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = theirReplies.Close() }()
	in.pipes = append(in.pipes, replies)
	passPipes(cmd, theirCommands, theirReplies)
	if in.process, err = proc.Start(cmd, in.profile); err != nil {
		return err
	}
	in.Conn = devtools.New(commands)
	go in.Conn.Serve(replies, in.route)
	return nil
}

func startFailure(path, output string) error {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	lower := strings.ToLower(output)
	switch {
	case strings.Contains(lower, "sandbox") || strings.Contains(lower, "new namespace"):
		return hint.Add(fmt.Errorf("the sandbox of %s cannot start on this machine", path),
			"Allow unprivileged user namespaces (on Ubuntu: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`), or pass --no-sandbox if you trust the app.")
	case strings.Contains(lower, "x server") || strings.Contains(lower, "$display"):
		return hint.Add(fmt.Errorf("%s has no display to open its window on", path), "Leave out --headed, or run under `xvfb-run`.")
	}
	return hint.Add(fmt.Errorf("%s did not start as a browser: %s", path, cmp.Or(lines[len(lines)-1], "it said nothing")),
		"Give --browser the path of Chromium, Chrome or Edge.")
}

// lastOutput keeps as much of the browser's output as explains its end.
type lastOutput struct {
	mu   sync.Mutex
	data []byte
}

func (o *lastOutput) Write(p []byte) (int, error) {
	const limit = 16 << 10
	o.mu.Lock()
	defer o.mu.Unlock()
	o.data = append(o.data, p...)
	o.data = o.data[max(0, len(o.data)-limit):]
	return len(p), nil
}

func (o *lastOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.data)
}

// lastWords returns the browser's last complaint, to follow an error's text.
func (o *lastOutput) lastWords() string {
	for _, line := range slices.Backward(strings.Split(o.String(), "\n")) {
		if (strings.Contains(line, ":FATAL:") || strings.Contains(line, ":ERROR:")) && !strings.Contains(line, "dbus/") {
			return "; it last said: " + line
		}
	}
	return ""
}

func (in *instance) alive() bool {
	select {
	case <-in.Conn.Done():
		return false
	default:
		return true
	}
}

func (in *instance) stop() error {
	if in.process != nil {
		in.process.Kill()
	}
	for _, pipe := range in.pipes {
		_ = pipe.Close() // nothing is buffered
	}
	// A dying process may hold or write a file for a moment longer.
	const tries, pause = 40, 50 * time.Millisecond
	err := os.RemoveAll(in.profile)
	for try := 1; err != nil && try < tries; try++ {
		time.Sleep(pause)
		err = os.RemoveAll(in.profile)
	}
	return err
}
