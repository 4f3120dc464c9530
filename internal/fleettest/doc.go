// Package fleettest tests fleets from outside: real processes with real browsers,
// on real stores, which it kills, cuts off and fills up.
package fleettest
