// Command extension explores its own server with a strategy and an oracle that
// are written outside Rummage's module.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/ui"
)

// forward always takes the link named Next.
type forward struct{}

func (forward) Next(turn *extend.Turn) extend.Choice {
	for _, offer := range turn.Offered {
		if class := turn.Graph.Class(offer.Class); class.Verb == ui.Click && strings.Contains(class.Control, "next") {
			return extend.Choice{Class: offer.Class}
		}
	}
	return extend.Choice{Class: extend.Restart}
}

// unfinished objects to a placeholder text.
type unfinished struct{}

func (unfinished) Check(_ context.Context, step extend.Step) ([]extend.Fault, error) {
	if !strings.Contains(step.After.Text, "Lorem ipsum") {
		return nil, nil
	}
	return []extend.Fault{{Oracle: "unfinished", Message: "placeholder text", Signature: "unfinished"}}, nil
}

func main() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, `<!doctype html><a href="/other">Other</a> <a href="/next">Next</a>`)
		case "/next":
			fmt.Fprint(w, `<!doctype html><p>Lorem ipsum</p><a href="/other">Other</a>`)
		case "/other":
			fmt.Println("the strategy was not followed")
		}
	}))
	defer server.Close()
	options := rummage.Options{
		Target: server.URL, Out: os.Args[1], Offline: true, Workers: 1, Actions: 5,
		NewStrategy: func() extend.Strategy { return forward{} },
		NewOracles:  []func() extend.Oracle{func() extend.Oracle { return unfinished{} }},
	}
	options.Guide.Filters = []rummage.Filter{{Text: "Delete"}}
	result, err := rummage.Explore(context.Background(), options)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Println(result.Strategy, result.Actions, f.Oracle, f.Status, f.Steps)
	}
}
