// Package rummage explores an app as a tireless person would, draws a map of it,
// and hands back each fault as a few steps that reproduce it.
//
// [Explore] does a whole run, as `rummage explore` does. [Open] gives drivers for
// an app to programs that choose the actions themselves. Package extend holds
// the interfaces for strategies and oracles of your own.
package rummage
