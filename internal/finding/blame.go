package finding

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/ui"
)

// A trigger is what a step asked of the server, without its data.
type trigger struct {
	method, route, button string
	wrong                 bool
}

// triggerOf returns a step's trigger, which is zero if it asked nothing.
func triggerOf(step extend.Step) (t trigger) {
	i := slices.IndexFunc(step.After.Events, func(e ui.Event) bool { return e.Kind == ui.Response && e.Exchange != nil && !e.Foreign })
	if i < 0 {
		return t
	}
	x := step.After.Events[i].Exchange
	t.method, t.route, t.wrong = x.Method, identity.Route(x.URL), step.Action.Wrong
	if target := step.Action.Target; target != nil && (x.Writes() || step.Action.Verb == ui.Submit) {
		t.button = identity.Mask(target.Label)
	}
	return t
}

// A blamer decides which of the steps that were under way has caused an entry in
// a shared log. It suspects the trigger that most often comes with the entry and
// least often without it. A request that was never made before is thus likelier
// than one that has always gone well.
type blamer struct {
	mu    sync.Mutex
	tries map[trigger]int
	cases map[string]*logCase
}

// A logCase is what is known of the causes of one finding.
type logCase struct {
	hits    map[trigger]int
	suspect trigger
	weight  float64
}

// certain is the weight of a step that was alone.
const certain = math.MaxFloat32

func newBlamer() *blamer { return &blamer{tries: map[trigger]int{}, cases: map[string]*logCase{}} }

func (b *blamer) note(t trigger) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tries[t]++
}

// weigh takes in that a step came with a finding's entry. It returns the step's
// weight if that makes it the new suspect, and otherwise 0.
func (b *blamer) weigh(id string, t trigger, entry *ui.Event) float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.cases[id]
	if c == nil {
		c = &logCase{hits: map[trigger]int{}}
		b.cases[id] = c
	}
	c.hits[t]++
	weight := float64(certain)
	if entry.Shared {
		weight = float64(c.hits[t]*c.hits[t]*(1+t.namedIn(entry.Message))) / float64(b.tries[t]+1)
	}
	if weight <= c.weight {
		return 0
	}
	news := c.weight == 0 || c.suspect != t || !entry.Shared
	if c.suspect, c.weight = t, weight; !news {
		return 0
	}
	return weight
}

// namedIn counts the trigger's words in an entry, which often names the handler or its file.
func (t trigger) namedIn(entry string) (n int) {
	const shortest = 4
	entry = strings.ToLower(entry)
	for word := range strings.FieldsFuncSeq(strings.ToLower(t.route+" "+t.button), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) >= shortest && strings.Contains(entry, word) {
			n++
		}
	}
	return n
}
