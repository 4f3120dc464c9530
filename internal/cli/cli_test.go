package cli

import (
	"strings"
	"testing"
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

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range commands(new(Env)) {
		var out strings.Builder
		code := Main(&Env{Args: []string{cmd.Name(), "--help"}, Stdout: &out, Stderr: &out})
		if code != 0 || !cmd.HasSubCommands() && !strings.Contains(out.String(), "Examples:") {
			t.Errorf("%s --help exited with %d:\n%s", cmd.Name(), code, &out)
		}
	}
}
