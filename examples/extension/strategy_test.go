package extension

import (
	"net/http/httptest"
	"testing"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/extend"
)

type leastTried struct{}

func (leastTried) Next(t *extend.Turn) extend.Choice {
	best := t.Offered[0].Class
	for _, o := range t.Offered {
		if t.Graph.Class(o.Class).Tries < t.Graph.Class(best).Tries {
			best = o.Class
		}
	}
	return extend.Choice{Class: best}
}

// counted counts the turns of another strategy.
type counted struct {
	extend.Strategy
	turns int
}

func (c *counted) Next(t *extend.Turn) extend.Choice {
	c.turns++
	return c.Strategy.Next(t)
}

func TestAStrategyOfOurOwn(t *testing.T) {
	server := httptest.NewServer(Handler())
	defer server.Close()
	strategy := &counted{Strategy: leastTried{}}
	options := rummage.Options{Target: server.URL, Out: t.ArtifactDir(), Offline: true, Workers: 1, Actions: 12}
	options.Strategy, options.NewStrategy = "least-tried", func() extend.Strategy { return strategy }
	result, err := rummage.Explore(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if strategy.turns < result.Actions || result.States != len(pages) || result.Strategy != "least-tried" {
		t.Errorf("%s took %d turns for %d actions, and found %d states", result.Strategy, strategy.turns, result.Actions, result.States)
	}
}
