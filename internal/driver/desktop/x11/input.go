package x11

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// A Button is a button of the pointer. A notch of the wheel is a click too.
type Button byte

// The buttons.
const (
	Left      Button = 1
	Right     Button = 3
	WheelUp   Button = 4
	WheelDown Button = 5
	// Sideways, added to either, turns the wheel left or right.
	Sideways Button = 2
)

// Move puts the pointer somewhere.
func (d *Display) Move(to image.Point) {
	xtest.FakeInput(d.conn, xproto.MotionNotify, 0, 0, d.root, int16(to.X), int16(to.Y), 0)
}

// Hold presses or releases a button.
func (d *Display) Hold(b Button, down bool) {
	kind := byte(xproto.ButtonRelease)
	if down {
		kind = xproto.ButtonPress
	}
	d.fake(kind, byte(b))
}

// Click clicks a button some times where the pointer is.
func (d *Display) Click(b Button, times int) {
	for range times {
		d.Hold(b, true)
		d.Hold(b, false)
	}
}

func (d *Display) fake(kind, detail byte) { xtest.FakeInput(d.conn, kind, detail, 0, d.root, 0, 0, 0) }

// A keyboard knows which key gives which symbol. Symbols that it lacks are put on spare keys.
type keyboard struct {
	strokes map[xproto.Keysym]stroke
	spare   []xproto.Keycode
	// lent has the symbol that each spare key has now.
	lent []xproto.Keysym
	next int
}

type stroke struct {
	code  xproto.Keycode
	shift bool
}

// namedKeys has the symbols of keys, by their names on the web.
var namedKeys = map[string]xproto.Keysym{
	"Backspace": 0xff08, "Tab": 0xff09, "Enter": 0xff0d, "Escape": 0xff1b, "Delete": 0xffff, "Insert": 0xff63, "Space": ' ',
	"Home": 0xff50, "ArrowLeft": 0xff51, "ArrowUp": 0xff52, "ArrowRight": 0xff53, "ArrowDown": 0xff54,
	"PageUp": 0xff55, "PageDown": 0xff56, "End": 0xff57, "ContextMenu": 0xff67,
	"Shift": 0xffe1, "Control": 0xffe3, "Alt": 0xffe9, "Meta": 0xffeb,
}

const (
	keyF1, functionKeys = 0xffbe, 12
	// Past Latin-1, a symbol is its code point plus this.
	unicodeSymbols = 0x1000000
)

func (d *Display) readKeyboard() error {
	setup := xproto.Setup(d.conn)
	reply, err := xproto.GetKeyboardMapping(d.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil || reply == nil {
		return lost(err)
	}
	k := keyboard{strokes: map[xproto.Keysym]stroke{}}
	code := setup.MinKeycode
	for symbols := range slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)) {
		if slices.Max(symbols) == 0 && code > setup.MinKeycode {
			k.spare = append(k.spare, code)
		}
		for level, symbol := range symbols[:2] {
			if _, known := k.strokes[symbol]; !known {
				k.strokes[symbol] = stroke{code, level == 1}
			}
		}
		code++
	}
	if len(k.spare) == 0 {
		return fmt.Errorf("its keyboard has no spare key")
	}
	k.lent = make([]xproto.Keysym, len(k.spare))
	d.keys = k
	// A key that a busy machine releases late must not repeat.
	xproto.ChangeKeyboardControl(d.conn, xproto.KbAutoRepeatMode, []uint32{xproto.AutoRepeatModeOff})
	return nil
}

func symbolOf(r rune) xproto.Keysym {
	switch {
	case r == '\n':
		return namedKeys["Enter"]
	case r == '\t':
		return namedKeys["Tab"]
	case r <= unicode.MaxLatin1:
		return xproto.Keysym(r)
	}
	return xproto.Keysym(r) + unicodeSymbols
}

// Prepare puts the characters of a text on keys. It returns how many bytes of the
// text have found room there, and whether any key was changed.
func (d *Display) Prepare(text string) (n int, changed bool) {
	k, used := &d.keys, map[xproto.Keycode]bool{}
	for i, r := range text {
		symbol := symbolOf(r)
		if _, known := k.strokes[symbol]; !known {
			if !slices.ContainsFunc(k.spare, func(code xproto.Keycode) bool { return !used[code] }) {
				return i, changed
			}
			for used[k.spare[k.next]] {
				k.next = (k.next + 1) % len(k.spare)
			}
			code := k.spare[k.next]
			delete(k.strokes, k.lent[k.next])
			xproto.ChangeKeyboardMapping(d.conn, 1, code, 2, []xproto.Keysym{symbol, symbol})
			k.strokes[symbol], k.lent[k.next], k.next, changed = stroke{code: code}, symbol, (k.next+1)%len(k.spare), true
		}
		used[k.strokes[symbol].code] = true
	}
	return len(text), changed
}

// Fits reports whether all characters of a text can be on keys at the same time.
func (d *Display) Fits(text string) bool {
	foreign := map[xproto.Keysym]bool{}
	for _, r := range text {
		if s, known := d.keys.strokes[symbolOf(r)]; !known || slices.Contains(d.keys.spare, s.code) {
			foreign[symbolOf(r)] = true
		}
	}
	return len(foreign) <= len(d.keys.spare)
}

// Type types a text that was prepared.
func (d *Display) Type(text string) {
	for _, r := range text {
		d.chord(symbolOf(r))
	}
}

// Press sends a key or a chord, such as "Enter" or "Control+a".
func (d *Display) Press(key string) error {
	var symbols []xproto.Keysym
	for rest := key; rest != ""; {
		name := rest
		if at := strings.Index(rest[1:], "+"); at >= 0 {
			name = rest[:at+1]
		}
		rest = strings.TrimPrefix(rest[len(name):], "+")
		symbol, named := namedKeys[name]
		if n, err := strconv.Atoi(name[1:]); name[0] == 'F' && err == nil && n >= 1 && n <= functionKeys {
			symbol = keyF1 + xproto.Keysym(n-1)
		} else if r, size := utf8.DecodeRuneInString(name); size == len(name) {
			d.Prepare(name)
			symbol = symbolOf(r)
		} else if !named {
			return fmt.Errorf("there is no key named %q", name)
		}
		symbols = append(symbols, symbol)
	}
	d.chord(symbols...)
	return nil
}

func (d *Display) chord(symbols ...xproto.Keysym) {
	var codes []xproto.Keycode
	for _, symbol := range symbols {
		s := d.keys.strokes[symbol]
		if s.shift {
			codes = append(codes, d.keys.strokes[namedKeys["Shift"]].code)
		}
		codes = append(codes, s.code)
	}
	for _, code := range codes {
		d.fake(xproto.KeyPress, byte(code))
	}
	for _, code := range slices.Backward(codes) {
		d.fake(xproto.KeyRelease, byte(code))
	}
}
