package jacoco

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/porttest"
	"github.com/rummage-test/rummage/internal/proc"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(t *testing.T, input string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, out)
	}
	return string(out)
}

func TestCountsEqualThoseOfJaCoCosReport(t *testing.T) {
	dir, classes := t.TempDir(), t.TempDir()
	run(t, "", "javac", "-J-XX:TieredStopAtLevel=1", "-d", classes, "testdata/Grades.java")
	jar := must(WriteAgent(dir))
	meter := must(NewMeter(t.Context(), []string{classes}))
	defer meter.Close()

	port := porttest.Free(t)
	cmd := exec.Command("java", AgentFlag(jar, port), "-cp", classes, "com.sun.school.Grades")
	in, out := must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))
	program := must(proc.Start(cmd))
	defer program.Kill()
	out.Scan()
	agent := NewAgent(func(context.Context) (net.Conn, error) { return net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(port)) })
	defer agent.Close()
	for _, step := range []struct {
		score string
		fresh bool
	}{{"95", true}, {"96", false}, {"60", true}} {
		must(io.WriteString(in, step.score+"\n"))
		out.Scan()
		if step.score == "95" {
			// The probe after the print is only sure to be hit once the next score is graded.
			must(io.WriteString(in, "95\n"))
			out.Scan()
		}
		if fresh := meter.Add(must(agent.Dump(t.Context()))); fresh > 0 != step.fresh {
			t.Errorf("score %s hit %d new probes", step.score, fresh)
		}
	}
	_ = in.Close()
	<-program.Done()
	if meter.Add(must(agent.Dump(t.Context()))) == 0 {
		t.Error("the code that ran at the exit was not counted")
	}

	data := filepath.Join(dir, "jacoco.exec")
	run(t, "95 96 60", "java", "-javaagent:"+jar+"=destfile="+data, "-cp", classes, "com.sun.school.Grades")
	jars := strings.Join(findJars("org.jacoco.core*.jar", "asm.jar", "asm-commons*.jar", "asm-tree*.jar", "asm-analysis*.jar"), ":")
	var want Counts
	must(fmt.Sscan(run(t, "", "java", "-XX:TieredStopAtLevel=1", "-cp", jars, "testdata/Report.java", data, classes),
		&want.Instructions.Covered, &want.Instructions.Total, &want.Branches.Covered, &want.Branches.Total))
	if got := must(meter.Counts()); got != want || got.Branches != (Counter{5, 8}) {
		t.Errorf("got %+v, want %+v with 5 of 8 branches", got, want)
	}

	if got := meter.Mismatch([]Class{{ID: 1, Name: "org/Library"}, {ID: 2, Name: "com/sun/school/Grades"}}); got != "com.sun.school.Grades" {
		t.Errorf("the class of another build is %q", got)
	}

	files := must(meter.Files())
	if len(files) != 1 || files[0].Path != "com/sun/school/Grades.java" {
		t.Fatalf("files: %+v", files)
	}
	branches := map[int]Counter{}
	for _, line := range files[0].Lines {
		branches[line.Number] = line.Branches
	}
	if branches[6] != (Counter{2, 2}) || branches[9] != (Counter{1, 2}) || branches[14] != (Counter{0, 2}) {
		t.Errorf("branches by line: %v", branches)
	}
}

func TestDumpsThatAreNotJaCoCosAreRefused(t *testing.T) {
	for name, data := range map[string]string{
		"a web server": "HTTP/1.1 400", "an old format": "\x01\xc0\xc0\x10\x06", "nothing": "",
		"a dump that is cut off": "\x11AAAAAAAA\x00\x01A\x01\x01",
		"a huge class":           "\x11AAAAAAAA\x00\x01A\xff\xff\xff\xff\x0f",
	} {
		if _, err := readDump(bufio.NewReader(strings.NewReader(data))); err == nil {
			t.Errorf("%s was read as a dump", name)
		}
	}
}

func TestMissingClassesAreNamed(t *testing.T) {
	if _, err := NewMeter(t.Context(), []string{"no-such.jar"}); err == nil || !strings.Contains(err.Error(), "no-such.jar") {
		t.Errorf("got %v", err)
	}
}
