package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

// takeCommand lets a command take a desktop app after --, with the flags for one.
// It wraps the command's Args and RunE, which see only what comes before the --.
func (f *optionFlags) takeCommand() {
	cmd, o := f.cmd, &f.opts.Desktop
	cmd.Use += " [flags] [-- COMMAND...]"
	cmd.Flags().StringArrayVar(&o.Readable, "readable", nil, "let a desktop app read `PATH` (repeatable)")
	cmd.Flags().StringArrayVar(&o.Writable, "writable", nil, "let a desktop app change and delete `PATH` (repeatable)")
	cmd.Flags().StringSliceVar(&o.Servers, "server", nil, "let a desktop app connect to `HOST:PORT` (repeatable)")
	cmd.Flags().BoolVar(&o.Uncontained, "uncontained", false, "run a desktop app with all your files and the network")
	check, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			if args, f.command = args[:dash], args[dash:]; len(f.command) == 0 {
				return usageError(cmd, errors.New("a command is missing after --"))
			}
		}
		return check(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd, args[:len(args)-len(f.command)]) }
}
