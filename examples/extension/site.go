// Package extension is a small site whose tests explore it with Rummage, and add
// a strategy and an oracle. It is a module of its own, as yours would be.
package extension

import (
	"fmt"
	"net/http"
)

var pages = map[string]string{
	"/{$}":   `<h1>Bakery</h1> <a href="/bread">Bread</a> <a href="/about">About</a>`,
	"/bread": `<h1>Bread</h1> <p>Rye and spelt.</p> <a href="/">Home</a>`,
	"/about": `<h1>About</h1> <p>Lorem ipsum dolor.</p> <a href="/">Home</a>`,
}

// Handler serves the site. One of its pages still has placeholder text.
func Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, body := range pages {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<!doctype html><title>Bakery</title>", body)
		})
	}
	return mux
}
