package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/hint"
)

// passwordVariable holds the password for --user, which a flag would show to
// every user of the machine.
const passwordVariable = "RUMMAGE_PASSWORD"

// optionFlags fills one rummage.Options from the config and a command's flags.
// A flag has the name of its config key.
type optionFlags struct {
	env *Env
	cmd *cobra.Command
	// opts is what flags are bound to.
	opts       rummage.Options
	configPath string
	file       *config.File
	cookies    []string
	// command is what follows -- on the command line.
	command []string
}

// load returns the config with the flags on top. Targets, if any is given,
// replace those of the config.
func (f *optionFlags) load(targets ...string) (rummage.Options, error) {
	if err := f.readConfig(); err != nil {
		return rummage.Options{}, err
	}
	o := f.opts
	switch {
	case len(f.command) > 0 && len(targets) > 0:
		return o, usageError(f.cmd, errors.New("give a URL or a command, not both"))
	case len(f.command) > 0:
		o.Target, o.Targets, o.Desktop.Command, o.Desktop.CommandDir = "", nil, f.command, "."
	case len(targets) > 1:
		o.Target, o.Targets, o.Desktop.Command = "", targets, nil
	case len(targets) == 1 && targets[0] != "":
		o.Target, o.Targets, o.Desktop.Command = targets[0], nil, nil
	}
	if err := f.addCredentials(&o); err != nil {
		return o, err
	}
	o.Notice = f.env.notice
	if isTerminal(f.env.Stdin) && isTerminal(f.env.Stderr) {
		o.Confirm = func(question string) bool { return f.env.confirm(f.cmd.Context(), question) }
	}
	return o, f.locate(o.Validate())
}

// readConfig loads the config into the options, and then sets the flags again.
func (f *optionFlags) readConfig() error {
	path := f.configPath
	for _, name := range []string{config.Name, "rummage.yml"} {
		if _, err := os.Stat(name); path == "" && err == nil {
			path = name
		}
	}
	if path == "" {
		return nil
	}
	var again []func() error
	f.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			given := list.GetSlice()
			again = append(again, func() error { return list.Replace(given) })
		} else {
			given := flag.Value.String()
			again = append(again, func() error { return flag.Value.Set(given) })
		}
	})
	var err error
	if f.file, err = config.Load(path, f.env.LookupEnv, &f.opts); err != nil {
		return err
	}
	f.opts.Dir, f.opts.Secrets = filepath.Dir(path), f.file.Secrets
	for _, set := range again {
		err = errors.Join(err, set())
	}
	return err
}

func (f *optionFlags) addCredentials(o *rummage.Options) error {
	if password, ok := f.env.LookupEnv(passwordVariable); ok && f.cmd.Flags().Lookup("user") != nil &&
		(o.Login.Password == "" || f.cmd.Flags().Changed("user")) {
		o.Login.Password = password
	}
	if f.cmd.Flags().Changed("user") && o.Login.Password == "" {
		return hint.Add(errors.New("--user needs a password"), "Put it in the environment variable %s.", passwordVariable)
	}
	// A header copied from the browser's tools holds several.
	for pair := range strings.SplitSeq(strings.Join(f.cookies, ";"), ";") {
		if pair = strings.TrimSpace(strings.TrimPrefix(pair, "Cookie:")); pair == "" {
			continue
		}
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return hint.Add(errors.New("--cookie needs a name and a value"), "Write it as --cookie NAME=VALUE.")
		}
		if o.Login.Cookies == nil {
			o.Login.Cookies = map[string]string{}
		}
		o.Login.Cookies[name] = value
	}
	return nil
}

// locate names the flag or the config line from which a wrong value came.
func (f *optionFlags) locate(err error) error {
	invalid, ok := errors.AsType[*config.Invalid](err)
	if !ok {
		return err
	}
	if name, _, _ := strings.Cut(invalid.Key, "["); f.cmd.Flags().Changed(name) {
		return fmt.Errorf("--%s: %w", name, invalid.Err)
	}
	if strings.HasPrefix(invalid.Key, "target") && (f.cmd.Flags().NArg() > 0 || f.file == nil) {
		return invalid.Err
	}
	return f.file.Locate(err)
}
