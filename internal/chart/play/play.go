// Package play performs a chart's transitions against a live system, as its
// bindings say. Walking, running a suite, replaying and shrinking all act
// through a Performer, which only ever takes paths that the chart allows.
package play

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/script"
	"github.com/rummage-test/rummage/internal/secret"
)

// A Stage is what all players share.
type Stage struct {
	Graph    *chart.Graph
	Bindings *bind.Bindings
	// Models is set for a GraphWalker chart.
	Models *script.Models
	Target string
	// Dial is nil for a walk that only follows the chart.
	Dial extend.Dial
	// Reach reports whether the target takes connections at all. It may be nil.
	Reach func(context.Context) error
	Vault *secret.Vault

	barriers   barriers
	opening    sync.Once
	handshakes chan struct{}
	// secretNames remembers which names of variables, headers and fields are secret.
	secretNames sync.Map
}

// A Life is a player's time from one start of the chart to the next.
type Life struct {
	Player int    `json:"player,omitempty"`
	Seed   uint32 `json:"seed,omitempty"`
}

// A Performer is one player's place in the chart, its variables and its
// connection. One goroutine uses it at a time.
type Performer struct {
	*Stage
	life   Life
	config chart.Config
	// begun is set once the life's variables exist, and over once a fault has ended it.
	begun, over bool
	engine      *script.Engine
	models      *script.Variables
	link        *link
	reply       *reply
	patterns    map[string]*regexp.Regexp
	timer       *time.Timer

	// attempts counts this life's, by move. passed counts the branches taken in all lives.
	attempts, passed map[*chart.Move]int
	// refusals says why each move from the current configuration did not hold.
	refusals []refusal

	// The rest lasts for one attempt.
	result Result
	// doing is the binding and event under way, and sent is the last message.
	doing   *bind.Binding
	event   *bind.Event
	sent    extend.Message
	pending []pending
	planned map[*chart.Node]*chart.Move
	via     []string
	log     []chart.Happening
}

// NewPerformer returns a player that is at the chart's start, and not yet connected.
func (s *Stage) NewPerformer() *Performer {
	p := &Performer{
		Stage: s, timer: time.NewTimer(time.Hour), patterns: map[string]*regexp.Regexp{},
		attempts: map[*chart.Move]int{}, passed: map[*chart.Move]int{}, planned: map[*chart.Node]*chart.Move{},
	}
	p.Restart(Life{})
	return p
}

// Restart disconnects and goes back to the start. The next attempt connects.
func (p *Performer) Restart(life Life) {
	p.Close()
	p.life, p.config, p.begun, p.over, p.models, p.refusals = life, p.Graph.Start, false, false, nil, nil
	clear(p.attempts)
}

// Close disconnects.
func (p *Performer) Close() {
	if p.link != nil {
		p.link.close()
		p.link = nil
	}
}

// Config returns where the player is.
func (p *Performer) Config() chart.Config { return p.config }

// Moves appends the moves that may be attempted now. GraphWalker's guards are
// preconditions, so they are decided here.
func (p *Performer) Moves(moves []*chart.Move) ([]*chart.Move, error) {
	moves = p.config.Moves(moves)
	if p.Models == nil {
		return moves, nil
	}
	if p.models == nil {
		var err error
		if p.models, err = p.Models.Start(uint64(p.life.Seed)); err != nil {
			return nil, fmt.Errorf("the chart's script at %w", err)
		}
	}
	allowed := moves[:0]
	for _, m := range moves {
		holds, err := p.models.Allows(m)
		if err != nil {
			return nil, fmt.Errorf("the chart's guard at %w", err)
		}
		if holds {
			allowed = append(allowed, m)
		} else {
			p.refuse(m, refusal{why: "[" + m.Guards[0] + "] is false"})
		}
	}
	return allowed, nil
}

// begin makes the life's variables, connects, and runs the initial test case.
func (p *Performer) begin(ctx context.Context) error {
	p.begun, p.reply, p.sent = true, nil, extend.Message{}
	if p.Dial == nil {
		return nil
	}
	p.engine = script.NewEngine(p.Bindings.ScriptLimit)
	p.engine.Seed(uint64(p.life.Seed))
	secrets := map[string]any{}
	for _, name := range p.Bindings.Secrets {
		value, err := p.Vault.Value(name)
		if err != nil {
			return err
		}
		secrets[name] = value
	}
	// The name is not seeded: a server remembers the players of earlier lives and runs.
	p.engine.Define("player", map[string]any{"number": p.life.Player, "seed": p.life.Seed, "name": "p" + strings.ToLower(rand.Text()[:8])})
	p.engine.Define("secrets", secrets)
	p.engine.Define("model", p.engine.NewDynamicObject(modelView{p: p}))
	p.engine.Define("reply", p.engine.NewDynamicObject(replyView{p: p}))
	for keyword, values := range p.Bindings.Keywords {
		p.engine.Define(keyword, p.engine.Parse(values[0]))
	}
	for _, a := range p.Bindings.Variables {
		if err := p.assign(a); err != nil && !errors.Is(err, errNoValue) {
			return fmt.Errorf("the variable %s: %s", a.Name, err.Error()) // a mistake, whatever it threw
		}
	}
	if err := p.connect(ctx); err != nil {
		return err
	}
	return p.performNow(ctx, p.Bindings.Initial)
}
