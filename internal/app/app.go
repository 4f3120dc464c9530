// Package app looks after the app under test: it starts and stops instances of
// it, resets their data, and reads their output.
package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/internal/hint"
)

// Settings says where the app is and how to run it.
type Settings struct {
	// Targets has the address of each instance, or one address with PortPlaceholder.
	Targets []string
	// Start is a shell command that runs the app until it is stopped.
	Start        string
	StartTimeout time.Duration
	// Reset is a shell command, or a URL with an optional method in front.
	Reset string
	// Logs are files to which the app appends.
	Logs []string
	// Dir is where commands run.
	Dir      string
	Insecure bool
	// NotHTTP marks an app that has answered once it takes a connection.
	NotHTTP bool
	// Redact removes secrets from the app's output.
	Redact func(string) string
}

// A Pool hands out the app's instances. It is safe for concurrent use.
type Pool struct {
	settings Settings

	mu sync.Mutex
	// slots maps a worker's number across the fleet to its turn in this process.
	slots     map[int]int
	instances map[int]func() (*Instance, error)
	running   []*Instance
}

// Open starts the app if the settings say how, and checks that it answers.
func Open(ctx context.Context, settings Settings) (*Pool, error) {
	p := &Pool{settings: settings, slots: map[int]int{}, instances: map[int]func() (*Instance, error){}}
	errs := make([]error, len(settings.Targets))
	// The first instance's command may be what brings up the others.
	if settings.Start != "" {
		if _, err := p.instance(ctx, 0); err != nil {
			return nil, err
		}
	}
	var wg sync.WaitGroup
	for i := range settings.Targets {
		wg.Go(func() { _, errs[i] = p.instance(ctx, i) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// CanStartMore reports whether the pool can start an instance on any port.
func (p *Pool) CanStartMore() bool {
	return strings.Contains(p.settings.Targets[0], PortPlaceholder)
}

// For returns a worker's instance, and starts it if need be.
func (p *Pool) For(ctx context.Context, worker int) (*Instance, error) {
	p.mu.Lock()
	slot, ok := p.slots[worker]
	if !ok {
		slot = len(p.slots)
		p.slots[worker] = slot
	}
	p.mu.Unlock()
	if !p.CanStartMore() {
		slot %= len(p.settings.Targets)
	}
	return p.instance(ctx, slot)
}

// First returns the instance that Open started or checked first.
func (p *Pool) First(ctx context.Context) (*Instance, error) { return p.instance(ctx, 0) }

// Private starts an instance that no worker uses. The caller stops it.
// It needs CanStartMore.
func (p *Pool) Private(ctx context.Context) (*Instance, error) {
	return open(ctx, p.settings, 0)
}

func (p *Pool) instance(ctx context.Context, slot int) (*Instance, error) {
	p.mu.Lock()
	get, ok := p.instances[slot]
	if !ok {
		get = sync.OnceValues(func() (*Instance, error) {
			in, err := open(ctx, p.settings, slot)
			if err == nil {
				p.mu.Lock()
				p.running = append(p.running, in)
				p.mu.Unlock()
			}
			return in, err
		})
		p.instances[slot] = get
	}
	p.mu.Unlock()
	return get()
}

// Reset restores the data of every instance that workers use. A reset that is
// the same for all of them runs once.
func (p *Pool) Reset(ctx context.Context) error {
	distinct := map[string]*Instance{}
	p.mu.Lock()
	for _, in := range p.running {
		distinct[in.resetKey()] = in
	}
	p.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(distinct)) {
		if err := distinct[key].Reset(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Lost explains an app that stopped answering, with its last words if it has ended.
func (p *Pool) Lost() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, in := range p.running {
		if in.process == nil {
			continue
		}
		select {
		case <-in.process.Done():
			return in.withOutput(errors.New("the app's `start:` command ended during the run, and did not come back"), in.output)
		default:
		}
	}
	return hint.Add(errors.New("the app stopped answering"), "See its own log for the cause. Once it is back, --resume continues the run.")
}

// Close stops the instances that the pool started for workers.
func (p *Pool) Close() {
	p.mu.Lock()
	running := p.running
	p.running = nil
	p.mu.Unlock()
	var wg sync.WaitGroup
	for _, in := range running {
		wg.Go(in.Stop)
	}
	wg.Wait()
}

// Pids returns the processes of the workers' instances that Rummage has started,
// but for any that is starting or ending just now.
func (p *Pool) Pids() (pids []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, in := range p.running {
		if in.life.TryLock() {
			if in.process != nil {
				pids = append(pids, in.process.Pid())
			}
			in.life.Unlock()
		}
	}
	return pids
}
