package graphviz

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestRender(t *testing.T) {
	svg, err := Render(t.Context(), "digraph { here -> there }", "svg")
	if err != nil || !strings.Contains(string(svg), ">there</text>") {
		t.Fatalf("got %v and\n%s", err, svg)
	}
	t.Log("TMPDIR=" + os.Getenv("TMPDIR") + ";")
}

func TestTheTemporaryFolderIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestRender", "-test.v")
	child.Env = append(os.Environ(), "TMPDIR="+dir)
	out, err := child.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "TMPDIR="+dir+";") {
		t.Errorf("the variable did not survive: %v\n%s", err, out)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v in the temporary folder", left)
	}
}
