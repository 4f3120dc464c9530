package coverage

import (
	"maps"
	"sync"

	"github.com/rummage-test/rummage/internal/usage"
)

// self is the name under which Rummage's own use is recorded.
const self = "rummage"

// A gauge follows the CPU time that groups of processes have used since it first
// looked, and their memory.
type gauge struct {
	mu sync.Mutex
	// raw is what was last read, and used what is reported.
	raw, used map[string]usage.Use
}

func (g *gauge) read(c *Config) {
	now := map[string]usage.Use{self: usage.Self()}
	for name, pids := range c.Trees() {
		now[name] = usage.Trees(pids...)
	}
	for name, program := range c.Processes {
		now[name] = usage.Trees(usage.Named(program)...)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.raw == nil {
		g.raw, g.used = now, map[string]usage.Use{}
	}
	for name, use := range now {
		if use.MB > 0 {
			// The sum falls when a process ends outside its group.
			g.used[name] = usage.Use{CPU: g.used[name].CPU + max(0, use.CPU-g.raw[name].CPU), MB: use.MB}
			g.raw[name] = use
		}
	}
}

func (g *gauge) latest() map[string]usage.Use {
	g.mu.Lock()
	defer g.mu.Unlock()
	return maps.Clone(g.used)
}
