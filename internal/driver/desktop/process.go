package desktop

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/coverage/jacoco"
	"github.com/rummage-test/rummage/internal/driver/desktop/contain"
	"github.com/rummage-test/rummage/internal/proc"
	"github.com/rummage-test/rummage/ui"
)

// A process is one start of the app.
type process struct {
	*proc.Process
	output *app.Output
	doors  *contain.Doors
	agent  *jacoco.Agent
	hangUp context.CancelFunc
}

// inherited are the user's variables that say how to run programs, and hold no secret.
var inherited = []string{"JAVA_HOME", "TZ", "USER", "LOGNAME"}

// ownNoise matches what comes from the accessibility bridges, which only Rummage has switched on.
var ownNoise = regexp.MustCompile(`^Picked up JAVA_TOOL_OPTIONS|org\.GNOME\.Accessibility\.Atk[^W]|^.*\n\tat org\.GNOME\.|(?i:\b(?:atk|dbind|jaw)[-_]|accessible)[^\n]*assertion|^qt\.accessibility|^\(java:\d+\): GLib-GObject-|^\*\* \(java:\d+\): `)

// glibStamp matches the process and the time around the level of a message of GLib, which would fill a finding's title.
var glibStamp = regexp.MustCompile(`^(?:\*\* )?\([^()\s]+:\d+\): (\S+ \*\*: )[\d:.]+: `)

const calmGTK = "[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\ngtk-overlay-scrolling=0\n"

// launch starts the app with an empty home.
func (d *desk) launch() (p *process, err error) {
	if err := d.furnish(); err != nil {
		return nil, fmt.Errorf("cannot make the app's scratch folders: %w", err)
	}
	p = &process{output: app.NewOutput("stderr", d.Vault.Redact)}
	java := d.javaOptions()
	if d.Coverage {
		flag, err := p.measure(d)
		if err != nil {
			return nil, err
		}
		java = append(java, `"`+flag+`"`) // Its path may have spaces.
	}
	cmd, err := p.command(d, d.appEnvironment(java))
	if err != nil {
		return nil, err
	}
	ctx, hangUp := context.WithCancel(context.Background())
	cmd.Stderr, p.hangUp = p.output, hangUp
	if p.Process, err = proc.Start(cmd); err == nil && p.doors != nil && p.doors.Open(ctx) != nil {
		p.Kill()
		err = startFailure("the sandbox did not start", p.output)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (d *desk) furnish() error {
	home := filepath.Join(d.dir, "home")
	err := errors.Join(removeAll(home), os.MkdirAll(filepath.Join(home, "work"), 0o700),
		os.WriteFile(filepath.Join(d.dir, "hosts"), []byte(contain.Hosts(d.servers)), 0o600))
	if err != nil || d.Stock {
		return err
	}
	for _, version := range []string{"gtk-3.0", "gtk-4.0"} {
		folder := filepath.Join(home, ".config", version)
		err = errors.Join(err, os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "settings.ini"), []byte(calmGTK), 0o600))
	}
	return err
}

// javaOptions go in a variable, which reaches Java through any script that starts it.
func (d *desk) javaOptions() []string {
	options := []string{fmt.Sprintf("-Duser.home=%q", d.home()), "-XX:-UsePerfData"}
	if d.bridge != "" {
		options = append(options, "-Xbootclasspath/a:"+d.bridge, "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper")
	}
	if !d.Stock {
		// The optimising compiler takes more time than it saves in so short a life.
		options = append(options, "-XX:TieredStopAtLevel=1")
	}
	return options
}

func (d *desk) appEnvironment(java []string) []string {
	env := append(d.environment(), "LANG=C.UTF-8", "GDK_BACKEND=x11", "GSETTINGS_BACKEND=keyfile", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0", "GSK_RENDERER=cairo",
		"QT_QPA_PLATFORM=xcb", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "_JAVA_AWT_WM_NONREPARENTING=1")
	if language, region, _ := strings.Cut(d.Locale, "-"); language != "" {
		env = append(env, "LANGUAGE="+strings.ReplaceAll(d.Locale, "-", "_"))
		java = append(java, "-Duser.language="+language, "-Duser.country="+region)
	}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	const javaVariable = "JAVA_TOOL_OPTIONS="
	for _, given := range d.Env {
		if more, ok := strings.CutPrefix(given, javaVariable); ok {
			java = append(java, more)
		}
	}
	return slices.Concat(env, d.Env, []string{javaVariable + strings.Join(java, " ")})
}

// measure prepares the reading of probes, and returns the Java option for it.
func (p *process) measure(d *desk) (string, error) {
	folder, err := os.MkdirTemp(d.dir, "agent")
	if err != nil {
		return "", err
	}
	jar, err := jacoco.WriteAgent(folder)
	if err != nil {
		return "", err
	}
	// A rename replaces whatever the app has left under that name, and follows no link.
	if err := errors.Join(os.Rename(jar, filepath.Join(d.dir, "run", filepath.Base(jar))), os.Remove(folder)); err != nil {
		return "", err
	}
	port, err := app.FreePort()
	p.agent = jacoco.NewAgent(func(ctx context.Context) (net.Conn, error) {
		if p.doors != nil {
			return p.doors.Dial(port)
		}
		return new(net.Dialer).DialContext(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	})
	return jacoco.AgentFlag(filepath.Join(d.run(), filepath.Base(jar)), port), err
}

func (p *process) command(d *desk, env []string) (cmd *exec.Cmd, err error) {
	work := filepath.Join(d.home(), "work")
	if d.Uncontained {
		cmd = contain.Detach(exec.Command(d.command[0], d.command[1:]...))
		cmd.Dir, cmd.Env = work, env
		return cmd, nil
	}
	box := d.box()
	box.Dir, box.Mounts = work, slices.Concat(d.shown, box.Mounts, []contain.Mount{
		{From: filepath.Join(d.dir, "home"), To: containedHome, Writable: true},
		{From: filepath.Join(d.dir, "hosts"), To: "/etc/hosts"},
	})
	if d.Coverage || len(d.servers) > 0 {
		cmd, p.doors, err = box.CommandWithDoors(d.servers, env, d.command...)
		return cmd, err
	}
	cmd = box.Command(d.command...)
	cmd.Env = env
	return cmd, nil
}

// log returns the app's new output, without what Rummage's own setup causes.
func (p *process) log() []ui.Event {
	events := slices.DeleteFunc(p.output.Entries(), func(e ui.Event) bool { return ownNoise.MatchString(e.Message) })
	for i := range events {
		events[i].Message = glibStamp.ReplaceAllString(events[i].Message, "$1")
	}
	return events
}

// exit describes how the process ended.
func (p *process) exit() ui.Event {
	var exit *exec.ExitError
	if !errors.As(p.Err(), &exit) {
		return ui.Event{Kind: ui.Quit}
	}
	// The sandbox, like a shell, reports a signal as 128 plus its number.
	const signalled, signals = 128, 32
	if code := exit.ExitCode(); code > signalled && code < signalled+signals {
		return ui.Event{Kind: ui.Crash, Message: "signal: " + syscall.Signal(code-signalled).String()}
	}
	return ui.Event{Kind: ui.Crash, Message: exit.Error()}
}

func (p *process) close() {
	if p.Process != nil {
		p.Kill()
	}
	p.hangUp()
	if p.doors != nil {
		p.doors.Close()
	}
	if p.agent != nil {
		p.agent.Close()
	}
}
