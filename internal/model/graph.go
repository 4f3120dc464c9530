package model

import (
	"strings"
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// graph holds the states and classes. Their numbers outlast a refold.
type graph struct {
	rules    *identity.Rules
	states   []*state
	stateIDs map[string]*state
	classes  []*class
	// names numbers the names of controls, and nameTexts has them by number.
	names     map[string]nameID
	nameTexts []string
	// latest has the newest class of each name, which leads to the name's others.
	latest  []extend.ClassID
	kindIDs map[kind]kindID
	kinds   []kind
	kin     kin

	live, transitions, unvisited int
}

type (
	nameID int32
	kindID int32
	kind   struct {
		verb    ui.Verb
		variant string
	}
	classKey struct {
		name nameID
		kind kindID
	}
)

// noName is the control of an action that has no widget.
const noName nameID = 0

const noClass extend.ClassID = -1

type state struct {
	extend.State
	number extend.StateID
	id     string
	// screen has no Names, since those differ from view to view.
	screen *identity.Screen
	// views are those that steps name. A state without any is not in the model.
	views []*view
	// pairs runs parallel to Actions, and index finds a class in both.
	pairs []pair
	index map[extend.ClassID]int32
	// first is the earliest step that has led here.
	first *step
	// entrance is the latest of its views' entrances, and original the latest that
	// shows the app's own data, until a jump there has missed.
	entrance, original *observation
	// visits counts arrivals, starts those by Restart, and addressed those by a
	// plain change of location.
	visits, starts, addressed, jumps, jumpHits int
	// loads counts the steps behind LoadTime, and loading sums their times.
	loads   int
	loading time.Duration
}

type pair struct {
	// view is one that offers the pair.
	view *view
	// samples has a step for each edge.
	samples []*step
	asked   int
}

type class struct {
	key classKey
	// earlier is the previous class with the same name.
	earlier extend.ClassID
	extend.Class
	// link is the template that Destination comes from.
	link string
	// offers counts the states that list the class.
	offers       int
	outcomes     outcomes
	edges, loops int
	// harms counts lost sessions, and crashes and freezes twice.
	harms int
}

func newGraph(rules *identity.Rules) graph {
	g := graph{
		rules:    rules,
		stateIDs: map[string]*state{}, names: map[string]nameID{"": noName}, nameTexts: []string{""}, latest: []extend.ClassID{noClass},
		kindIDs: map[kind]kindID{}, kin: newKin(),
	}
	g.classOf(nil, offer.NoWidget, g.kind(ui.Restart, ""), extend.Class{})
	g.classOf(nil, offer.NoWidget, g.kind(ui.Open, ""), extend.Class{})
	return g
}

func (g *graph) States() int                           { return len(g.states) }
func (g *graph) State(id extend.StateID) *extend.State { return &g.states[id].State }
func (g *graph) Class(id extend.ClassID) *extend.Class { return &g.classes[id].Class }
func (g *graph) Unvisited() int                        { return g.unvisited }

func (g *graph) kind(verb ui.Verb, variant string) kindID {
	k := kind{verb, variant}
	id, has := g.kindIDs[k]
	if !has {
		id = kindID(len(g.kinds))
		g.kindIDs[k], g.kinds = id, append(g.kinds, k)
	}
	return id
}

// classOf returns the class of an action on one of a view's controls, or on none.
// It makes a new one from the traits.
func (g *graph) classOf(v *view, control int32, k kindID, traits extend.Class) extend.ClassID {
	key := classKey{noName, k}
	if control != offer.NoWidget {
		key.name = v.names[control]
	}
	if id := g.find(key); id != noClass {
		return id
	}
	c := &class{key: key, Class: traits}
	c.Verb, c.Variant = g.kinds[k].verb, g.kinds[k].variant
	if control == offer.NoWidget {
		g.kin.relate(&c.Class, "", &identity.Control{})
		return g.addClass(c)
	}
	on := v.controls[control]
	c.Control, c.Link, c.Anchor = g.nameTexts[key.name], on.Link != "", on.Anchor
	g.kin.relate(&c.Class, v.state.screen.Route, on)
	c.link, c.Destination = on.Link, g.kin.destination(g.rules, on.Link)
	return g.addClass(c)
}

func (g *graph) addClass(c *class) extend.ClassID {
	id := extend.ClassID(len(g.classes))
	c.Predicted, c.Likely = extend.NoState, extend.NoState
	c.earlier, g.latest[c.key.name], g.classes = g.latest[c.key.name], id, append(g.classes, c)
	return id
}

// find returns the class with a key, or noClass. A control has few classes, and
// going through them is quicker than a map that outgrows the processor's cache.
func (g *graph) find(key classKey) extend.ClassID {
	id := g.latest[key.name]
	for id != noClass && g.classes[id].key != key {
		id = g.classes[id].earlier
	}
	return id
}

// dismissal returns the class that answers no where the given one answers yes.
func (g *graph) dismissal(id extend.ClassID) extend.ClassID {
	c := g.classes[id]
	if strings.HasSuffix(c.Variant, offer.Dismissed) || c.Verb == offer.Custom {
		return id
	}
	variant := c.Variant + offer.Dismissed
	key := classKey{c.key.name, g.kind(c.Verb, variant)}
	if other := g.find(key); other != noClass {
		return other
	}
	no := &class{key: key, Class: extend.Class{Verb: c.Verb, Variant: variant, Control: c.Control, InForm: c.InForm, Posts: c.Posts}}
	g.kin.relate(&no.Class, "", &identity.Control{})
	return g.addClass(no)
}

// resolve gives a view its state and classes under the current rules, from its whole reading.
func (g *graph) resolve(v *view, reading *identity.Reading) {
	screen := g.rules.Screen(reading)
	v.names = make([]nameID, len(screen.Names))
	for i, name := range screen.Names {
		id, has := g.names[name]
		if !has {
			id = nameID(len(g.names))
			g.names[name], g.nameTexts, g.latest = id, append(g.nameTexts, name), append(g.latest, noClass)
		}
		v.names[i] = id
	}
	if v.state = g.stateIDs[screen.State]; v.state == nil {
		screen.Names = nil
		v.state = &state{number: extend.StateID(len(g.states)), id: screen.State, screen: screen}
		g.stateIDs[v.state.id], g.states = v.state, append(g.states, v.state)
	}
	v.classes = make([]extend.ClassID, len(v.offers))
	for i, o := range v.offers {
		v.classes[i] = g.classOf(v, o.control, g.kind(o.verb, o.variant), extend.Class{InForm: o.inForm, Posts: o.posts, Destructive: o.destructive})
	}
}

// clear forgets all that was folded.
func (g *graph) clear() {
	for _, s := range g.states {
		*s = state{number: s.number, id: s.id, screen: s.screen}
	}
	for _, c := range g.classes {
		c.Tries, c.Misses, c.Writes, c.Took, c.Gain, c.Predicted, c.Likely, c.Harmful = 0, 0, 0, 0, 0, extend.NoState, extend.NoState, false
		*c = class{key: c.key, earlier: c.earlier, link: c.link, Class: c.Class}
		// A new rule may have masked a part of it.
		c.Destination = g.kin.destination(g.rules, c.link)
	}
	g.kin.clear()
	g.live, g.transitions, g.unvisited = 0, 0, 0
}
