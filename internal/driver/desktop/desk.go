package desktop

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/driver/desktop/atspi"
	"github.com/rummage-test/rummage/internal/driver/desktop/contain"
	"github.com/rummage-test/rummage/internal/driver/desktop/x11"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/proc"
)

// Where a contained app finds its folders. They are the same for every worker, so
// that what the app shows of them is too.
const (
	containedHome = "/home/rummage"
	containedRun  = "/run/rummage"
	socketFolder  = "/tmp/.X11-unix"
)

const (
	// A service starts in a tenth of a second on an idle machine.
	serviceTimeout = 30 * time.Second
	startPoll      = 10 * time.Millisecond
)

// The bus has no folder of services, so no message can make it start a program.
const busConfig = `<busconfig><type>session</type><listen>%s</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy>
<limit name="max_replies_per_connection">50000</limit></busconfig>`

// A desk is what outlasts the app's restarts: a display, a bus and a scratch folder.
type desk struct {
	*App
	dir string
	// number is the display's.
	number   int
	display  *x11.Display
	bus      *atspi.Bus
	services []*proc.Process
}

func (a *App) newDesk(ctx context.Context) (_ *desk, err error) {
	// Far from the numbers of real displays, even where it is not in a sandbox.
	const firstNumber, numbers = 1000, 50000
	d := &desk{App: a, number: firstNumber + mathrand.IntN(numbers)}
	if d.dir, err = os.MkdirTemp("", "rummage-desk-"); err != nil {
		return nil, err
	}
	for _, folder := range []string{"run", "x", "home"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(d.dir, folder), 0o700))
	}
	for _, step := range []func(context.Context) error{d.startDisplay, d.startBus, d.startRegistry} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

// home and run return those folders as the app sees them.
func (d *desk) home() string { return d.seen("home", containedHome) }
func (d *desk) run() string  { return d.seen("run", containedRun) }

func (d *desk) seen(folder, contained string) string {
	if d.Uncontained {
		return filepath.Join(d.dir, folder)
	}
	return contained
}

// locate returns the real path of one of the app's sockets, or nothing if it is not in its run folder.
func (d *desk) locate(path string) string {
	relative, err := filepath.Rel(d.run(), path)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	// The app could have made a link that leads elsewhere.
	run, _ := filepath.EvalSymlinks(filepath.Join(d.dir, "run"))
	if path, err = filepath.EvalSymlinks(filepath.Join(run, relative)); err != nil || !contain.Inside(path, run) {
		return ""
	}
	return path
}

func (d *desk) busAddress() string { return "unix:path=" + dbus.EscapeBusAddressValue(d.run()+"/bus") }

// box returns a sandbox that has the desk's sockets.
func (d *desk) box() contain.Box {
	return contain.Box{Dir: "/", Mounts: []contain.Mount{
		{From: filepath.Join(d.dir, "run"), To: containedRun, Writable: true},
		{From: filepath.Join(d.dir, "x"), To: socketFolder, Writable: true},
	}}
}

// environment has nothing of the user's own session, and none of their secrets. It leaves
// the accessibility bus to be found, as Qt 6 does not register on one that a variable names.
func (d *desk) environment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + d.home(), "XDG_RUNTIME_DIR=" + d.run(),
		fmt.Sprintf("DISPLAY=:%d", d.number), "XAUTHORITY=" + d.run() + "/authority",
		"DBUS_SESSION_BUS_ADDRESS=" + d.busAddress(),
	}
}

func (d *desk) serviceCommand(command ...string) *exec.Cmd {
	if d.Uncontained {
		return contain.Detach(exec.Command(command[0], command[1:]...))
	}
	return d.box().Command(command...)
}

// serve starts a service, and waits until ready succeeds.
func (d *desk) serve(ctx context.Context, name string, cmd *exec.Cmd, ready func() error) error {
	output := app.NewOutput(name, nil)
	cmd.Env, cmd.Stderr = d.environment(), output
	service, err := proc.Start(cmd, d.dir)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", name, err)
	}
	d.services = append(d.services, service)
	for deadline := time.Now().Add(serviceTimeout); ; {
		if err = ready(); err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-service.Done():
			return startFailure(name+" ended at once", output)
		case <-time.After(startPoll):
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s did not start: %w", name, err)
		}
	}
}

// startFailure explains a program's early end by the last of its output.
func startFailure(what string, output *app.Output) error {
	const lastEntries, linesEach = 3, 3
	events := output.Entries()
	for _, e := range events[max(0, len(events)-lastEntries):] {
		lines := strings.Split(e.Message, "\n")
		what += "\n  " + strings.Join(lines[:min(len(lines), linesEach)], "\n  ")
	}
	if strings.Contains(what, contain.Program+": ") && !strings.Contains(what, "execvp") {
		return hint.Add(errors.New(what), "The sandbox needs unprivileged user namespaces. Allow them, or, on a machine that may be harmed, pass --uncontained.")
	}
	return errors.New(what)
}

func (d *desk) startDisplay(ctx context.Context) error {
	cookie := []byte(rand.Text()[:16])
	if err := os.WriteFile(filepath.Join(d.dir, "run", "authority"), authority(cookie), 0o600); err != nil {
		return err
	}
	socket := filepath.Join(d.seenFromOutside(), fmt.Sprintf("X%d", d.number))
	// Shared memory does not reach from one sandbox into another.
	cmd := d.serviceCommand("Xvfb", fmt.Sprintf(":%d", d.number), "-screen", "0", fmt.Sprintf("%dx%dx24", d.Screen.X, d.Screen.Y),
		"-auth", d.run()+"/authority", "-nolisten", "tcp", "-noreset", "-nocursor", "-s", "0", "-dpi", "96", "-extension", "MIT-SHM", "-extension", "GLX")
	return d.serve(ctx, "Xvfb", cmd, func() (err error) {
		d.display, err = x11.Dial(socket, cookie)
		return err
	})
}

// seenFromOutside returns the real folder of the display's socket.
func (d *desk) seenFromOutside() string {
	if d.Uncontained {
		return socketFolder
	}
	return filepath.Join(d.dir, "x")
}

// authority returns an Xauthority file that gives a cookie for any display.
func authority(cookie []byte) []byte {
	file := []byte{0xff, 0xff}
	for _, field := range []string{"", "", x11.CookieKind, string(cookie)} {
		file = append(binary.BigEndian.AppendUint16(file, uint16(len(field))), field...)
	}
	return file
}

// startBus runs the bus outside the sandbox, where it knows the app's real process id.
func (d *desk) startBus(ctx context.Context) error {
	socket, config := filepath.Join(d.dir, "run", "bus"), filepath.Join(d.dir, "bus.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, busConfig, "unix:path="+dbus.EscapeBusAddressValue(socket)), 0o600); err != nil {
		return err
	}
	return d.serve(ctx, "dbus-daemon", exec.Command("dbus-daemon", "--nofork", "--config-file", config), func() (err error) {
		d.bus, err = atspi.Connect(socket, d.busAddress())
		return err
	})
}

func (d *desk) startRegistry(ctx context.Context) error {
	if err := d.display.Announce("AT_SPI_BUS", d.busAddress()); err != nil {
		return err
	}
	return d.serve(ctx, "the accessibility registry", d.serviceCommand(d.registry), func() error {
		_, err := d.bus.Apps(ctx)
		return err
	})
}

// broken reports whether a service has ended.
func (d *desk) broken() bool { return slices.ContainsFunc(d.services, ended) }

func ended(p *proc.Process) bool {
	select {
	case <-p.Done():
		return true
	default:
		return false
	}
}

func (d *desk) close() {
	if d.bus != nil {
		d.bus.Close()
	}
	if d.display != nil {
		d.display.Close()
	}
	for _, service := range slices.Backward(d.services) {
		if d.Uncontained {
			service.Stop() // The display removes its socket.
		}
		service.Kill()
	}
	_ = removeAll(d.dir) // The system clears its temporary folder in the end.
}

// removeAll also removes folders that the app has made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is left.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
