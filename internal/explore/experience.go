package explore

import (
	"hash/maphash"
	"math/rand/v2"
	"sync"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// experience is what a process's workers remember beyond the model: the concrete
// widgets that they have tried, and the answers that they have had.
type experience struct {
	mu      sync.Mutex
	tried   map[uint64]int
	answers map[answer]bool
}

type answer struct {
	method, route string
	status        int
}

var instanceSeed = maphash.MakeSeed()

func instanceKey(obs *ui.Observation, o offer.Offer) uint64 {
	key := [3]string{string(o.Verb), o.Variant}
	if o.Widget != offer.NoWidget {
		key[2] = model.Instance(&obs.Widgets[o.Widget].Locator)
	}
	return maphash.Comparable(instanceSeed, key)
}

func (m *experience) try(obs *ui.Observation, o offer.Offer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tried == nil {
		m.tried = map[uint64]int{}
	}
	m.tried[instanceKey(obs, o)]++
}

// leastTried returns the offer whose widget has had the fewest tries, and their
// number. It breaks ties at random if it has an rng.
func (m *experience) leastTried(obs *ui.Observation, offers []offer.Offer, rng *rand.Rand) (least offer.Offer, fewest int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	ties := 0
	for _, o := range offers {
		tries := m.tried[instanceKey(obs, o)]
		if ties == 0 || tries < fewest {
			least, fewest, ties = o, tries, 0
		}
		if tries == fewest {
			if ties++; rng != nil && rng.IntN(ties) == 0 {
				least = o
			}
		}
	}
	return least, fewest
}

// newAnswer reports whether the app's server has answered in a way that it had not before.
func (m *experience) newAnswer(events []ui.Event) (novel bool) {
	for i := range events {
		if x := events[i].Exchange; events[i].Kind == ui.Response && x != nil && !events[i].Foreign && (x.Resource == "document" || x.Resource == "api") {
			novel = m.hear(answer{x.Method, identity.Route(x.URL), x.Status}) || novel
		}
	}
	return novel
}

func (m *experience) hear(a answer) (novel bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil {
		m.answers = map[answer]bool{}
	}
	novel, m.answers[a] = !m.answers[a], true
	return novel
}
