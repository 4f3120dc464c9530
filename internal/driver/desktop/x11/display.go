// Package x11 works a private X display: its windows, pointer, keyboard and pixels.
// The display has no window manager, so the package does that job too.
package x11

import (
	"fmt"
	"image"
	"io"
	"net"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// CookieKind is the way in which clients prove that they may use the display.
const CookieKind = "MIT-MAGIC-COOKIE-1"

// A Display is a connection to an X server. One goroutine uses it at a time.
type Display struct {
	// Bounds is the screen.
	Bounds image.Rectangle

	conn   *xgb.Conn
	root   xproto.Window
	damage damage.Damage
	region xfixes.Region
	atoms  map[string]xproto.Atom
	keys   keyboard
}

// The library keeps the numbers of extensions in global maps without a lock, so
// they are filled once. All our servers are started alike, and so number alike.
var extensions struct {
	sync.Mutex
	opcodes map[string]byte
}

// Dial connects to the server at a socket.
func Dial(socket string, cookie []byte) (*Display, error) {
	raw, err := net.Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	conn, err := connect(&authorised{Conn: raw, cookie: cookie})
	if err != nil {
		_ = raw.Close() // The first error says more.
		return nil, fmt.Errorf("cannot use the display: %w", err)
	}
	screen := xproto.Setup(conn).DefaultScreen(conn)
	d := &Display{
		conn: conn, root: screen.Root, atoms: map[string]xproto.Atom{},
		Bounds: image.Rect(0, 0, int(screen.WidthInPixels), int(screen.HeightInPixels)),
	}
	if err = d.watch(); err == nil {
		err = d.readKeyboard()
	}
	if err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot use the display: %w", err)
	}
	return d, nil
}

func connect(raw net.Conn) (*xgb.Conn, error) {
	extensions.Lock()
	defer extensions.Unlock()
	if extensions.opcodes == nil {
		xgb.Logger.SetOutput(io.Discard)
	}
	conn, err := xgb.NewConnNet(raw)
	if err != nil {
		return nil, err
	}
	if extensions.opcodes == nil {
		for _, use := range []func(*xgb.Conn) error{xfixes.Init, damage.Init, xtest.Init} {
			if err := use(conn); err != nil {
				return nil, err
			}
		}
		extensions.opcodes = conn.Extensions
	}
	conn.Extensions = extensions.opcodes
	return conn, nil
}

// authorised puts our cookie in the greeting, in place of one of the user's own.
type authorised struct {
	net.Conn
	cookie []byte
}

func (a *authorised) Write(p []byte) (int, error) {
	if a.cookie == nil {
		return a.Conn.Write(p)
	}
	const fixed = 12
	greeting := make([]byte, fixed+xgb.Pad(len(CookieKind)))
	copy(greeting, p[:6])
	xgb.Put16(greeting[6:], uint16(len(CookieKind)))
	xgb.Put16(greeting[8:], uint16(len(a.cookie)))
	copy(greeting[fixed:], CookieKind)
	greeting, a.cookie = append(greeting, a.cookie...), nil
	_, err := a.Conn.Write(greeting)
	return len(p), err
}

// watch has the server collect the areas that are drawn in.
func (d *Display) watch() (err error) {
	xfixes.QueryVersion(d.conn, 2, 0)
	damage.QueryVersion(d.conn, 1, 1)
	if d.damage, err = damage.NewDamageId(d.conn); err != nil {
		return err
	}
	if d.region, err = xfixes.NewRegionId(d.conn); err != nil {
		return err
	}
	xfixes.CreateRegion(d.conn, d.region, nil)
	return damage.CreateChecked(d.conn, d.damage, xproto.Drawable(d.root), damage.ReportLevelNonEmpty).Check()
}

// Painted returns the areas drawn in since the last call. By then the server has
// handed all earlier input to the app.
func (d *Display) Painted() ([]image.Rectangle, error) {
	damage.Subtract(d.conn, d.damage, 0, d.region)
	reply, err := xfixes.FetchRegion(d.conn, d.region).Reply()
	if err != nil || reply == nil {
		return nil, lost(err)
	}
	// Events say nothing more, and the errors are about windows that have gone.
	for event, fault := d.conn.PollForEvent(); event != nil || fault != nil; {
		event, fault = d.conn.PollForEvent()
	}
	areas := make([]image.Rectangle, len(reply.Rectangles))
	for i, r := range reply.Rectangles {
		areas[i] = rectangle(r.X, r.Y, r.Width, r.Height)
	}
	return areas, nil
}

func lost(err error) error {
	if err == nil {
		err = io.EOF
	}
	return fmt.Errorf("the display has gone: %w", err)
}

func rectangle(x, y int16, width, height uint16) image.Rectangle {
	return image.Rect(int(x), int(y), int(x)+int(width), int(y)+int(height))
}

// Capture returns the pixels of an area.
func (d *Display) Capture(area image.Rectangle) (*image.RGBA, error) {
	area = area.Intersect(d.Bounds)
	reply, err := xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root),
		int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), ^uint32(0)).Reply()
	if err != nil || reply == nil {
		return nil, lost(err)
	}
	pixels := reply.Data
	for i := 0; i+3 < len(pixels); i += 4 {
		pixels[i], pixels[i+2], pixels[i+3] = pixels[i+2], pixels[i], 0xff
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * area.Dx(), Rect: area}, nil
}

// Announce sets a text property of the whole display.
func (d *Display) Announce(name, value string) error {
	return xproto.ChangePropertyChecked(d.conn, xproto.PropModeReplace, d.root, d.atom(name), xproto.AtomString, 8, uint32(len(value)), []byte(value)).Check()
}

// atom is 0 once the display has gone, which the next call of Painted reports.
func (d *Display) atom(name string) xproto.Atom {
	if d.atoms[name] == 0 {
		if reply, _ := xproto.InternAtom(d.conn, false, uint16(len(name)), name).Reply(); reply != nil {
			d.atoms[name] = reply.Atom
		}
	}
	return d.atoms[name]
}

// Close ends the connection.
func (d *Display) Close() { d.conn.Close() }
