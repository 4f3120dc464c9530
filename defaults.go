package rummage

import (
	"cmp"
	"runtime"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/strategy"
)

const (
	// DefaultTime is how long a run takes if nothing else is said.
	DefaultTime = 2 * time.Minute
	// Long enough for a dev server's first build.
	defaultStartTimeout = time.Minute
	// One worker waits for the app while another works, even on one core. Past
	// eight, a developer's machine runs short of memory before it gains speed.
	minDefaultWorkers, maxDefaultWorkers = 2, 8
)

// workers returns the number of workers, with its default.
func (o *Options) workers() int {
	switch {
	case o.Workers > 0:
		return o.Workers
	case len(o.Targets) > 1:
		return len(o.Targets)
	case o.Headed:
		return 1
	}
	return min(max(runtime.GOMAXPROCS(0), minDefaultWorkers), maxDefaultWorkers)
}

func (o *Options) strategyName() string {
	if o.NewStrategy != nil {
		return cmp.Or(o.Strategy, "custom")
	}
	return strings.ToLower(cmp.Or(o.Strategy, strategy.Default))
}
