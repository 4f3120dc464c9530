package store

import (
	"context"
	"strconv"
	"sync"
	"time"
)

// Steps pass the gate without asking the database. Instead, a process holds a
// stepping lease while its gate is open, and looks now and then for an exclusive
// lease. When it sees one, it shuts the gate, lets its steps end, and gives up the
// stepping lease. Each side takes its own lease before it looks for the other's,
// so they cannot both go ahead.

const (
	// How soon a process notices an exclusive lease or a pause, or the end of one.
	watchEvery = 100 * time.Millisecond
	// Only the one process that is about to go ahead asks this often.
	drainEvery = 20 * time.Millisecond
)

type gate struct {
	mu      sync.Mutex
	changed signal
	used    bool // a step has come, so the gate needs watching
	steps   int  // under way
	// openUntil lies well before the stepping lease expires, so that a process that
	// is cut off stops by itself.
	openUntil   time.Time
	pausedUntil time.Time
	exclusive   bool // a goroutine of this process is in Exclusive
}

func (g *gate) update(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
	g.changed.raise()
}

// insideExclusive marks the context that Exclusive passes on.
type insideExclusive struct{ store *Store }

// Step waits while the run is paused or any process is in Exclusive, and then
// holds Exclusive off until done is called.
func (s *Store) Step(ctx context.Context) (done func(), err error) {
	if s.readOnly {
		return nil, ErrReadOnly
	}
	g := &s.gate
	inside := ctx.Value(insideExclusive{s}) != nil
	err = s.await(ctx, &g.mu, &g.changed, func() bool {
		if !g.used {
			g.used = true
			g.changed.raise()
		}
		now := time.Now()
		if s.Err() != nil || now.Before(g.pausedUntil) || !inside && (g.exclusive || now.After(g.openUntil)) {
			return false
		}
		g.steps++
		return true
	})
	if err != nil {
		return nil, err
	}
	return func() { g.update(func() { g.steps-- }) }, nil
}

// Exclusive runs body once every Step in the fleet is done, and holds off new ones
// until it returns. Steps and further calls of Exclusive that use body's context
// pass. It must not be called between a Step and its done.
func (s *Store) Exclusive(ctx context.Context, body func(context.Context) error) error {
	if ctx.Value(insideExclusive{s}) != nil {
		return body(ctx)
	}
	g := &s.gate
	err := s.await(ctx, &g.mu, &g.changed, func() bool {
		free := !g.exclusive
		g.exclusive = true
		return free
	})
	if err != nil {
		return err
	}
	defer g.update(func() { g.exclusive = false })
	if err := s.poll(ctx, watchEvery, func() (bool, error) { return s.claim(ctx, exclusiveLease, "", 0) }); err != nil {
		return err
	}
	defer s.release(exclusiveLease, "")
	if err := s.await(ctx, &g.mu, &g.changed, func() bool { return g.steps == 0 }); err != nil {
		return err
	}
	err = s.poll(ctx, drainEvery, func() (bool, error) {
		stepping, err := s.heldElsewhere(ctx, steppingLease)
		return len(stepping) == 0, err
	})
	if err != nil {
		return err
	}
	return body(context.WithValue(ctx, insideExclusive{s}, true))
}

func (s *Store) poll(ctx context.Context, every time.Duration, ready func() (bool, error)) error {
	for {
		if ok, err := ready(); ok || err != nil {
			return err
		}
		if err := s.sleep(ctx, every); err != nil {
			return err
		}
	}
}

// watchGate opens and shuts the gate, from the first step until ctx ends.
func (s *Store) watchGate(ctx context.Context) {
	g := &s.gate
	if s.await(ctx, &g.mu, &g.changed, func() bool { return g.used }) != nil {
		return
	}
	_ = s.poll(ctx, watchEvery, func() (bool, error) { return false, s.adjustGate(ctx) }) // an error is in Err
}

func (s *Store) adjustGate(ctx context.Context) error {
	g := &s.gate
	key := strconv.FormatInt(s.process, 36)
	asked := time.Now()
	fleet, err := s.lookAtFleet(ctx)
	if err == nil && !fleet.exclusive && fleet.stepping < s.leaseTime/2 {
		if _, err = s.claim(ctx, steppingLease, key, 0); err == nil {
			asked = time.Now()
			fleet, err = s.lookAtFleet(ctx)
		}
	}
	if err != nil {
		return err
	}
	idle := false
	g.update(func() {
		g.pause(fleet.paused)
		g.openUntil = asked.Add(fleet.stepping / 2)
		if fleet.exclusive {
			g.openUntil, idle = time.Time{}, g.steps == 0
		}
	})
	if !idle || fleet.stepping <= 0 {
		return nil
	}
	s.release(steppingLease, key)
	return s.Flush(ctx)
}

// A fleetView is what the gate needs to know.
type fleetView struct {
	exclusive bool          // another process holds the exclusive lease
	stepping  time.Duration // what is left of this process's stepping lease
	paused    time.Duration // what is left of the run's pause
}

func (s *Store) lookAtFleet(ctx context.Context) (fleetView, error) {
	var exclusive, stepping, paused int64
	err := s.read(ctx, func(ctx context.Context) error {
		return s.each(ctx, s.reads, `SELECT
			(SELECT count(*) FROM rummage_leases WHERE run = $1 AND name = $2 AND owner <> $3 AND expires > {now}),
			coalesce((SELECT expires - {now} FROM rummage_leases WHERE run = $1 AND name = $4), 0),
			{greatest}(paused_until - {now}, 0) FROM rummage_pace WHERE run = $1`,
			[]any{s.run, nameOf(exclusiveLease, ""), s.process, nameOf(steppingLease, strconv.FormatInt(s.process, 36))},
			[]any{&exclusive, &stepping, &paused}, nil)
	})
	return fleetView{exclusive > 0, time.Duration(stepping) * time.Microsecond, time.Duration(paused) * time.Microsecond}, err
}

func (g *gate) pause(d time.Duration) {
	if until := time.Now().Add(d); d > 0 && until.After(g.pausedUntil) {
		g.pausedUntil = until
	}
}

// Pause holds off new steps for d: at once in this process, and within a moment
// in the others.
func (s *Store) Pause(ctx context.Context, d time.Duration) error {
	s.gate.update(func() { s.gate.pause(d) })
	return s.write(ctx, func(ctx context.Context) error {
		return s.exec(ctx, s.writes, `UPDATE rummage_pace SET paused_until = {greatest}(paused_until, {now} + $2) WHERE run = $1`,
			s.run, d.Microseconds())
	})
}

// Turn waits for the caller's turn in a line that the whole fleet shares. The next
// turn comes interval after it.
func (s *Store) Turn(ctx context.Context, interval time.Duration) error {
	var wait int64
	err := s.write(ctx, func(ctx context.Context) error {
		return s.each(ctx, s.writes, `UPDATE rummage_pace SET next_turn = {greatest}(next_turn, paused_until, {now}) + $2
			WHERE run = $1 RETURNING next_turn - $2 - {now}, {unsynced}`,
			[]any{s.run, interval.Microseconds()}, []any{&wait, new(string)}, nil)
	})
	if err != nil {
		return err
	}
	return s.sleep(ctx, time.Duration(wait)*time.Microsecond)
}
