package chromium

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rummage-test/rummage/internal/hint"
)

// Find returns the program of the named browser or, with no name, of the fastest
// that is installed.
func Find(name string, headed bool) (string, error) {
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", hint.Add(fmt.Errorf("cannot run the browser %s: %w", name, errors.Unwrap(err)),
				"Give --browser the path of Chromium, Chrome or Edge, or leave it out and Rummage will look for one.")
		}
		return path, nil
	}
	for _, candidate := range candidates(runtime.GOOS, headed) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", hint.Add(errors.New("no browser found"), "%s, or name a browser with --browser PATH.", installAdvice(runtime.GOOS, headed))
}

// candidates lists names and paths, best first. The headless shell is the fastest
// by far, but has no window.
func candidates(system string, headed bool) []string {
	var list []string
	if !headed {
		list = []string{"chromium-headless-shell", "chrome-headless-shell", "headless_shell"}
	}
	list = append(list, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "microsoft-edge-stable", "msedge")
	switch system {
	case "darwin":
		for _, app := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
			for _, root := range []string{"/", os.Getenv("HOME")} {
				list = append(list, filepath.Join(root, "Applications", app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		roots := slices.DeleteFunc([]string{os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)"), os.Getenv("LocalAppData")},
			func(root string) bool { return root == "" })
		for _, program := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, root := range roots {
				list = append(list, filepath.Join(root, program))
			}
		}
	}
	return list
}

func installAdvice(system string, headed bool) string {
	switch {
	case system == "darwin":
		return "Install one with `brew install --cask google-chrome`"
	case system == "windows":
		return "Install one with `winget install Google.Chrome`"
	case headed:
		return "Install Chromium, Chrome or Edge (on Debian: `apt install chromium`)"
	}
	return "Install Chromium, Chrome or Edge (on Debian: `apt install chromium-headless-shell`)"
}
