// Package page holds the script that runs in every document before the app's own.
//
// The files are ES modules, so that they can be checked one by one. A browser takes
// only a classic script at that point, so Script joins them in one scope: a
// top-level name must be unique across the files.
package page

import (
	"embed"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/internal/jsbundle"
)

// URL names the script in stack traces.
const URL = "rummage:page"

//go:embed *.js
var files embed.FS

// order has each module after those that it uses while it loads.
var order = strings.Fields(`builtins work clock io listeners changes hover tree names controls fields
	reach lists forms observe aim edit settle storage masks inspect main`)

// pinned are the globals that the script keeps, whatever the app puts in their place.
const pinned = "Array,Boolean,Event,JSON,Map,Math,Number,Object,Promise,Proxy,Reflect,Set,String,URL,WeakMap,WeakSet,getComputedStyle"

// Script returns the modules as one classic script. With fastClock, the page's
// clocks keep up with the timers that are fired early.
func Script(fastClock bool) string {
	start := ""
	if fastClock {
		start = "shiftClocks();"
	}
	return "((" + pinned + `) => { "use strict"; if (window.__rummage) return;` + joined() + start + "})(" + pinned + ");\n//# sourceURL=" + URL
}

var joined = sync.OnceValue(func() string { return jsbundle.Join(files, order) })
