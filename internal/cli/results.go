package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/secret"
)

// say prints one result. What came from an app or a file stays text.
func (e *Env) say(format string, args ...any) {
	fmt.Fprintln(e.Stdout, report.Text(fmt.Sprintf(format, args...)))
}

// printResults writes to stdout, wrapped if that is a terminal.
func (e *Env) printResults(text string) {
	if isTerminal(e.Stdout) {
		text = report.Wrap(text, columns(e.Stdout))
	}
	fmt.Fprint(e.styled(e.Stdout), text)
}

// verdict returns a run's exit. Findings outweigh a run that was not complete.
func (e *Env) verdict(s *rummage.Summary, err error) error {
	switch {
	case s.Failing() == 0 || err != nil && !errors.Is(err, rummage.ErrUntested):
		return err
	case err != nil:
		e.complain(err)
	}
	return exitFindings
}

// replayNeeds are the flags of a run without which a replay would differ or fail.
var replayNeeds = []string{
	"config", "start", "user", "cookie", "session", "allow", "offline", "disposable", "read-only", "insecure", "browser", "no-sandbox", "viewport", "locale",
	"readable", "writable", "server", "uncontained",
}

// replayFlags returns the run's flags for the commands in its findings, so that they work as printed.
func (f *optionFlags) replayFlags(target string, o *rummage.Options) string {
	vault := secret.NewVault()
	vault.Hide(o.Login.Password)
	for _, value := range o.Secrets {
		vault.Hide(value)
	}
	var suffix strings.Builder
	add := func(flag, value string) {
		fmt.Fprintf(&suffix, " --%s %s", flag, finding.ShellWord(vault.Redact(value)))
	}
	// A replay sends credentials to no target that it read from a trace.
	if f.cmd.Flags().Changed("target") || f.cmd.Flags().NArg() > len(f.command) && (o.Login.Configured() || o.Start+o.Reset != "" || f.file != nil) {
		add("target", target)
	}
	f.cmd.Flags().Visit(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		switch {
		case !slices.Contains(replayNeeds, flag.Name):
		case flag.Name == "cookie":
			for _, cookie := range list.GetSlice() {
				name, _, _ := strings.Cut(cookie, "=")
				add(flag.Name, name+"=...")
			}
		case flag.Value.Type() == "stringArray":
			for _, value := range list.GetSlice() {
				add(flag.Name, value)
			}
		case isList:
			add(flag.Name, strings.Join(list.GetSlice(), ","))
		case flag.Value.Type() != "bool":
			add(flag.Name, flag.Value.String())
		case flag.Value.String() == "true":
			suffix.WriteString(" --" + flag.Name)
		}
	})
	if len(f.command) > 0 {
		suffix.WriteString(" -- " + app.CommandOf(target))
	}
	return suffix.String()
}

// perform does a run with its progress on display, and prints its results with what epilogue, if any, adds to them.
func (f *optionFlags) perform(run func(context.Context, rummage.Options) (*rummage.Result, error), opts rummage.Options, epilogue func(*rummage.Result) string) error {
	e := f.env
	display := e.display()
	opts.Progress = display.Show
	opts.ReplayFlags = func(target string) string { return f.replayFlags(target, &opts) }
	result, err := run(f.cmd.Context(), opts)
	display.Clear()
	if err = f.locate(err); result == nil {
		return err
	}
	if result.Actions > 0 || len(result.Findings) > 0 {
		e.printResults(report.Closing(&result.Summary, result.Dir))
		if epilogue != nil {
			e.printResults(epilogue(result))
		}
	}
	return e.verdict(&result.Summary, err)
}
