package rummage

import (
	"time"

	"github.com/rummage-test/rummage/internal/report/html"
)

// watch serves the report while the run goes on, if the options ask for that.
func (e *exploration) watch() (stop func(), err error) {
	o := &e.options
	if !o.Watch {
		return func() {}, nil
	}
	server, err := html.Serve(html.Live{
		Store: e.store, Target: e.Target(), Identity: o.Identity, Policy: o.Policy, Dir: e.dir.Path,
		Complete: func(s *Summary) {
			s.Strategy, s.Seed, s.Workers, s.Seconds = o.strategyName(), o.Seed, o.workers(), time.Since(e.began).Seconds()
			s.Blocked, s.ReplayFlags = e.audit.Blocked(), o.replayFlags(s.Target)
		},
	})
	if err != nil {
		return nil, err
	}
	if o.Notice != nil {
		o.Notice("Watch the run at " + server.URL)
	}
	return server.Close, nil
}
