//go:build linux

package contain

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestResolveShowsTheAppAndNotTheHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	manifest, _ := archive.Create("META-INF/MANIFEST.MF")
	_, _ = manifest.Write([]byte("Main-Class: A\r\nClass-Path: lib/a%20b.jar ../ li\r\n b/c.jar gone.jar\r\n"))
	_ = archive.Close()
	for _, file := range []string{"run", "tool/bin/tool", ".local/bin/tool", "Downloads/x.py", "proj/main.py", "proj/app.jar", "proj/lib/a b.jar", "proj/lib/c.jar", "notes.txt", "verbose"} {
		path := filepath.Join(home, file)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, jar.Bytes(), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ command, resolved, own string }{
		{"./run verbose notes.txt", "~/run verbose ~/notes.txt", "~/notes.txt ~/run"},
		{"tool/bin/tool . ..", "~/tool/bin/tool ~ " + filepath.Dir(home), "~/tool"},
		{".local/bin/tool", "~/.local/bin/tool", "~/.local/bin/tool"},
		{"/usr/bin/env Downloads/x.py proj/main.py", "/usr/bin/env ~/Downloads/x.py ~/proj/main.py", "~/Downloads/x.py ~/proj"},
		{"/usr/bin/env -jar proj/app.jar", "/usr/bin/env -jar ~/proj/app.jar", "~/proj/app.jar ~/proj/lib/a b.jar ~/proj/lib/c.jar"},
		{"/usr/bin/env -cp tool:proj/lib/* Main", "/usr/bin/env -cp ~/tool:~/proj/lib/* Main", "~/proj/lib ~/tool"},
	} {
		resolved, own, err := Resolve(strings.Fields(c.command), home)
		short := func(paths []string) string { return strings.ReplaceAll(strings.Join(paths, " "), home, "~") }
		if err != nil || short(resolved) != c.resolved || short(own) != c.own {
			t.Errorf("%s: got %q with %q, %v", c.command, short(resolved), short(own), err)
		}
	}
}
