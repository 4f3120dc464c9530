package explore

import (
	"hash/maphash"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// experience is what a process's workers remember beyond the model: the concrete
// widgets that they have tried, the addresses that they have been to, the answers that they have had and the words that they have read.
type experience struct {
	mu       sync.Mutex
	tried    map[uint64]int
	visited  map[uint64]bool
	answers  map[answer]bool
	words    map[uint64]bool
	retries  map[extend.ClassID]int
	stalls   map[stall]bool
	underway map[stall]int
}

func newExperience() *experience {
	return &experience{
		tried: map[uint64]int{}, visited: map[uint64]bool{}, answers: map[answer]bool{}, words: map[uint64]bool{},
		retries: map[extend.ClassID]int{}, stalls: map[stall]bool{}, underway: map[stall]int{},
	}
}

type answer struct {
	method, route, thrown string
	status                int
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
	m.tried[instanceKey(obs, o)]++
	if link := followed(obs, o); link != "" {
		m.visitLocked(link)
	}
}

// followed returns the address that an offer goes to, if it does.
func followed(obs *ui.Observation, o offer.Offer) string {
	if o.Verb != ui.Click || o.Widget == offer.NoWidget || !identity.Leaves(obs.Widgets[o.Widget].Link, obs.Location) {
		return ""
	}
	return obs.Widgets[o.Widget].Link
}

// A part is a segment or a parameter of an address.
type part struct {
	position int
	text     string
}

// visit remembers the parts of an address that a worker has been to.
func (m *experience) visit(address string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.visitLocked(address)
}

func (m *experience) visitLocked(address string) {
	if len(m.visited) >= maxRemembered {
		clear(m.visited)
	}
	for position, text := range identity.Parts(address) {
		m.visited[maphash.Comparable(instanceSeed, part{position, text})] = true
	}
}

// triesLocked counts the tries of an offer's widget. A link counts as tried once
// workers have been to all of its address's parts.
func (m *experience) triesLocked(obs *ui.Observation, o offer.Offer) int {
	tries, link := m.tried[instanceKey(obs, o)], followed(obs, o)
	if link == "" {
		return tries
	}
	for position, text := range identity.Parts(link) {
		if !m.visited[maphash.Comparable(instanceSeed, part{position, text})] {
			return 0
		}
	}
	return 1 + tries
}

// fresh reports whether one of the offers goes to a widget that was never tried.
func (m *experience) fresh(obs *ui.Observation, offers []offer.Offer) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(offers, func(o offer.Offer) bool { return m.triesLocked(obs, o) == 0 })
}

// leastTried returns the offer whose widget has had the fewest tries. Of two with as
// many, the app's own data comes before what a run has made, as it is richer, unless the
// offers are destructive. Other ties are broken at random.
func (m *experience) leastTried(obs *ui.Observation, offers []offer.Offer, destructive bool, rng *rand.Rand) (least offer.Offer) {
	if len(offers) == 1 || offers[0].Widget == offer.NoWidget {
		return offers[0]
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	lowest, ties := math.MaxInt, 0
	for _, o := range offers {
		rank := 2 * m.triesLocked(obs, o)
		if made := input.Invented(model.Instance(&obs.Widgets[o.Widget].Locator)) != nil; made != destructive {
			rank++
		}
		if rank < lowest {
			lowest, ties = rank, 0
		}
		if rank == lowest {
			if ties++; rng.IntN(ties) == 0 {
				least = o
			}
		}
	}
	return least
}

// newAnswers counts the ways in which the app has answered for the first time: its
// server's responses, and what its client threw.
func (m *experience) newAnswers(events []ui.Event) (n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range events {
		if a, counts := answerOf(&events[i]); counts && !m.answers[a] {
			m.answers[a] = true
			n++
		}
	}
	return n
}

func answerOf(e *ui.Event) (a answer, counts bool) {
	switch x := e.Exchange; {
	case e.Foreign:
	case e.Kind == ui.Exception, e.Kind == ui.Rejection:
		return answer{thrown: identity.Mask(e.Message)}, true
	case e.Kind == ui.Response && x != nil && (x.Resource == "document" || x.Resource == "api"):
		return answer{method: x.Method, route: identity.Route(x.URL), status: x.Status}, true
	}
	return a, false
}

// maxRemembered bounds the memory that endless text or addresses can take, at about 10 MB each.
const maxRemembered = 500_000

// newWords counts the words of a text that no step has shown before. A message
// that is new, such as an error, is the best sign of new code on a server.
func (m *experience) newWords(text string) (n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if sum := maphash.String(instanceSeed, word); !m.words[sum] && len(m.words) < maxRemembered && identity.IsWord(word) {
			m.words[sum] = true
			n++
		}
	}
	return n
}

// maxRetriesInAll gives up a form that no values get through.
const maxRetriesInAll = 2 * maxRetries

// retry counts another try at a rejected form, and reports whether it is worth it.
func (m *experience) retry(class extend.ClassID) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.retries[class]++
	return m.retries[class] <= maxRetriesInAll
}

// A stall is input that a server never answered. It goes by the button and the
// variant, not by the class: the same form on another page would stall it again.
type stall struct{ field, label, variant string }

func stallOf(obs *ui.Observation, o offer.Offer) stall {
	return stall{obs.Widgets[o.Widget].Field, obs.Widgets[o.Widget].Label, o.Variant}
}

// send notes that an offer is being taken, and returns what to call with its outcome.
func (m *experience) send(obs *ui.Observation, o offer.Offer) (answered func(ui.Outcome)) {
	if o.Verb != ui.Submit {
		return func(ui.Outcome) {}
	}
	key := stallOf(obs, o)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.underway[key]++
	return func(after ui.Outcome) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.underway[key]--; m.underway[key] == 0 {
			delete(m.underway, key)
		}
		if slices.ContainsFunc(after.Events, func(e ui.Event) bool { return e.Exchange != nil && e.Exchange.Failure == ui.TimedOut }) {
			m.stalls[key] = true
		}
	}
}

func (m *experience) stalled(obs *ui.Observation, o offer.Offer) bool {
	if o.Verb != ui.Submit {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stalls[stallOf(obs, o)]
}

// awaited reports whether an offer is faulty input that another worker has sent and
// has no answer to yet. If it waits for that answer, a hang costs one worker and not all.
func (m *experience) awaited(obs *ui.Observation, o offer.Offer) bool {
	if o.Verb != ui.Submit || strings.HasPrefix(o.Variant, input.Valid) {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.underway[stallOf(obs, o)] > 0
}
