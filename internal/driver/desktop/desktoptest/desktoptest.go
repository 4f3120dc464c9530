// Package desktoptest has the Swing app that we wrote for tests.
package desktoptest

import (
	_ "embed" // for the fixture's source
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

//go:embed Pantry.java
var pantry []byte

// Pantry compiles our Swing fixture, and returns the command that runs it. The
// command takes the name of a mode, as Pantry.java lists them.
func Pantry(t testing.TB) []string {
	t.Helper()
	dir := t.TempDir()
	source := filepath.Join(dir, "Pantry.java")
	if err := os.WriteFile(source, pantry, 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", source).CombinedOutput(); err != nil {
		t.Fatalf("javac: %v\n%s", err, out)
	}
	return []string{"java", "-cp", dir, "Pantry"}
}
