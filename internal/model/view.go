package model

import (
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// An observation is what the model keeps of one: the store has the rest.
type observation struct {
	hash, location string
	// invented is set if the location names data that a run has made.
	layered, invented bool
	view              *view
	// controls gives each widget's index in the view's controls.
	controls []int32
}

// A view is shared by the observations that no rule could ever tell apart. Where links
// name data, a run goes on finding views, so each holds little that is its own.
type view struct {
	// reading lacks its Controls: controls has each distinct one once.
	reading  identity.Reading
	controls []*identity.Control
	offers   []viewOffer

	state *state
	// names has an entry for each control, and classes for each offer.
	names   []nameID
	classes []extend.ClassID

	// refs counts the ends of steps that name the view.
	refs int
	// entrance is the latest observation that was reached by its location, if any.
	entrance *observation
}

// A viewOffer stands for the like offers of all widgets with one control.
type viewOffer struct {
	control, variety int32
	*terms
}

// terms are what an offer is, apart from its control.
type terms struct {
	verb                       ui.Verb
	variant, filtered          string
	inForm, posts, destructive bool
}

// wholeReading returns the view's reading with its controls.
func (v *view) wholeReading() *identity.Reading {
	r := v.reading
	r.Controls = make([]identity.Control, len(v.controls))
	for i, c := range v.controls {
		r.Controls[i] = *c
	}
	return &r
}

// least is Action.Least. The options of a scripted select, the branches of a tree
// and the links in a text are choices rather than records.
func (v *view) least(o viewOffer) int32 {
	if o.control != offer.NoWidget {
		if c := v.controls[o.control]; c.Role == "option" || c.Role == "treeitem" || c.Link != "" && !c.Row {
			return offer.MaxOptions
		}
	}
	return 1
}

func (v *view) affectedBy(r identity.Rule) bool {
	switch r.Kind {
	case identity.Rows, identity.Data, identity.Panel:
		return v.state.screen.Route == r.Route
	case identity.Split:
		return v.state.screen.ID == r.Subject
	}
	return true
}

// viewTable stores each observation, view and part of a view once. The parts go by their sums.
type viewTable struct {
	observations map[string]*observation
	all          []*view
	bySums       map[viewSums]*view
	controls     map[uint64]*identity.Control
	terms        map[terms]*terms
	controlLists map[uint64][]*identity.Control
	offerLists   map[uint64][]viewOffer
	indexLists   map[uint64][]int32
	factLists    map[uint64][]string
}

func newViewTable() viewTable {
	return viewTable{
		observations: map[string]*observation{}, bySums: map[viewSums]*view{}, controls: map[uint64]*identity.Control{}, terms: map[terms]*terms{},
		controlLists: map[uint64][]*identity.Control{}, offerLists: map[uint64][]viewOffer{}, indexLists: map[uint64][]int32{}, factLists: map[uint64][]string{},
	}
}

// shared returns a table's list with a sum, which it builds if need be.
func shared[T any](table map[uint64][]T, sum uint64, build func() []T) []T {
	list, has := table[sum]
	if !has {
		list = build()
		table[sum] = list
	}
	return list
}

// add stores a draft, and reports whether its view is new.
func (t *viewTable) add(hash string, d *draft) (o *observation, fresh bool) {
	if o = t.observations[hash]; o != nil {
		return o, false
	}
	v := t.bySums[d.sums]
	if fresh = v == nil; fresh {
		v = t.newView(d)
		t.bySums[d.sums], t.all = v, append(t.all, v)
	}
	o = new(d.observation)
	o.hash, o.view, o.controls = hash, v, shared(t.indexLists, d.indexSum, func() []int32 { return d.controls })
	t.observations[hash] = o
	return o, fresh
}

func (t *viewTable) newView(d *draft) *view {
	r := *d.reading
	r.Controls = nil
	// The facts may be a small part of their array.
	r.Facts = shared(t.factLists, d.sums.facts, func() []string { return slices.Clone(r.Facts) })
	r.Spare = shared(t.factLists, d.sums.spare, func() []string { return slices.Clone(r.Spare) })
	return &view{
		reading:  r,
		controls: shared(t.controlLists, d.sums.controls, func() []*identity.Control { return t.controlsOf(d) }),
		offers:   shared(t.offerLists, d.sums.offers, func() []viewOffer { return t.offersOf(d) }),
	}
}

// controlsOf returns the table's copies of a draft's controls. Those that are new share one array.
func (t *viewTable) controlsOf(d *draft) []*identity.Control {
	controls, unknown := make([]*identity.Control, len(d.controlSums)), 0
	for i, sum := range d.controlSums {
		if controls[i] = t.controls[sum]; controls[i] == nil {
			unknown++
		}
	}
	room := make([]identity.Control, unknown)
	for i, sum := range d.controlSums {
		if controls[i] == nil {
			room[0] = d.reading.Controls[i]
			controls[i], t.controls[sum], room = &room[0], &room[0], room[1:]
		}
	}
	return controls
}

func (t *viewTable) offersOf(d *draft) []viewOffer {
	offers := make([]viewOffer, len(d.offers))
	for i, o := range d.offers {
		if t.terms[o.terms] == nil {
			t.terms[o.terms] = new(o.terms)
		}
		offers[i] = viewOffer{o.control, o.variety, t.terms[o.terms]}
	}
	return offers
}

// A finder looks up the observations of steps, each of which mostly starts where the one before it ended.
type finder struct {
	observations map[string]*observation
	last         *observation
}

func (t *viewTable) finder() finder { return finder{observations: t.observations} }

// find returns the observation with a hash, or nil, and makes hash share its memory.
func (f *finder) find(hash *string) *observation {
	if *hash == "" {
		return nil
	}
	o := f.last
	if o == nil || o.hash != *hash {
		o = f.observations[*hash]
	}
	if o != nil {
		*hash, f.last = o.hash, o
	}
	return o
}
