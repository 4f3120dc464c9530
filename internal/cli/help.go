package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rummage-test/rummage/internal/hint"
)

// flagGroups sorts the flags of a long help text by what a person is looking for.
var flagGroups = []struct {
	title string
	names []string
}{
	{"Chart", []string{"bindings", "machine", "from", "target", "players", "until", "order", "generator", "suite"}},
	{"Run", []string{"config", "start", "time", "actions", "sequences", "sequence-actions", "stop-at-complete", "workers", "strategy", "seed", "coverage"}},
	{"Results", []string{"out", "watch", "resume", "from", "store", "run", "baseline", "fail-fast", "fail-on"}},
	{"Login", []string{"user", "cookie", "session"}},
	{"Safety", []string{"disposable", "read-only", "allow", "offline", "rate", "insecure"}},
	{"Browser", []string{"headed", "browser", "no-sandbox", "viewport", "locale"}},
	{"Desktop", []string{"readable", "writable", "server", "uncontained"}},
	{"Other", nil},
}

// helpWidth fits a terminal of usual width.
const helpWidth = 100

// groupFlags makes a command's help list its flags under headings.
func groupFlags(cmd *cobra.Command) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		fmt.Fprintf(cmd.OutOrStderr(), "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		listed := []string{"help"}
		for _, group := range flagGroups {
			if group.title == "Chart" && cmd.Flag("bindings") == nil {
				continue // --from has another meaning there.
			}
			set := pflag.NewFlagSet(group.title, pflag.ContinueOnError)
			set.SortFlags = false
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				if (group.names == nil || slices.Contains(group.names, flag.Name)) && !slices.Contains(listed, flag.Name) {
					set.AddFlag(flag)
				}
			})
			if listed = append(listed, group.names...); set.HasFlags() {
				fmt.Fprintf(cmd.OutOrStderr(), "\n%s:\n%s", group.title, set.FlagUsagesWrapped(helpWidth))
			}
		}
		return nil
	})
}

// flagError suggests the flag that was meant.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if meant := hint.Closest(unknown.GetSpecifiedName(), names); meant != "" {
			return hint.Add(err, "Did you mean --%s?", meant)
		}
	}
	return usageError(cmd, err)
}
