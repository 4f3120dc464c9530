package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/hint"
)

const sessionFile = "rummage-session.json"

func newLogin(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Sign in by hand and save the session",
		Long: `Open the app in a browser window, wait while you sign in, and save the session for
other commands. Use it for single sign-on, a CAPTCHA or a passkey.`,
		Example: `  rummage login https://staging.example.com
  rummage explore https://staging.example.com --disposable --session ` + sessionFile,
		Args: takes(0, 1),
	}
	f := env.configFlag(cmd)
	out := cmd.Flags().String("out", "", "save the session as `FILE` (default login.session of the config, or "+sessionFile+")")
	cmd.Flags().BoolVar(&f.opts.Insecure, "insecure", false, "accept any TLS certificate, such as a self-signed one")
	f.browserFlags()
	cmd.Flag("headed").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts, err := f.load(args...)
		if err != nil {
			return err
		}
		opts.Headed = opts.Headed || !cmd.Flags().Changed("headed")
		path := cmp.Or(*out, opts.Login.Session, sessionFile)
		// Only its owner can read this file. Making it now fails before anyone has signed in.
		file, err := os.CreateTemp(filepath.Dir(path), ".rummage-session-")
		if err != nil {
			return hint.Add(fmt.Errorf("cannot save the session as %s: %w", path, errors.Unwrap(err)), "Choose another --out.")
		}
		defer func() { _ = os.Remove(file.Name()) }() // It is gone if all went well.
		session, err := rummage.CaptureSession(cmd.Context(), opts, env.awaitSignIn)
		if err == nil {
			_, err = file.Write(session)
		}
		if err = cmp.Or(err, file.Close()); err != nil {
			return f.locate(err)
		}
		if err := os.Rename(file.Name(), path); err != nil {
			return err
		}
		env.say("Saved the session in %s. It is a credential: keep it out of version control.\n"+
			"Use it with --session %[1]s, or as `session:` under `login:` in rummage.yaml.", path)
		return nil
	}
	return cmd
}

func (e *Env) awaitSignIn(ctx context.Context) error {
	e.notice("Sign in in the browser window and leave it open. Then press Enter here.")
	select {
	case <-ctx.Done():
		return ctx.Err()
	case _, ok := <-e.nextLine():
		if !ok {
			return hint.Add(errors.New("the input ended before Enter was pressed"), "Run this command in a terminal.")
		}
		return nil
	}
}
