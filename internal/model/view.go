package model

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// seed is that of the hashes that stand for content. At 64 bits, none collide.
var seed = maphash.MakeSeed()

// An observation is what the model keeps of one: the store has the rest.
type observation struct {
	hash, location string
	// invented is set if the location names data that a run has made.
	layered, invented bool
	view              *view
	// controls gives each widget's index in the view's controls.
	controls []int32
}

// A view is shared by the observations that no rule could ever tell apart. A run
// has far fewer views than observations, so a new rule is quick to apply.
type view struct {
	// reading has each distinct control once.
	reading *identity.Reading
	offers  []viewOffer

	screen *identity.Screen
	state  *state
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
	control, variety    int32
	verb                ui.Verb
	variant, filtered   string
	inForm, destructive bool
}

// least is Action.Least. The options of a scripted select, the branches of a tree
// and the links in a text are choices rather than records.
func (v *view) least(o viewOffer) int32 {
	if o.control != offer.NoWidget {
		if c := &v.reading.Controls[o.control]; c.Role == "option" || c.Role == "treeitem" || c.Link != "" && !c.Row {
			return offer.MaxOptions
		}
	}
	return 1
}

func (v *view) sample() identity.Sample { return identity.Sample{Reading: v.reading, Screen: v.screen} }

func (v *view) affectedBy(r identity.Rule) bool {
	switch r.Kind {
	case identity.Rows, identity.Data, identity.Panel:
		return v.screen.Route == r.Route
	case identity.Split:
		return v.screen.ID == r.Subject
	}
	return true
}

// A draft is an observation reduced outside the model's lock.
type draft struct {
	observation
	reading *identity.Reading
	offers  []viewOffer
}

func newDraft(obs identity.Noted, settings identity.Settings) draft {
	d := draft{reading: identity.Read(obs, settings)}
	d.location, d.layered, d.invented = obs.Location, obs.Layer != "", input.Invented(obs.Location) != nil
	d.controls = make([]int32, len(obs.Widgets))
	distinct, index := d.reading.Controls[:0], make(map[uint64]int32, len(obs.Widgets))
	for i, c := range d.reading.Controls {
		sum := maphash.Comparable(seed, c)
		at, has := index[sum]
		if !has {
			at = int32(len(distinct))
			index[sum], distinct = at, append(distinct, c)
		}
		d.controls[i] = at
	}
	d.reading.Controls = distinct
	d.gatherOffers(obs)
	return d
}

// maxVariety bounds how many rows of one list are worth a try each.
const maxVariety = 32

func (d *draft) gatherOffers(obs identity.Noted) {
	type instance struct {
		offer int
		text  string
	}
	offers := offer.List(obs)
	index, seen := make(map[uint64]int, len(offers)), make(map[uint64]bool, len(offers))
	d.offers = make([]viewOffer, 0, len(offers))
	for _, o := range offers {
		key, text := viewOffer{control: offer.NoWidget, verb: o.Verb, variant: o.Variant, filtered: o.Filtered}, ""
		if o.Widget != offer.NoWidget {
			w := &obs.Widgets[o.Widget]
			key.control, key.inForm, text = d.controls[o.Widget], w.Form > 0, Instance(&w.Locator)
			key.destructive = slices.Contains(obs.Destructive, o.Widget)
		}
		sum := maphash.Comparable(seed, key)
		at, has := index[sum]
		if !has {
			at = len(d.offers)
			index[sum], d.offers = at, append(d.offers, key)
		}
		if sum := maphash.Comparable(seed, instance{at, text}); !seen[sum] {
			seen[sum] = true
			d.offers[at].variety++
		}
	}
	// Rounding up to a power of two keeps a growing list from making a view per row.
	for i := range d.offers {
		d.offers[i].variety = min(maxVariety, int32(1)<<bits.Len32(uint32(d.offers[i].variety-1)))
	}
}

// Instance tells apart the widgets that offer one class.
func Instance(l *ui.Locator) string {
	if l.Link != "" && l.Context != "" {
		return l.Link
	}
	return l.Link + "\x00" + l.Label + "\x00" + l.Context
}

// viewTable stores each observation, view and large part of a view once.
type viewTable struct {
	observations map[string]*observation
	// last is the latest that was looked up, where the next step mostly starts.
	last      *observation
	all       []*view
	byContent map[[3]uint64]*view
	controls  map[uint64][]identity.Control
	offers    map[uint64][]viewOffer
	texts     map[uint64][]string
}

func newViewTable() viewTable {
	return viewTable{
		observations: map[string]*observation{}, byContent: map[[3]uint64]*view{},
		controls: map[uint64][]identity.Control{}, offers: map[uint64][]viewOffer{}, texts: map[uint64][]string{},
	}
}

func hashOf[T comparable](items []T) uint64 {
	sum := uint64(len(items))
	for _, item := range items {
		sum = maphash.Comparable(seed, [2]uint64{sum, maphash.Comparable(seed, item)})
	}
	return sum
}

func intern[T comparable](table map[uint64][]T, items []T) ([]T, uint64) {
	sum := hashOf(items)
	if _, has := table[sum]; !has {
		// The items may be a small part of their array.
		table[sum] = slices.Clone(items)
	}
	return table[sum], sum
}

// add stores a draft, and reports whether its view is new.
func (t *viewTable) add(hash string, d draft) (o *observation, fresh bool) {
	if o = t.observations[hash]; o != nil {
		return o, false
	}
	var key [3]uint64
	r := d.reading
	r.Controls, key[0] = intern(t.controls, r.Controls)
	d.offers, key[1] = intern(t.offers, d.offers)
	key[2] = hashOf([]uint64{
		maphash.String(seed, r.Location), hashOf(r.Facts), hashOf(r.Spare), hashOf(r.Collections),
	})
	v := t.byContent[key]
	if fresh = v == nil; fresh {
		v = &view{reading: r, offers: d.offers}
		t.byContent[key], t.all = v, append(t.all, v)
	}
	o = &observation{hash: hash, location: d.location, layered: d.layered, invented: d.invented, controls: d.controls, view: v}
	t.observations[hash] = o
	return o, fresh
}

func (t *viewTable) share(s *identity.Screen) *identity.Screen {
	s.Facts, _ = intern(t.texts, s.Facts)
	s.Names, _ = intern(t.texts, s.Names)
	return s
}

// lookup finds an observation, and makes hash share its memory.
func (t *viewTable) lookup(hash *string) *observation {
	if *hash == "" {
		return nil
	}
	o := t.last
	if o == nil || o.hash != *hash {
		o = t.observations[*hash]
	}
	if o != nil {
		*hash, t.last = o.hash, o
	}
	return o
}
