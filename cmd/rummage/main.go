// Command rummage explores an app as a tireless person would, and reports each
// fault with the steps that reproduce it.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/rummage-test/rummage/internal/cli"
)

func main() {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup, the run is meant to outlive its terminal.
		signal.Notify(signals, syscall.SIGHUP)
	}
	os.Exit(cli.Main(&cli.Env{
		Args:      os.Args[1:],
		LookupEnv: os.LookupEnv,
		Stdin:     os.Stdin,
		Stdout:    os.Stdout,
		Stderr:    os.Stderr,
		Signals:   signals,
	}))
}
