package cli

import (
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestOnlyAYesConfirms(t *testing.T) {
	for answer, want := range map[string]bool{"y\n": true, " YES\r\n": true, "\n": false, "no\n": false, "yesterday\n": false, "": false} {
		var asked strings.Builder
		env := &Env{Stdin: strings.NewReader(answer), Stderr: &asked}
		if got := env.confirm(t.Context(), "Sure?"); got != want || asked.String() != "Sure? [y/N] " {
			t.Errorf("%q gave %v after %q", answer, got, &asked)
		}
	}
}

func TestEveryCommandsHelpHasAnExampleOfIt(t *testing.T) {
	for _, cmd := range family(newRoot(new(Env))) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		expectRun(t, exitClean, "Examples:\n"+cmd.Example, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
	}
}

func TestVersion(t *testing.T) {
	defer func() { release = "" }()
	release = "v1.2.3"
	expectRun(t, exitClean, "rummage version v1.2.3 "+runtime.Version(), "--version")
}

func TestCompletion(t *testing.T) {
	const files, words, folders = ":0\n", ":4\n", ":16\n"
	for typed, want := range map[string]string{
		"chart gen":                  "generate\t",
		"explore --wor":              "--workers\t",
		"explore --strategy ":        "qlearning\n",
		"demo --strategy ":           "qlearning\n",
		"export --as ":               "playwright\n" + words,
		"chart generate a --cover ":  "pairs\n",
		"explore --workers ":         words,
		"explore --config ":          files,
		"explore --out ":             folders,
		"init ":                      words,
		"replay ":                    files,
		"diff old ":                  folders,
		"report --states --config x": files,
	} {
		expectRun(t, exitClean, want, strings.Split(cobra.ShellCompRequestCmd+" "+typed, " ")...)
	}
	for shell := range completionExamples {
		expectRun(t, exitClean, cobra.ShellCompRequestCmd, "completion", shell)
	}
	expectRun(t, exitFailed, `unexpected argument "bsah"`, "completion", "bsah")
}
