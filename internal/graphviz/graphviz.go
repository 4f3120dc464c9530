// Package graphviz lays out graphs, with a Graphviz that is built in.
package graphviz

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"github.com/goccy/go-graphviz"

	"github.com/rummage-test/rummage/internal/graphviz/cachedir"
)

func init() { cachedir.Restore() }

// The library has one instance of Graphviz for the whole process.
var busy sync.Mutex

// Render lays out a graph in the DOT language. The format is one of Graphviz's,
// such as "svg", or "dot" for the graph with its positions.
func Render(ctx context.Context, dot, format string) (_ []byte, err error) {
	busy.Lock()
	defer busy.Unlock()
	engine, err := graphviz.New(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	graph, err := graphviz.ParseBytes([]byte(dot))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = engine.Render(ctx, graph, graphviz.Format(format), &out)
	return out.Bytes(), errors.Join(err, graph.Close())
}
