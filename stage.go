package rummage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/chart/browse"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/driver/wire"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/repro"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

// A stage is an app with the chart and the players that act on it.
type stage struct {
	*App
	play *play.Stage
	// scheme is the target's own. The app knows the target by its web address,
	// which is enough to start it, reach it and tell whether it is on this machine.
	scheme, protocol string
	// target is the address as it was given, without secrets. Unlike play's, it may hold {port}.
	target string
	// custom is set for a player of the caller's own, whose app Rummage neither starts, resets nor paces.
	custom bool
}

var webSchemes = map[string]string{"http": "http", "https": "https", "ws": "http", "wss": "https", "tcp": "http", "tls": "https"}

// prepareStage does all checks that need no contact with the app.
func prepareStage(o Options, c ChartOptions, p *play.Stage) (_ *stage, err error) {
	if err := p.Bound(c.File); err != nil {
		return nil, err
	}
	p.Target = app.Complete(cmp.Or(c.Target, p.Bindings.Target, o.Target))
	scheme, address, found := strings.Cut(p.Target, "://")
	if !found {
		return nil, hint.Add(errors.New("the walk has no target with a scheme"), "Give one such as tcp://localhost:6667, with --target or as `target:` in %s.", p.Bindings.Path)
	}
	s := &stage{play: p, scheme: strings.ToLower(scheme)}
	s.protocol = cmp.Or(p.Bindings.Protocol, s.scheme)
	protocols := wire.Protocols(o.Insecure)
	maps.Copy(protocols, c.Protocols)
	p.Dial, s.custom = protocols[s.protocol], c.Protocols[s.protocol] != nil
	if strings.HasPrefix(address+"/", "/") {
		address = "localhost" // a custom protocol's target may be a path
	}
	o.Target, o.Targets = cmp.Or(webSchemes[s.scheme], "http")+"://"+address, nil
	if err := s.check(&o, address); err != nil {
		return nil, err
	}
	if s.App, err = prepare(o); err != nil {
		return nil, err
	}
	if p.Vault = s.vault; s.protocol != browse.Protocol {
		s.client, s.notHTTP = noClient{}, !strings.HasPrefix(s.scheme, "http")
	}
	if err := s.readSecrets(); err != nil {
		return nil, err
	}
	if s.custom {
		s.options.Reset, s.target = "", s.vault.Redact(p.Target)
	} else {
		s.target = s.withScheme(s.Target())
	}
	return s, nil
}

// withScheme puts the target's own scheme back into a text that has its web address.
func (s *stage) withScheme(text string) string {
	return strings.Replace(text, cmp.Or(webSchemes[s.scheme], "http")+"://", s.scheme+"://", 1)
}

func (s *stage) check(o *Options, address string) error {
	authority, _, _ := strings.Cut(address, "/")
	switch {
	case s.protocol == browse.Protocol:
	case s.play.Dial == nil:
		return hint.Add(fmt.Errorf("there is no player for %q", s.protocol), "Use http, https, ws, wss, tcp, tls or browser, or add one through ChartOptions.Protocols in Go.")
	case o.ReadOnly:
		return hint.Add(errors.New("only a browser can be kept read-only"), "This player sends what the bindings say. Leave out --read-only.")
	case strings.Contains(authority, "@"):
		return hint.Add(errors.New("the target holds a name or a password"), "Send them from the bindings, as `secrets`.")
	case (s.scheme == "tcp" || s.scheme == "tls") && !strings.Contains(authority, ":"):
		return hint.Add(errors.New("the target has no port"), "Write it as tcp://localhost:6667.")
	}
	return nil
}

func (s *stage) readSecrets() error {
	for _, name := range s.play.Bindings.Secrets {
		variable := "RUMMAGE_" + strings.ToUpper(name)
		value := cmp.Or(s.options.Secrets[name], os.Getenv(variable))
		if value == "" {
			return hint.Add(fmt.Errorf("%s needs the secret %s", s.play.Bindings.Path, name), "Put it in the environment variable %s.", variable)
		}
		s.vault.Set(name, value)
	}
	return nil
}

// noClient is the client of players that need no program of their own.
type noClient struct{}

func (noClient) warm(context.Context, bool) error { return nil }
func (noClient) close()                           {}
func (noClient) newDriver(context.Context, string, int, bool) (ui.Driver, error) {
	return nil, errors.ErrUnsupported
}

// begin brings up the app and the store. After an error, nothing is left running.
func (s *stage) begin(ctx context.Context, storeAt string) (err error) {
	if s.custom {
		s.store, err = store.Open(ctx, storeAt, s.options.Run)
		return err
	}
	if err := s.start(ctx, storeAt); err != nil {
		return reworded{err, s.withScheme(err.Error())}
	}
	instance, err := s.pool.First(ctx)
	if err != nil {
		return errors.Join(err, s.Close())
	}
	s.play.Target, s.play.Reach = s.withScheme(instance.Target), func(ctx context.Context) error { return refused(ctx, instance.Target) }
	if s.protocol == browse.Protocol {
		s.play.Dial = s.browser(func(ctx context.Context) (ui.Driver, error) { return s.drive(ctx, instance, play.Number(ctx), true) })
	}
	return nil
}

// A server that has gone refuses at once. One that is silent for this long is taken to be busy.
const knockTime = 10 * time.Second

// refused returns an error if nothing listens at a target. A server that is only
// too busy to answer has not gone down.
func refused(ctx context.Context, target string) error {
	u, err := url.Parse(target)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, knockTime)
	defer cancel()
	conn, err := app.Dial(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
	if err == nil {
		_ = conn.Close() // it was only a knock
	} else if _, ok := errors.AsType[*os.SyscallError](err); ok && !errors.Is(err, syscall.EMFILE) {
		return err
	}
	return nil
}

func (s *stage) browser(newDriver func(context.Context) (ui.Driver, error)) extend.Dial {
	return func(ctx context.Context, _ string, _ map[string]string) (extend.Player, error) {
		driver, err := newDriver(ctx)
		if err != nil {
			return nil, err
		}
		return browse.Open(ctx, driver, s.oracles.NewOracle())
	}
}

// lab returns where the chart's traces are replayed.
func (s *stage) lab() *repro.Lab {
	lab := &repro.Lab{NewOracle: play.NewOracle, Stock: func(context.Context) (ui.Driver, error) { return s.play.NewDriver(), nil }}
	if s.options.Reset != "" {
		lab.Reset = s.resetReplay
	}
	return lab
}
