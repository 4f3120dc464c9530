package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// completionExamples load each shell's completions into the running shell.
var completionExamples = map[string]string{
	"bash":       "  source <(rummage completion bash)",
	"zsh":        "  source <(rummage completion zsh)",
	"fish":       "  rummage completion fish | source",
	"powershell": "  rummage completion powershell | Out-String | Invoke-Expression",
}

// addCompletion adds the command completion, and says what every command's arguments complete to.
func addCompletion(root *cobra.Command) {
	for _, cmd := range family(root) {
		completePaths(cmd)
	}
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // It has just been added.
	completion.Short = "Print the script that completes commands and flags in a shell"
	// Without these, a misspelt shell would get the help as its script, and exit code 0.
	completion.Args, completion.RunE = takes(0, 0), showHelp
	var all []string
	for _, shell := range completion.Commands() {
		shell.Example = completionExamples[shell.Name()]
		all = append(all, shell.Example)
	}
	completion.Example = strings.Join(all, "\n")
}

// family returns a command and all those under it.
func family(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, family(child)...)
	}
	return all
}

// suggest makes a flag complete to some words.
func suggest(cmd *cobra.Command, flag string, words ...string) {
	// It fails only for a flag that is missing or has its words already.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// completePaths lets the shell offer files only where the help names one. It would offer them for a URL or a number too.
func completePaths(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, has := cmd.GetFlagCompletionFunc(flag.Name); !has && flag.NoOptDefVal == "" {
			placeholder, _ := pflag.UnquoteUsage(flag)
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(nil, pathsFor(placeholder))) // It has none yet.
		}
	})
	if !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = cobra.FixedCompletions(nil, pathsFor(cmd.Use))
	}
}

// pathsFor says which paths the placeholders in a usage text stand for.
func pathsFor(usage string) cobra.ShellCompDirective {
	names := func(placeholders ...string) bool {
		return slices.ContainsFunc(placeholders, func(p string) bool { return strings.Contains(usage, p) })
	}
	switch {
	case names("FILE", "PATH", "TRACE", "EXPERIMENT", "COMMAND"):
		return cobra.ShellCompDirectiveDefault
	case names("DIR", "OLD"):
		return cobra.ShellCompDirectiveFilterDirs
	}
	return cobra.ShellCompDirectiveNoFileComp
}
