package cli

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/strategy"
)

// configFlag gives a command --config alone.
func (e *Env) configFlag(cmd *cobra.Command) *optionFlags {
	f := &optionFlags{env: e, cmd: cmd}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&f.configPath, "config", "", "read settings from `FILE` (default "+config.Name+", if there is one)")
	return f
}

// appFlags gives a command the flags that say how to reach and treat an app.
func (e *Env) appFlags(cmd *cobra.Command) *optionFlags {
	f := e.configFlag(cmd)
	flags, o := cmd.Flags(), &f.opts
	flags.StringVar(&o.Start, "start", "", "run `COMMAND` to start the app, and stop it at the end")
	flags.StringVar(&o.Login.User, "user", "", "log in as `NAME`, with the password in "+passwordVariable)
	flags.StringArrayVar(&f.cookies, "cookie", nil, "send the cookie `NAME=VALUE` (repeatable)")
	flags.StringVar(&o.Login.Session, "session", "", "start from the session in `FILE`, as saved by rummage login")
	flags.StringSliceVar(&o.Allow, "allow", nil, "treat `HOST` as part of the app (repeatable)")
	flags.BoolVar(&o.Offline, "offline", false, "block reads from other hosts too")
	flags.BoolVar(&o.Disposable, "disposable", false, "accept that a target beyond this machine may lose its data")
	flags.BoolVar(&o.ReadOnly, "read-only", false, "block every request that could write")
	flags.BoolVar(&o.Insecure, "insecure", false, "accept any TLS certificate, such as a self-signed one")
	flags.Float64Var(&o.Rate, "rate", 0, "take at most `N` actions a second")
	f.browserFlags()
	return f
}

func (f *optionFlags) browserFlags() {
	flags, o := f.cmd.Flags(), &f.opts
	flags.BoolVar(&o.Headed, "headed", false, "show the browser's window")
	flags.StringVar(&o.Browser, "browser", "", "use the Chromium, Chrome or Edge at `PATH`")
	flags.BoolVar(&o.NoSandbox, "no-sandbox", false, "run the browser without its sandbox")
	flags.TextVar(&o.Viewport, "viewport", o.Viewport, "the page's `SIZE`, such as 390x844")
	flags.StringVar(&o.Locale, "locale", "", "the browser's `LANGUAGE`, such as de-DE")
}

// runFlags adds the flags that shape a run.
func (f *optionFlags) runFlags(defaultTime time.Duration) {
	f.budgetFlags(defaultTime)
	flags, o := f.cmd.Flags(), &f.opts
	flags.BoolVar(&o.Watch, "watch", false, "serve the report on this machine while the run goes on")
	flags.BoolVar(&o.StopAtComplete, "stop-at-complete", false, "stop when nothing is left to try")
	flags.Var(countFlag{&o.Workers}, "workers", "explore with `N` workers at once (default one a core, from 2 to 8)")
	flags.StringVar(&o.Strategy, "strategy", "", "choose actions by `NAME`: "+strings.Join(strategy.Names(), ", ")+" (default "+strategy.Default+")")
	suggest(f.cmd, "strategy", strategy.Names()...)
}

// pickSeed returns a seed that is short enough to type again.
func pickSeed() uint64 { return 1 + rand.Uint64N(100_000) }

// budgetFlags adds the flags that exploring and walking a chart share.
func (f *optionFlags) budgetFlags(defaultTime time.Duration) {
	flags, o := f.cmd.Flags(), &f.opts
	flags.Var(&timeFlag{&o.Time}, "time", fmt.Sprintf("end the whole command after `TIME`, such as 90s or 5m (default %s)", &timeFlag{&defaultTime}))
	flags.Var(countFlag{&o.Actions}, "actions", "stop after `N` actions")
	flags.Uint64Var(&o.Seed, "seed", 0, "fix the random choices with `N` (default a new one)")
	flags.StringVar(&o.Out, "out", "", "write the results to `DIR` (default a new one in rummage-out)")
	o.Seed = pickSeed()
}

// policyFlags adds the flags that say which findings fail a run.
func (f *optionFlags) policyFlags() {
	flags, o := f.cmd.Flags(), &f.opts
	flags.BoolVar(&o.FailFast, "fail-fast", false, "stop at the first finding that fails the run")
	flags.StringVar(&o.FailOn, "fail-on", "", "fail on `WHICH` findings: any (default) or reproduced")
	suggest(f.cmd, "fail-on", "any", "reproduced")
	f.baselineFlag()
}

func (f *optionFlags) storeFlags() {
	f.cmd.Flags().StringVar(&f.opts.Store, "store", "", "share the run through `URL`: postgres://... or an SQLite file")
	f.cmd.Flags().StringVar(&f.opts.Run, "run", "", "the run's `NAME` in the store")
}

// traceFlags gives a command the flags for following traces.
func (e *Env) traceFlags(cmd *cobra.Command, target *string) *optionFlags {
	cmd.Flags().StringVar(target, "target", "", "use the app at `URL` (default the config's, or else the trace's)")
	return e.appFlags(cmd)
}

// storedFlags gives a command the flags that name a stored run.
func (e *Env) storedFlags(cmd *cobra.Command) *optionFlags {
	f := e.configFlag(cmd)
	cmd.Flag("config").Usage = "take the identity and the baseline from `FILE`"
	f.storeFlags()
	cmd.Flag("store").Usage = "read the run from `URL`: postgres://... or an SQLite file"
	return f
}

func (f *optionFlags) baselineFlag() {
	f.cmd.Flags().StringVar(&f.opts.Baseline, "baseline", "", "do not fail on the findings accepted in `FILE`")
}
