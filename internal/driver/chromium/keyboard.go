package chromium

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rummage-test/rummage/ui"
)

// keyCodes are the legacy numbers of named keys, which many apps still read.
var keyCodes = map[string]int{
	"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "Space": 32, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46,
	"F1": 112, "F2": 113, "F3": 114, "F4": 115, "F6": 117, "F7": 118, "F8": 119, "F9": 120, "F10": 121,
}

var modifierBits = map[string]int{"Alt": 1, "Control": 2, "Ctrl": 2, "Meta": 4, "Shift": 8}

// keystrokes returns the strokes for a key such as "Enter", "a" or "Control+s", or nil.
func keystrokes(name string) []stroke {
	modifiers := 0
	for {
		modifier, rest, _ := strings.Cut(name, "+")
		if modifierBits[modifier] == 0 || rest == "" {
			break
		}
		modifiers, name = modifiers|modifierBits[modifier], rest
	}
	key := args{"key": name, "code": name, "windowsVirtualKeyCode": keyCodes[name], "modifiers": modifiers}
	text := map[string]string{"Enter": "\r", "Space": " "}[name]
	switch r, size := utf8.DecodeRuneInString(name); {
	case name == "Space":
		key["key"] = " "
	case keyCodes[name] != 0:
	case size == 0 || size != len(name):
		return nil
	default:
		text, key["code"] = name, ""
		if upper := unicode.ToUpper(r); upper >= 'A' && upper <= 'Z' {
			key["code"], key["windowsVirtualKeyCode"] = "Key"+string(upper), upper
		} else if r >= '0' && r <= '9' {
			key["code"], key["windowsVirtualKeyCode"] = "Digit"+name, r
		}
	}
	down := with(key, "type", "rawKeyDown")
	if text != "" && modifiers&^modifierBits["Shift"] == 0 {
		down["type"], down["text"] = "keyDown", text
	}
	return []stroke{{"Input.dispatchKeyEvent", down}, {"Input.dispatchKeyEvent", with(key, "type", "keyUp")}}
}

func (d *Driver) press(ctx context.Context, w *target, key string) error {
	strokes := keystrokes(key)
	if strokes == nil {
		return fmt.Errorf("%w: there is no key %q; keys are named like Enter, ArrowDown, a or Control+s", ui.ErrMissed, key)
	}
	return d.input(ctx, w, strokes)
}

// typing returns the strokes that replace the selection with text. Only its last
// character is a key of its own, which is enough for whatever listens for keys.
func typing(text string) []stroke {
	if text == "" {
		return keystrokes("Backspace")
	}
	last, size := utf8.DecodeLastRuneInString(text)
	if last > 0xFFFF || !unicode.IsPrint(last) {
		size = 0
	}
	var strokes []stroke
	if head := text[:len(text)-size]; head != "" {
		strokes = []stroke{{"Input.insertText", args{"text": head}}}
	}
	return append(strokes, keystrokes(text[len(text)-size:])...)
}
