package model

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/ui"
)

// seed is that of the sums that stand for content. At 64 bits, none collide.
var seed = maphash.MakeSeed()

func sumOf[T comparable](items []T) uint64 {
	sum := uint64(len(items))
	for _, item := range items {
		sum = maphash.Comparable(seed, [2]uint64{sum, maphash.Comparable(seed, item)})
	}
	return sum
}

// A draft is an observation reduced outside the model's lock.
type draft struct {
	observation
	// reading has each distinct control once, and controlSums their sums.
	reading     *identity.Reading
	controlSums []uint64
	offers      []draftOffer
	// sums stand for the parts of its view, and indexSum for the observation's controls.
	sums     viewSums
	indexSum uint64
}

// viewSums are equal for observations that have one view.
type viewSums struct{ location, facts, spare, collections, controls, offers uint64 }

// A draftOffer is a viewOffer whose terms are not yet shared.
type draftOffer struct {
	control, variety int32
	terms            terms
}

func newDraft(obs identity.Noted, settings identity.Settings) *draft {
	r := identity.Read(obs, settings)
	d := &draft{reading: r, controlSums: make([]uint64, 0, len(obs.Widgets))}
	d.location, d.layered, d.invented = obs.Location, obs.Layer != "", input.Invented(obs.Location) != nil
	d.controls = make([]int32, len(obs.Widgets))
	distinct, index := r.Controls[:0], make(map[uint64]int32, len(obs.Widgets))
	for i, c := range r.Controls {
		sum := maphash.Comparable(seed, c)
		at, has := index[sum]
		if !has {
			at = int32(len(distinct))
			index[sum], distinct, d.controlSums = at, append(distinct, c), append(d.controlSums, sum)
		}
		d.controls[i] = at
	}
	r.Controls = distinct
	d.gatherOffers(obs)
	d.sums = viewSums{maphash.String(seed, r.Location), sumOf(r.Facts), sumOf(r.Spare), sumOf(r.Collections), sumOf(d.controlSums), sumOf(d.offers)}
	d.indexSum = sumOf(d.controls)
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
	d.offers = make([]draftOffer, 0, len(offers))
	for _, o := range offers {
		key, text := draftOffer{control: offer.NoWidget, terms: terms{verb: o.Verb, variant: o.Variant, filtered: o.Filtered}}, ""
		if o.Widget != offer.NoWidget {
			w := &obs.Widgets[o.Widget]
			key.control, key.terms.inForm, text = d.controls[o.Widget], w.Form > 0, Instance(&w.Locator)
			key.terms.posts = w.Form > 0 && obs.Forms[w.Form-1].Method == "post"
			key.terms.destructive = slices.Contains(obs.Destructive, o.Widget)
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
