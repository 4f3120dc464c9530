package tool

import (
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rummage-test/rummage/bench/supply"
)

//go:embed gremlins.js
var hordeScript string

// hordeFile is the name under which the library and hordeScript show in stacks.
const hordeFile = "horde.js"

// Gremlins is gremlins.js, a library, with the driver that it lacks.
type Gremlins struct{}

func gremlinsLibrary() ([]byte, error) {
	dir, err := supply.Npm("gremlins.js", "2.2.0")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "dist/gremlins.min.js"))
}

// Fetch downloads it.
func (Gremlins) Fetch() error {
	_, err := gremlinsLibrary()
	return err
}

// Run explores.
func (Gremlins) Run(ctx context.Context, job Job) (Result, error) {
	library, err := gremlinsLibrary()
	if err != nil {
		return Result{}, err
	}
	timed, cancel := context.WithTimeout(ctx, job.Time)
	defer cancel()
	b, err := openBrowser(timed, job)
	if err != nil {
		return Result{}, err
	}
	defer b.close()
	script := fmt.Sprintf("%s\n;(() => {%s\nunleash(%q, %d)})()\n//# sourceURL=%s", library, hordeScript, job.App.URL, job.Seed, hordeFile)
	err = errors.Join(
		b.call("Page.addScriptToEvaluateOnNewDocument", params{"source": script}, new(any)),
		b.send("Page.navigate", params{"url": job.App.URL}),
	)
	var faults []string
	for err == nil {
		var m message
		var e pageEvent
		if m, err = b.next(); err != nil || json.Unmarshal(m.Params, &e) != nil {
			continue
		}
		if fault := e.fault(m.Method); fault != "" {
			faults = append(faults, fault)
		}
		err = e.answer(b, m.Method, job.App.URL)
	}
	if timed.Err() == nil {
		return Result{}, fmt.Errorf("the browser ended early: %w", err)
	}
	return Result{Faults: distinct(faults)}, ctx.Err()
}

// A pageEvent has the fields of every event that the driver looks at.
type pageEvent struct {
	Type     string
	Frame    struct{ ParentID, URL string }
	Response struct {
		URL    string
		Status int
	}
	Args             []struct{ Value, Description any }
	ExceptionDetails struct {
		Text       string
		Exception  struct{ Description string }
		StackTrace struct{ CallFrames []struct{ URL string } }
	}
}

// answer accepts dialogs, and returns from other origins and error pages.
func (e *pageEvent) answer(b *browser, method, start string) error {
	switch {
	case method == "Page.javascriptDialogOpening":
		return b.send("Page.handleJavaScriptDialog", params{"accept": true, "promptText": "gremlin"})
	case method == "Page.frameNavigated" && e.Frame.ParentID == "" && origin.FindString(e.Frame.URL) != origin.FindString(start):
		return b.send("Page.navigate", params{"url": start})
	}
	return nil
}

// fault names the app's fault that the event shows, if any.
func (e *pageEvent) fault(method string) string {
	switch details := e.ExceptionDetails; {
	case method == "Network.responseReceived" && e.Response.Status >= 500:
		return statusFault(e.Response.Status, e.Response.URL)
	case method == "Runtime.consoleAPICalled" && e.Type == "error" && len(e.Args) > 0:
		return errorFault(fmt.Sprint("console: ", e.Args[0]))
	case method == "Runtime.exceptionThrown":
		if frames := details.StackTrace.CallFrames; len(frames) == 0 || !strings.HasSuffix(frames[0].URL, hordeFile) {
			return errorFault(details.Text + " " + details.Exception.Description)
		}
	}
	return ""
}
