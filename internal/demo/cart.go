package demo

import (
	"net/http"
	"slices"
)

const (
	wrapCents = 250
	// From this many tins of one tea, each costs a tenth less.
	bulkCount = 4
	maxCount  = 20
)

type line struct {
	Tea   tea
	Count int
}

// Bulk reports whether the line gets the bulk discount.
func (l line) Bulk() bool { return l.Count >= bulkCount }

// Cents is the line's price.
func (l line) Cents() int {
	if l.Bulk() {
		return l.Tea.Cents * l.Count * 9 / 10
	}
	return l.Tea.Cents * l.Count
}

type basket struct {
	Lines   []line
	Wrapped bool
}

// Count is the number of tins.
func (b basket) Count() (n int) {
	for _, l := range b.Lines {
		n += l.Count
	}
	return n
}

// Cents is the price before delivery.
func (b basket) Cents() (cents int) {
	for _, l := range b.Lines {
		cents += l.Cents()
	}
	if b.Wrapped {
		cents += wrapCents
	}
	return cents
}

func (b basket) countOf(t tea) int {
	for _, l := range b.Lines {
		if l.Tea.ID == t.ID {
			return l.Count
		}
	}
	return 0
}

// change adds to the count of the request's tea, and shows the cart.
func change(r *http.Request, v *visitor, by int) view {
	t, ok := findTea(r.FormValue("tea"))
	if !ok {
		return redirect("/cart")
	}
	b := &v.basket
	i := slices.IndexFunc(b.Lines, func(l line) bool { return l.Tea.ID == t.ID })
	if i < 0 {
		i, b.Lines = len(b.Lines), append(b.Lines, line{Tea: t})
	}
	if b.Lines[i].Count = min(b.Lines[i].Count+by, maxCount); b.Lines[i].Count <= 0 {
		b.Lines = slices.Delete(b.Lines, i, i+1)
	}
	b.Wrapped = b.Wrapped && len(b.Lines) > 0
	return redirect("/cart")
}

func (s *shop) cart(*http.Request, *visitor) view {
	return view{Template: "cart", Title: "Your cart", Data: wrapCents}
}

func (s *shop) add(r *http.Request, v *visitor) view    { return change(r, v, 1) }
func (s *shop) less(r *http.Request, v *visitor) view   { return change(r, v, -1) }
func (s *shop) remove(r *http.Request, v *visitor) view { return change(r, v, -maxCount) }

func (s *shop) more(r *http.Request, v *visitor) view {
	if t, _ := findTea(r.FormValue("tea")); s.faults && v.basket.countOf(t)+1 >= bulkCount {
		return failed
	}
	return change(r, v, 1)
}

func (s *shop) wrap(r *http.Request, v *visitor) view {
	v.basket.Wrapped = r.FormValue("wrap") == "on" && len(v.basket.Lines) > 0
	return redirect("/cart")
}
