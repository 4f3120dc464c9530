// Package cli is the command line. Each command has a file of its own.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
)

// commands lists the commands in the order of the help text.
func commands(env *Env) []*cobra.Command {
	return []*cobra.Command{
		newDemo(env),
		newExplore(env),
		newInit(env),
		newSpy(env),
		newLogin(env),
		newReplay(env),
		newShrink(env),
		newReport(env),
		newDiff(env),
		newCompare(env),
		newBaseline(env),
		newExport(env),
		newChart(env),
	}
}

// An Env is all that a command takes from the process that runs it.
type Env struct {
	// Args leaves out the program's name.
	Args      []string
	LookupEnv func(string) (string, bool)
	Stdin     io.Reader
	// Results go to Stdout, and progress and errors to Stderr.
	Stdout, Stderr io.Writer
	// The first signal cancels the command's context. A second one gives up on it.
	Signals <-chan os.Signal
}

// An exitCode ends a command that has already said all there is to say.
type exitCode int

const (
	exitClean exitCode = iota
	// exitFindings is for findings, a fault that is still there, or problems in a chart.
	exitFindings
	// exitFailed is for a command that could not run. Every other error means this too.
	exitFailed
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// A terminal and a wrapper such as make or timeout each pass on one Ctrl-C, a
// moment apart. A person takes longer than this to press it twice.
const signalEcho = 500 * time.Millisecond

// Main runs the command that env.Args names, and returns its exit code.
func Main(env *Env) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- newRoot(env).ExecuteContext(ctx) }()
	var first time.Time
	for {
		select {
		case err := <-done:
			return int(env.exit(err))
		case <-env.Signals:
			if first.IsZero() {
				first = time.Now()
				cancel()
			} else if time.Since(first) > signalEcho {
				return int(env.exit(errors.New("stopped at once; the summary was not written")))
			}
		}
	}
}

// exit prints an error and returns the code for it.
func (e *Env) exit(err error) exitCode {
	code := exitClean
	if err == nil || errors.As(err, &code) {
		return code
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	e.complain(err)
	return exitFailed
}

func (e *Env) complain(err error) { fmt.Fprintln(e.Stderr, "rummage:", report.Text(err.Error())) }

func newRoot(env *Env) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "rummage",
		Short: "Find an app's faults without writing tests",
		Long: `Rummage uses an app as a tireless person would, draws a map of it, and hands
back each fault as a few steps that reproduce it.

Exit codes: 0 nothing found, 1 findings, 2 could not run.`,
		Example: `  rummage demo
  rummage explore http://localhost:3000 --time 60s`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(append([]string{}, env.Args...)) // With nil, cobra would read os.Args.
	root.SetIn(env.Stdin)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(commands(env)...)
	addCompletion(root)
	return root
}

// showHelp is all that a command does that only holds others.
func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

// usageError points from a mistake on the command line to the command's help.
func usageError(cmd *cobra.Command, err error) error {
	return hint.Add(err, "See `%s --help`.", cmd.CommandPath())
}

// takes accepts between least and most arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, fmt.Errorf("an argument is missing: %s", cmd.UseLine()))
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected argument %q: %s", args[most], cmd.UseLine()))
		}
		return nil
	}
}

// release is set by the linker in a release's build.
var release string

// version names the release, or else the module version that Go recorded, and what the program was built with.
func version() string {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", cmp.Or(release, recorded, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
