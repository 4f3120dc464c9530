package walk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/ui"
)

// A step is an attempt in the forms that traces need. A walk has few distinct
// ones, so each is encoded once and players keep only pointers.
type step struct {
	play.Step
	action ui.Action
	line   []byte
}

type stepKey struct {
	move           *chart.Move
	item           int
	via            string
	taken, refused bool
}

type steps struct {
	mu    sync.RWMutex
	byKey map[stepKey]*step
}

func (s *steps) get(stage *play.Stage, m *chart.Move, item int, result play.Result) *step {
	key := stepKey{m, item, strings.Join(result.Via, "\n"), len(result.Made) > 0, m != nil && len(result.Made)+len(result.Faults) == 0}
	s.mu.RLock()
	found := s.byKey[key]
	s.mu.RUnlock()
	if found != nil {
		return found
	}
	made := play.Step{Taken: key.taken, Refused: key.refused}
	if made.Item, made.Via = item, slices.Clone(result.Via); m != nil {
		made.Transition = m.ID
	}
	found = newStep(stage, made)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byKey[key] = found
	return found
}

func newStep(stage *play.Stage, made play.Step) *step {
	action := stage.Action(made)
	return &step{made, action, play.Encode(action)}
}

// first returns the step as the first of a life, which says whose life it is.
func (s *step) first(stage *play.Stage, life play.Life) *step {
	made := s.Step
	made.Life = life
	return newStep(stage, made)
}

// A trail holds a life's steps until a fault makes them worth a watcher's memory.
type trail struct {
	length  int
	unseen  []*step
	watcher *finding.Watcher
}

func (t *trail) restart() { *t = trail{unseen: t.unseen[:0]} }

func (t *trail) add(ctx context.Context, p *player, s *step, result play.Result) error {
	if t.length++; p.walk.Collector == nil {
		return nil
	}
	if len(result.Faults) == 0 {
		t.unseen = append(t.unseen, s)
		return nil
	}
	if t.watcher == nil {
		t.watcher = p.walk.Collector.Watcher(p.number)
	}
	for _, earlier := range t.unseen {
		if err := t.watcher.Step(ctx, 0, extend.Step{Action: earlier.action}); err != nil {
			return err
		}
	}
	t.unseen = t.unseen[:0]
	return t.watcher.Step(ctx, p.attempts, extend.Step{Action: s.action, After: play.Outcome(p.Config().String(), result)})
}

const (
	// A thousand players each hold this much before they write.
	traceBuffer = 16 << 10
	// A player's next life goes to a new file after this, so each can be read back.
	tracePart = 32 << 20
)

// A traceFile streams a player's attempts to disk. It holds no open file, since
// there may be more players than a process may have files.
type traceFile struct {
	dir          string
	head         *finding.Trace
	player, part int
	buffer       []byte
	// size counts the bytes of the current part.
	size int
	err  error
}

func (t *traceFile) add(s *step, newLife bool) {
	if t.dir == "" {
		return
	}
	if newLife && t.size > tracePart {
		t.finish()
	}
	switch {
	case t.size+len(t.buffer) == 0:
		head, _ := json.Marshal(t.head.With(nil)) // plain data, whose last field is the steps
		t.buffer = append(append(t.buffer, bytes.TrimSuffix(head, []byte("]}"))...), '\n')
	case newLife:
		t.buffer = append(t.buffer, ",\n"+`{"verb":"restart"}`+",\n"...)
	default:
		t.buffer = append(t.buffer, ",\n"...)
	}
	if t.buffer = append(t.buffer, s.line...); len(t.buffer) >= traceBuffer {
		t.flush()
	}
}

func (t *traceFile) finish() {
	if t.size+len(t.buffer) > 0 {
		t.buffer = append(t.buffer, "\n]}\n"...)
		t.flush()
		t.size, t.part = 0, t.part+1
	}
}

func (t *traceFile) flush() {
	name := fmt.Sprintf("player-%d.json", t.player)
	if t.part > 0 {
		name = fmt.Sprintf("player-%d-%d.json", t.player, t.part+1)
	}
	if t.err == nil {
		t.err = appendFile(filepath.Join(t.dir, name), t.buffer)
	}
	t.size, t.buffer = t.size+len(t.buffer), t.buffer[:0]
}

func appendFile(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
