package play

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/internal/chart/bind"
)

// barriers holds the parties that are still gathering, by name and size.
type barriers struct {
	mu      sync.Mutex
	waiting map[string]*party
}

type party struct {
	members []*Performer
	// shares holds what each member shows the others, as JSON.
	shares []string
	full   chan struct{}
}

func (b *barriers) join(key string, size int, p *Performer, share string) *party {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = map[string]*party{}
	}
	if b.waiting[key] == nil {
		b.waiting[key] = &party{full: make(chan struct{})}
	}
	joined := b.waiting[key]
	if joined.members, joined.shares = append(joined.members, p), append(joined.shares, share); len(joined.members) == size {
		delete(b.waiting, key)
		close(joined.full)
	}
	return joined
}

// leave takes a player out of a party, and reports false if that is full already.
func (b *barriers) leave(key string, joined *party, p *Performer) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting[key] != joined {
		return false
	}
	i := slices.Index(joined.members, p)
	if joined.members, joined.shares = slices.Delete(joined.members, i, i+1), slices.Delete(joined.shares, i, i+1); len(joined.members) == 0 {
		delete(b.waiting, key)
	}
	return true
}

// meet waits at a barrier. If too few players come, the answer is "not now".
func (p *Performer) meet(ctx context.Context, e *bind.Event) error {
	name, err := p.engine.Fill(e.Barrier.Name, nil)
	share := "null"
	if err == nil && e.Barrier.Share != nil {
		share, err = p.engine.JSON(e.Barrier.Share)
	}
	if err != nil {
		return err
	}
	key := fmt.Sprint(e.Barrier.Size, " ", name)
	joined := p.barriers.join(key, e.Barrier.Size, p, share)
	err = p.listen(ctx, p.limit(e), joined.full, nil)
	left := p.barriers.leave(key, joined, p)
	if err != nil && !errors.Is(err, errTimeout) {
		return err
	}
	if left {
		return refusal{why: fmt.Sprintf("fewer than %d players came to the barrier %q", e.Barrier.Size, name), alone: true}
	}
	p.engine.Define("party", p.engine.Parse("["+strings.Join(joined.shares, ",")+"]"))
	p.engine.Define("seat", slices.Index(joined.members, p))
	return nil
}
