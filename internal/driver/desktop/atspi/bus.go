package atspi

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
)

const (
	prefix       = "org.a11y.atspi."
	registryName = prefix + "Registry"
	rootPath     = "/org/a11y/atspi/accessible/root"
	// nullPath stands for no object.
	nullPath = "/org/a11y/atspi/null"
	// maxCalls are under way at once, which keeps the app busy without a pause between calls.
	maxCalls = 48
)

// ErrNoAnswer means that the app let a call wait for longer than it may.
var ErrNoAnswer = errors.New("the app does not answer")

// A reference names an object on the bus.
type reference struct {
	Name string
	Path dbus.ObjectPath
}

// A Bus is a connection to a session bus that serves as the accessibility bus too.
type Bus struct{ conn *dbus.Conn }

// Connect joins the bus at a socket, and tells apps that accessibility is on and
// that its bus is at address.
func Connect(socket, address string) (*Bus, error) {
	conn, err := dbus.Connect(socketAddress(socket))
	if err != nil {
		return nil, fmt.Errorf("cannot join the session bus: %w", err)
	}
	const name, path = "org.a11y.Bus", "/org/a11y/bus"
	on := &prop.Prop{Value: true}
	_, err = prop.Export(conn, path, prop.Map{"org.a11y.Status": {"IsEnabled": on, "ScreenReaderEnabled": on}})
	err = errors.Join(err, conn.ExportMethodTable(map[string]any{"GetAddress": func() (string, *dbus.Error) { return address, nil }}, path, name))
	if _, nameErr := conn.RequestName(name, dbus.NameFlagDoNotQueue); err != nil || nameErr != nil {
		return nil, fmt.Errorf("cannot offer accessibility on the session bus: %w", errors.Join(err, nameErr, conn.Close()))
	}
	return &Bus{conn}, nil
}

func socketAddress(socket string) string { return "unix:path=" + dbus.EscapeBusAddressValue(socket) }

// Close leaves the bus.
func (b *Bus) Close() { _ = b.conn.Close() }

// Apps returns the names of the apps that have registered. It fails until the registry runs.
func (b *Bus) Apps(ctx context.Context) ([]string, error) {
	var apps []reference
	err := b.conn.Object(registryName, rootPath).CallWithContext(ctx, prefix+"Accessible.GetChildren", 0).Store(&apps)
	names := make([]string, len(apps))
	for i, app := range apps {
		names[i] = app.Name
	}
	return names, err
}

// An App is one process that shows its widgets.
type App struct {
	// PID is the process's id as Rummage sees it.
	PID int

	toolkit  string
	name     string
	conn     *dbus.Conn
	direct   bool
	patience time.Duration
	slots    chan struct{}
	// roles saves a call for each object that shows again. An object's path is never reused.
	roles sync.Map
}

// Attach connects to an app, which may take patience to answer each call. Where
// the app has a socket of its own, locate gives the path that Rummage has for it.
func (b *Bus) Attach(ctx context.Context, name string, patience time.Duration, locate func(string) string) (*App, error) {
	a := &App{name: name, conn: b.conn, patience: patience, slots: make(chan struct{}, maxCalls)}
	var pid uint32
	if err := b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, name).Store(&pid); err != nil {
		return nil, err
	}
	a.PID = int(pid)
	if err := a.get(ctx, rootPath, "Application", "ToolkitName", &a.toolkit); err != nil {
		return nil, err
	}
	// Asking for the socket makes the bridge visit every object and report every
	// change. In Swing that costs more than it saves, and a large table stops the app.
	if a.Swing() {
		return a, nil
	}
	// Calls past the bus take half the time. Not every toolkit offers that.
	var address string
	_ = a.call(ctx, rootPath, "Application.GetApplicationBusAddress", &address)
	address, _, _ = strings.Cut(address, ",")
	address, _ = dbus.UnescapeBusAddressValue(address) // A failure leaves it empty.
	if socket, ok := strings.CutPrefix(address, "unix:path="); ok && locate(socket) != "" {
		if conn, err := dbus.Dial(socketAddress(locate(socket))); err == nil {
			a.greet(ctx, conn)
		}
	}
	return a, nil
}

func (a *App) greet(ctx context.Context, conn *dbus.Conn) {
	ctx, cancel := context.WithTimeout(ctx, a.patience)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if conn.Auth(nil) == nil && stop() {
		a.conn, a.direct = conn, true
	}
}

// Close drops the app's own connection.
func (a *App) Close() {
	if a.direct {
		_ = a.conn.Close() // Nothing is waiting to be sent.
	}
}

// call invokes a method of AT-SPI, and stores its one result.
func (a *App) call(ctx context.Context, path dbus.ObjectPath, method string, result any, args ...any) error {
	return a.invoke(ctx, path, prefix+method, result, args...)
}

func (a *App) get(ctx context.Context, path dbus.ObjectPath, face, name string, result any) error {
	return a.invoke(ctx, path, "org.freedesktop.DBus.Properties.Get", result, prefix+face, name)
}

func (a *App) invoke(ctx context.Context, path dbus.ObjectPath, method string, result any, args ...any) error {
	a.slots <- struct{}{}
	defer func() { <-a.slots }()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, a.patience, ErrNoAnswer)
	defer cancel()
	call := a.conn.Object(a.name, path).CallWithContext(ctx, method, 0, args...)
	switch {
	case call.Err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case call.Err != nil:
		return call.Err
	}
	return call.Store(result)
}

func (a *App) state(ctx context.Context, path dbus.ObjectPath) (State, error) {
	var words []uint32
	if err := a.call(ctx, path, "Accessible.GetState", &words); err != nil || len(words) < 2 {
		return 0, err
	}
	return State(words[0]) | State(words[1])<<32, nil
}

// The coordinates in which a toolkit gives bounds.
const (
	onScreen uint32 = iota
	inWindow
	inParent
)

// place returns a node's bounds on the screen.
func (a *App) place(ctx context.Context, n *Node) (image.Rectangle, error) {
	switch {
	case a.Swing():
		return a.placeInSwing(ctx, n)
	case a.GTK4():
		bounds, err := a.bounds(ctx, n.path, inWindow)
		return bounds.Add(n.shift), err
	}
	return a.bounds(ctx, n.path, onScreen)
}

// Toolkits put what is scrolled out of view at the far end of the integers.
const maxCoordinate = 1 << 24

func (a *App) bounds(ctx context.Context, path dbus.ObjectPath, coordinates uint32) (image.Rectangle, error) {
	var r struct{ X, Y, Width, Height int32 }
	err := a.call(ctx, path, "Component.GetExtents", &r, coordinates)
	if err != nil || r.Width <= 0 || r.Height < 0 || r.X < -maxCoordinate || r.Y < -maxCoordinate {
		return image.Rectangle{}, err
	}
	return image.Rect(int(r.X), int(r.Y), int(r.X+r.Width), int(r.Y+r.Height)), nil
}

// Ping returns once the app's event loop has had a turn. The node need no longer exist.
func (a *App) Ping(ctx context.Context, n *Node) error {
	if _, err := a.state(ctx, n.path); !errors.As(err, new(dbus.Error)) {
		return err
	}
	return nil
}

// Refresh reads a node's state and bounds again.
func (a *App) Refresh(ctx context.Context, n *Node) (err error) {
	if n.State, err = a.state(ctx, n.path); err == nil {
		n.Bounds, err = a.place(ctx, n)
	}
	return err
}

// SetText replaces a field's content without the keyboard, and reports whether the app took it.
func (a *App) SetText(ctx context.Context, n *Node, text string) (done bool) {
	return a.call(ctx, n.path, "EditableText.SetTextContents", &done, text) == nil && done
}

// AddText appends to a field's content without the keyboard, and reports whether the app took it.
func (a *App) AddText(ctx context.Context, n *Node, text string) (done bool) {
	var end int32
	return a.get(ctx, n.path, "Text", "CharacterCount", &end) == nil &&
		a.call(ctx, n.path, "EditableText.InsertText", &done, end, text, int32(len(text))) == nil && done
}
