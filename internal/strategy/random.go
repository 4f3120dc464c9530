package strategy

import "github.com/rummage-test/rummage/extend"

// random chooses any offer with equal chance.
type random struct{}

func (random) Next(t *extend.Turn) extend.Choice {
	return extend.Choice{Class: t.Offered[t.Rand.IntN(len(t.Offered))].Class}
}
