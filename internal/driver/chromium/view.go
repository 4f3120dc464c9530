package chromium

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/runtime"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
)

// A view is a document as the page script in it can be called.
type view struct {
	target *target
	frame  *frame
	// scriptContext is 0 for a window's own document, whichever that is by then.
	scriptContext int64
	// parent holds the iframe that the page script there knows by number.
	parent *view
	number int
}

func (t *target) view() *view { return &view{target: t, frame: t.main} }

// A place is where a widget of the latest observation is found again.
type place struct {
	*view
	index int
	// typed marks a field, as opposed to a button.
	typed bool
	// options are the values of a select's options as they were reported.
	options []string
}

type evaluation struct {
	Result    runtime.RemoteObject      `json:"result"`
	Exception *runtime.ExceptionDetails `json:"exceptionDetails"`
}

func (e *evaluation) thrown() error {
	if e.Exception == nil {
		return nil
	}
	message := e.Exception.Text
	if e.Exception.Exception != nil {
		message, _ = describe(e.Exception.Exception)
	}
	return errors.New(message)
}

// send calls a command of the page script.
func (v *view) send(onReply func(), command string, parameters ...any) *devtools.Call {
	list, _ := json.Marshal(append([]any{}, parameters...)) // plain data
	call := args{"expression": "__rummage." + command + "(" + string(list[1:len(list)-1]) + ")", "awaitPromise": true, "silent": true}
	if v.scriptContext != 0 {
		call["contextId"] = v.scriptContext
	}
	return v.target.SendThen("Runtime.evaluate", call, onReply)
}

// errPageScript marks a failure of the page script, which a hostile page can cause.
var errPageScript = errors.New("cannot read the page")

// receive waits for a command of the page script, and decodes its answer unless result is nil.
func (v *view) receive(ctx context.Context, call *devtools.Call, result any) error {
	b := v.target.browsing
	var reply struct {
		Result struct {
			Value string `json:"value"`
		} `json:"result"`
		Exception *runtime.ExceptionDetails `json:"exceptionDetails"`
	}
	if err := b.await(ctx, call, &reply); err != nil {
		return err
	}
	if err := (&evaluation{Exception: reply.Exception}).thrown(); err != nil {
		return fmt.Errorf("%w: %s", errPageScript, b.clean(err.Error()))
	}
	if result == nil {
		return nil
	}
	if err := devtools.Decode([]byte(reply.Result.Value), result); err != nil {
		return fmt.Errorf("%w: %s", errPageScript, b.clean(err.Error()))
	}
	return nil
}

func (v *view) call(ctx context.Context, result any, command string, parameters ...any) error {
	return v.receive(ctx, v.send(nil, command, parameters...), result)
}

// child returns the view of an iframe, or nil if its document is not the app's.
func (v *view) child(ctx context.Context, number int) (*view, error) {
	b := v.target.browsing
	var id string
	b.locked(func() { id = v.frame.children[number] })
	if id == "" {
		var element evaluation
		if err := b.await(ctx, v.send(nil, "frameElement", number), &element); err != nil {
			return nil, err
		}
		var described struct {
			Node struct {
				Frame string `json:"frameId"`
			} `json:"node"`
		}
		call := v.target.Send("DOM.describeNode", args{"objectId": element.Result.ObjectID})
		v.target.Send("Runtime.releaseObject", args{"objectId": element.Result.ObjectID})
		if err := b.await(ctx, call, &described); err != nil {
			return nil, err
		}
		id = described.Node.Frame
	}
	var child *view
	b.locked(func() {
		if f := b.frames[id]; f != nil {
			if v.frame.children == nil {
				v.frame.children = map[int]string{}
			}
			v.frame.children[number] = id
			if f.scriptContext != 0 && !f.failed && (f.url == "" || b.explores(f.url)) {
				child = &view{target: f.target, frame: f, scriptContext: f.scriptContext, parent: v, number: number}
			}
		}
	})
	return child, nil
}

// window returns the tab or pop-up that shows the view.
func (v *view) window() *target {
	for v.parent != nil {
		v = v.parent
	}
	return v.target
}

// A spot is the page script's answer to where a control is.
type spot struct {
	Miss     string  `json:"miss"`
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Hover    bool    `json:"hover"`
	Scrolled bool    `json:"scrolled"`
	Checked  bool    `json:"checked"`
	Native   bool    `json:"native"`
}

// toWindow turns a spot of the view into one of its window. With reach, it scrolls there.
func (v *view) toWindow(ctx context.Context, s *spot, reach bool) error {
	for ; v.parent != nil && s.Miss == ""; v = v.parent {
		if err := v.parent.call(ctx, s, "throughFrame", v.number, s.X, s.Y, reach); err != nil {
			return err
		}
	}
	return nil
}
