package rummage

import (
	"fmt"
	"net"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/hint"
)

// consent lets a command act on an app beyond this machine only if a person said so.
func (o *Options) consent() error {
	if o.Disposable {
		return nil
	}
	for _, host := range o.remoteHosts() {
		risk := "Rummage presses every button, Delete included.\nIt can destroy data, place orders and send mail."
		if o.ReadOnly {
			risk = "Rummage follows every link.\nEven without write requests a link can delete data or send mail."
		}
		if o.Confirm == nil || !o.Confirm(fmt.Sprintf("%s is not on this machine.\n%s\nMay its data be lost?", host, risk)) {
			return hint.Add(fmt.Errorf("%s is not on this machine", host), "%s\nIf it is a test system whose data may be lost, pass --disposable.", risk)
		}
	}
	return nil
}

// remoteHosts returns the app's hosts that are not on this machine.
func (o *Options) remoteHosts() (hosts []string) {
	if o.isDesktop() {
		for _, server := range o.Desktop.Servers {
			if host, _, err := net.SplitHostPort(server); err == nil && !app.IsLoopback(host) {
				hosts = append(hosts, server)
			}
		}
		return hosts
	}
	for _, target := range o.targets() {
		if u, err := app.ParseTarget(target); err == nil && !app.IsLoopback(u.Hostname()) {
			hosts = append(hosts, u.Host)
		}
	}
	return hosts
}

// announce says in one line what a command is about to do to the app's data.
func (a *App) announce(doing string) {
	effect := "It changes and deletes the app's data."
	if a.options.ReadOnly {
		effect = "Write requests are blocked, but a link may still change data."
	}
	if a.options.isDesktop() {
		effect = a.options.Desktop.effect()
	}
	a.notice(fmt.Sprintf("%s. %s", doing, effect))
}

// effect says what a command can do to the data around a desktop app.
func (d *DesktopOptions) effect() string {
	switch {
	case d.Uncontained:
		return "The app is not contained: it can change and delete your files, and use the network."
	case !d.selfContained():
		return "The app is contained, but changes and deletes data in what was opened to it."
	}
	return "The app is contained: it can change only its scratch folders."
}
