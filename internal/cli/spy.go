package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
)

func newSpy(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "spy [URL]",
		Short: "Show what Rummage sees on a page, and why",
		Long: `Open one page and list each control with its actions, a selector for it, and the
reason if it is left alone. A screenshot shows the same numbers. No control is used.`,
		Example: `  rummage spy http://localhost:3000/cart
  RUMMAGE_PASSWORD=secret rummage spy http://localhost:3000/admin --user admin`,
		Args: takes(0, 1),
	}
	out := cmd.Flags().String("out", "spy.png", "save the picture as `FILE`, or as spy.png in a folder")
	f := env.appFlags(cmd)
	groupFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts, err := f.load(args...)
		if err != nil {
			return err
		}
		view, err := rummage.Spy(cmd.Context(), opts)
		if err != nil {
			return f.locate(err)
		}
		fmt.Fprint(env.styled(env.Stdout), report.View(view))
		path := *out
		if !strings.EqualFold(filepath.Ext(path), ".png") {
			path = filepath.Join(path, "spy.png")
		}
		if err := writeFile(path, view.Picture); err != nil {
			return hint.Add(fmt.Errorf("cannot save the picture: %w", err), "Choose another --out.")
		}
		env.say("The picture is in %s", path)
		return nil
	}
	f.takeCommand()
	return cmd
}
