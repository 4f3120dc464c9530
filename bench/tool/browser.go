package tool

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Every tool gets this browser, which is also the one that Rummage prefers.
const browserName = "chromium-headless-shell"

// A browser is one stock tab with the app's cookies. It shares no code with
// Rummage's driver, so that a peer's result does not depend on Rummage.
type browser struct {
	pipe    *os.File
	replies *bufio.Reader
	session string
	lastID  int
	close   func()
}

type params = map[string]any

// A message is a reply or an event of the DevTools protocol.
type message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error          *struct{ Message string }
}

// openBrowser returns a browser whose next fails once ctx has ended.
func openBrowser(ctx context.Context, job Job) (*browser, error) {
	profile, err1 := os.MkdirTemp("", "rummage-bench-")
	theirIn, ourOut, err2 := os.Pipe()
	ourIn, theirOut, err3 := os.Pipe()
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	release := func() { _ = errors.Join(ourIn.Close(), ourOut.Close(), os.RemoveAll(profile)) }
	cmd := exec.Command(browserName, "--remote-debugging-pipe", "--no-sandbox", "--user-data-dir="+profile, "--window-size=1280,800",
		"--block-new-web-contents", "--disable-background-networking", "--disable-component-update", "--disable-quic",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	p, err := job.start(cmd)
	_ = errors.Join(theirIn.Close(), theirOut.Close())
	if err != nil {
		release()
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = ourIn.SetReadDeadline(time.Now()) })
	b := &browser{pipe: ourOut, replies: bufio.NewReader(ourIn), close: func() { p.Kill(); release() }}
	if err := b.openTab(job); err != nil {
		b.close()
		return nil, fmt.Errorf("cannot open a tab in %s: %w", browserName, err)
	}
	return b, nil
}

func (b *browser) openTab(job Job) error {
	var tab struct{ TargetID, SessionID string }
	if err := b.call("Target.createTarget", params{"url": "about:blank"}, &tab); err != nil {
		return err
	}
	if err := b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab); err != nil {
		return err
	}
	b.session = tab.SessionID
	for _, cookie := range job.App.Cookies {
		name, value, _ := strings.Cut(cookie, "=")
		if err := b.call("Network.setCookie", params{"name": name, "value": value, "url": job.App.URL, "path": "/"}, new(any)); err != nil {
			return err
		}
	}
	return errors.Join(b.send("Page.enable", nil), b.send("Runtime.enable", nil), b.send("Network.enable", nil))
}

// send does not wait for the reply.
func (b *browser) send(method string, p params) error {
	b.lastID++
	command := params{"id": b.lastID, "method": method, "params": p}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	data, err := json.Marshal(command)
	if err == nil {
		_, err = b.pipe.Write(append(data, 0))
	}
	return err
}

// call drops the events that come before the reply.
func (b *browser) call(method string, p params, result any) error {
	err := b.send(method, p)
	for err == nil {
		var m message
		if m, err = b.next(); m.ID == b.lastID {
			if m.Error != nil {
				return fmt.Errorf("%s: %s", method, m.Error.Message)
			}
			return json.Unmarshal(m.Result, result)
		}
	}
	return err
}

func (b *browser) next() (m message, err error) {
	data, err := b.replies.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(data[:len(data)-1], &m)
	}
	return m, err
}

// Visit opens the start page and waits for the network to fall quiet. That fills
// the app's caches, and runs the lines that a tool gets for doing nothing.
func Visit(ctx context.Context, job Job) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	b, err := openBrowser(ctx, job)
	if err != nil {
		return err
	}
	defer b.close()
	var page, event struct{ LoaderID, Name string }
	err = errors.Join(b.send("Page.setLifecycleEventsEnabled", params{"enabled": true}), b.call("Page.navigate", params{"url": job.App.URL}, &page))
	for err == nil {
		var m message
		if m, err = b.next(); m.Method == "Page.lifecycleEvent" && json.Unmarshal(m.Params, &event) == nil &&
			event.LoaderID == page.LoaderID && event.Name == "networkIdle" {
			return nil
		}
	}
	return fmt.Errorf("the start page did not load: %w", err)
}
