package walk

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/play"
)

const (
	// A finding's trace holds no more steps than this, so a player starts again.
	maxLife = 2000
	// The same bad end this often, with nothing new between, will not change.
	maxSetbacks = 3
)

// A player is one walker: a performer with what it has learned about the chart.
type player struct {
	*play.Performer
	walk    *Walk
	number  int
	rng     *rand.Rand
	weights weights
	// program is set where a GraphWalker generator chooses.
	program *progress
	moves   []*chart.Move

	life     play.Life
	attempts int
	// acted is set once this life has taken a transition with a trigger.
	acted bool
	// stillborn counts the lives in a row that ended before that.
	stillborn int
	trail     trail
	trace     traceFile

	// laps and setbacks count what has happened since the walk's coverage was epoch.
	epoch    int64
	laps     map[*chart.Move]int
	setbacks map[string]int

	// seasoned is set once the player has had its share of the walk.
	seasoned, done atomic.Bool
	// loopingAt is the coverage at which the player found itself in a loop, or -1.
	loopingAt atomic.Int64
	stopped   stop
}

func (w *Walk) newPlayer(number int) *player {
	p := &player{
		Performer: w.Stage.NewPerformer(), walk: w, number: number, rng: rand.New(rand.NewPCG(w.Seed, uint64(number))),
		laps: map[*chart.Move]int{}, setbacks: map[string]int{}, trace: traceFile{dir: w.TraceDir, head: &w.Trace, player: number},
	}
	p.weights = weights{offsets: w.tally.offsets, risks: w.risks, rng: p.rng, random: w.Order == AtRandom}
	p.loopingAt.Store(-1)
	if w.programs != nil {
		p.program = newProgress(w, p.rng)
	}
	return p
}

// play returns the stop that ended the player, or another error.
func (p *player) play(ctx context.Context) error {
	if p.walk.Suite != nil {
		return p.runCases(ctx)
	}
	p.weights.stats = make([]stat, p.weights.offsets[len(p.weights.offsets)-1])
	for {
		p.restart()
		if err := p.live(ctx); err != nil {
			return err
		}
		if p.program != nil && p.program.restart() {
			return stopFinding
		}
		p.season()
	}
}

func (p *player) restart() {
	p.life, p.acted = play.Life{Player: p.number, Seed: p.rng.Uint32()}, false
	p.Restart(p.life)
	p.trail.restart()
}

// live walks from the start until the player must start again, or stop.
func (p *player) live(ctx context.Context) error {
	for p.program != nil || p.trail.length < maxLife {
		if p.Config().Ended() {
			if p.walk.until.final {
				return stopFinal
			}
			return nil
		}
		if p.program != nil && p.program.finished() {
			return stopGenerator
		}
		arrival := p.weights.fork
		result, err := p.step(ctx)
		if errors.Is(err, stopStuck) {
			p.weights.fork = arrival
			p.weights.blame()
			return p.stuck()
		} else if err != nil {
			return err
		}
		if result.Over {
			return p.ended()
		}
	}
	return nil
}

// ended follows a fault that ends a life. A player whose every first step meets
// one has nothing to go on with.
func (p *player) ended() error {
	if p.weights.blame(); p.acted {
		p.stillborn = 0
	} else if p.stillborn++; p.stillborn >= maxSetbacks*max(1, len(p.moves)) {
		return stopFinding
	}
	return nil
}

// stuck follows a life that found no way out. The player starts again, unless it
// was to walk only once or keeps ending there.
func (p *player) stuck() error {
	p.noticeNews()
	place := p.Config().String()
	if p.setbacks[place]++; p.setbacks[place] >= maxSetbacks || p.walk.until.final || p.program != nil {
		return stopStuck
	}
	return nil
}

// step tries the ways out of a state until one holds, as the paper's algorithm does.
func (p *player) step(ctx context.Context) (result play.Result, err error) {
	var stuckSince time.Time
	for {
		if p.moves, err = p.Moves(p.moves[:0]); err != nil {
			return result, err
		}
		for p.weights.nextRound(); ; {
			m, item, err := p.choose()
			if err != nil {
				return result, err
			} else if m == nil {
				break
			}
			if result, err = p.attempt(ctx, m, item); err != nil || len(result.Made) > 0 || result.Over {
				return result, err
			}
		}
		if stuckSince.IsZero() {
			stuckSince = time.Now()
		}
		waited := time.Since(stuckSince)
		if len(p.moves) == 0 || waited >= p.Bindings.Patience {
			return result, errors.Join(p.record(ctx, nil, 0, p.Stuck()), stopStuck)
		}
		if result, err = p.Rest(ctx, min(play.Retry(waited), p.Bindings.Patience-waited)); err != nil {
			return result, err
		} else if len(result.Faults) > 0 {
			if err := p.record(ctx, nil, 0, result); err != nil || result.Over {
				return result, err
			}
		}
	}
}

// choose returns the next move of this round, or nil if all have been tried.
func (p *player) choose() (*chart.Move, int, error) {
	moves := p.moves
	if p.program != nil && len(moves) > 0 {
		if moves = p.weights.untried(moves); len(moves) == 0 {
			return nil, 0, nil
		}
		m, err := p.program.choose(moves)
		if err != nil && len(moves) < len(p.moves) {
			return nil, 0, nil // a fixed path waits for the edge that was refused
		} else if err != nil {
			return nil, 0, err
		}
		moves = []*chart.Move{m}
	}
	m, item := p.weights.choose(moves)
	return m, item, nil
}

func (p *player) attempt(ctx context.Context, m *chart.Move, item int) (play.Result, error) {
	if err := p.spend(ctx); err != nil {
		return play.Result{}, err
	}
	result, err := p.Attempt(ctx, m, item, nil)
	if err != nil {
		return result, err
	}
	own := p.weights.note(m, item, result)
	if p.program != nil && (len(result.Made) > 0 || result.Over) {
		p.program.visit(m)
	} else if p.program != nil {
		p.program.goal = nil
	}
	err = p.record(ctx, m, item, result)
	if p.attempts == len(p.Graph.Moves) {
		p.season()
	}
	if p.noticeNews(); own {
		clear(p.laps)
		p.loopingAt.Store(-1)
	}
	if p.laps[m]++; p.laps[m] == p.walk.until.laps {
		p.loopingAt.Store(p.epoch)
		p.season()
		p.walk.consider()
	}
	return result, err
}

// spend takes one attempt from the walk's budget.
func (p *player) spend(ctx context.Context) error {
	if limit := p.walk.Actions; limit > 0 && p.walk.tally.begun.Add(1) > int64(limit) {
		return stopActions
	}
	if p.walk.Pace != nil {
		return p.walk.Pace(ctx)
	}
	return nil
}

// record counts an attempt, or with no move the end of a search for a way out.
func (p *player) record(ctx context.Context, m *chart.Move, item int, result play.Result) error {
	p.attempts++
	if m != nil {
		p.acted = p.acted || len(result.Made) > 0 && len(m.Triggers) > 0 && !result.Over
		if p.walk.tally.count(m, item, result, p.Config()) {
			defer p.walk.consider()
		}
	}
	s := p.walk.steps.get(p.Stage, m, item, result)
	if p.walk.OnStep != nil {
		p.walk.OnStep(s.Step)
	}
	if p.trail.length == 0 {
		s = s.first(p.Stage, p.life)
	}
	p.trace.add(s, p.trail.length == 0)
	err := p.trail.add(ctx, p, s, result)
	if slices.ContainsFunc(result.Faults, func(f *play.Fault) bool { return f.Down }) {
		p.walk.end(stopLost)
	}
	return err
}

func (p *player) noticeNews() {
	if covered := p.walk.tally.covered.Load(); covered != p.epoch {
		p.epoch = covered
		clear(p.laps)
		clear(p.setbacks)
	}
}

func (p *player) season() {
	if !p.seasoned.Swap(true) {
		p.walk.consider()
	}
}
