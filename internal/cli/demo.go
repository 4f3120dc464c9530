package cli

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/demo"
	"github.com/rummage-test/rummage/internal/hint"
)

const (
	// demoPort is fixed where it is free, so that a trace of the demo finds the shop again.
	demoPort = 7866
	// Long enough to find the planted faults and shrink them.
	demoTime = 30 * time.Second
)

func newDemo(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Explore the built-in faulty shop",
		Long:  "Serve a small tea shop with planted faults on this machine, explore it, and show what was found.",
		Example: `  rummage demo
  rummage demo --headed --rate 3   # watch it work
  rummage demo --serve             # only serve the shop, to look at or to replay a trace`,
		Args: takes(0, 0),
	}
	f := &optionFlags{env: env, cmd: cmd, opts: rummage.Options{Offline: true}}
	flags := cmd.Flags()
	flags.SortFlags = false
	serve := flags.Bool("serve", false, "serve the shop until Ctrl-C, and do not explore")
	sound := flags.Bool("no-faults", false, "switch the planted faults off")
	var latency time.Duration
	flags.Var(&timeFlag{&latency}, "latency", "take `TIME` to answer each page and form")
	port := flags.Uint16("port", demoPort, "serve the shop on `PORT`; 0 takes any free one")
	flags.Float64Var(&f.opts.Rate, "rate", 0, "take at most `N` actions a second")
	f.runFlags(demoTime)
	f.browserFlags()
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(*port)))
		if err != nil && !flags.Changed("port") {
			listener, err = net.Listen("tcp", "127.0.0.1:0")
		}
		if err != nil {
			return hint.Add(fmt.Errorf("cannot serve the shop: %w", err), "Choose another --port.")
		}
		server := &http.Server{Handler: demo.Handler(demo.Options{Faults: !*sound, Latency: latency}), ReadHeaderTimeout: time.Minute}
		go func() { _ = server.Serve(listener) }() // It ends only by Close.
		defer func() { _ = server.Close() }()
		opts := f.opts
		opts.Target, opts.Notice, opts.Time = "http://"+listener.Addr().String(), env.notice, cmp.Or(opts.Time, demoTime)
		if *serve {
			env.say("The shop is at %s until you press Ctrl-C.", opts.Target)
			<-cmd.Context().Done()
			return nil
		}
		return f.perform(rummage.Explore, opts, func(result *rummage.Result) string {
			if cmd.Context().Err() == nil {
				env.showReport(result.Dir)
			}
			return demoEpilogue(result, listener.Addr().(*net.TCPAddr).Port)
		})
	}
	return cmd
}

func demoEpilogue(result *rummage.Result, port int) string {
	next := "Next, try your own app: rummage explore http://localhost:3000\n"
	if len(result.Findings) == 0 {
		return "\n" + next
	}
	found := 0
	for _, fault := range demo.Faults {
		if slices.ContainsFunc(result.Findings, func(f rummage.Finding) bool { return fault.Matches(f.Message, f.URL) }) {
			found++
		}
	}
	serve := "rummage demo --serve"
	if port != demoPort {
		serve += " --port " + strconv.Itoa(port)
	}
	return fmt.Sprintf("\nThese are %d of the shop's %d planted faults.\nTo replay one, keep `%s` running in another terminal.\n%s",
		found, len(demo.Faults), serve, next)
}
