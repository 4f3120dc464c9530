// Package strategy holds the built-in ways to choose the next action, one to a file.
package strategy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/rummage-test/rummage/extend"
)

// Default is the strategy of a run that names none.
const Default = "frontier"

// Settings holds the strategies' constants. The zero value gives the papers'.
type Settings struct {
	// MaxReward is qlearning's Q value of an action that was never executed. The default is 9999999.
	MaxReward *float64 `yaml:"max-reward,omitempty"`
	// Discount is qlearning's weight of the next state, from 0 to 1. The default is 0.95.
	Discount *float64 `yaml:"discount,omitempty"`
	// CountExecutions makes newfirst prefer the least executed of the new actions.
	CountExecutions bool `yaml:"count-executions,omitempty"`
}

// Validate checks the constants.
func (s Settings) Validate() error {
	if d := s.Discount; d != nil && (*d < 0 || *d > 1) {
		return errors.New("discount must be from 0 to 1")
	}
	if r := s.MaxReward; r != nil && *r <= 0 {
		return errors.New("max-reward must be above 0")
	}
	return nil
}

// Names lists the strategies.
func Names() []string {
	return []string{"frontier", "unvisited", "random", "qlearning", "newfirst", "shared", "shared-nd"}
}

// New returns a function that makes the named strategy for each worker of one run.
func New(name string, settings Settings) (func() extend.Strategy, error) {
	switch strings.ToLower(cmp.Or(name, Default)) {
	case "frontier":
		return newFrontier, nil
	case "unvisited":
		return func() extend.Strategy { return &unvisited{} }, nil
	case "random":
		return func() extend.Strategy { return random{} }, nil
	case "qlearning":
		table := newQTable(settings)
		return func() extend.Strategy { return qlearning{table} }, nil
	case "newfirst":
		return func() extend.Strategy { return &newFirst{countExecutions: settings.CountExecutions} }, nil
	case "shared":
		return func() extend.Strategy { return &shared{} }, nil
	case "shared-nd":
		return (&marks{marked: map[extend.Pair]bool{}}).newStrategy, nil
	}
	return nil, fmt.Errorf("there is no strategy %q; choose from %s", name, strings.Join(Names(), ", "))
}

// best returns the offer with the highest score, and breaks ties at random.
func best(t *extend.Turn, score func(extend.ClassID) float64) extend.Choice {
	var choice extend.Choice
	var top float64
	ties := 0
	for _, o := range t.Offered {
		s := score(o.Class)
		if ties == 0 || s > top {
			top, ties = s, 0
		}
		if s == top {
			if ties++; t.Rand.IntN(ties) == 0 {
				choice.Class = o.Class
			}
		}
	}
	return choice
}
