package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/secret"
)

func newInit(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "init [URL]",
		Short: "Write a commented " + config.Name,
		Long: "Write a commented " + config.Name + " for the app at URL in the current folder, and\n" +
			config.SchemaName + ", which gives editors completion. The app is not contacted.",
		Example: "  rummage init http://localhost:3000",
		Args:    takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			target := app.Complete(append(args, "http://localhost:3000")[0])
			if _, err := app.ParseTarget(target); err != nil {
				return err
			}
			if secret.NewVault().Redact(target) != target {
				return hint.Add(errors.New("the URL holds a password or a token"), "Leave it out, and put ${NAME} in the file to read it from the environment.")
			}
			if err := createFile(config.Name, config.Template(target)); errors.Is(err, fs.ErrExist) {
				return hint.Add(fmt.Errorf("%s exists already", config.Name), "Edit it, or move it away first.")
			} else if err != nil {
				return err
			}
			if err := writeFile(config.SchemaName, config.Schema); err != nil {
				return err
			}
			env.say("Wrote %s, and %s for your editor.\nNext: rummage explore", config.Name, config.SchemaName)
			return nil
		},
	}
}
