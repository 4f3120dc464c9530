package login

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// maxRejections stays under the three failures at which the strictest apps
	// lock an account, and allows for one stale form or used code.
	maxRejections = 2
	// young is an age at which no session runs out by itself. When copies of a
	// session are lost this early, the app does not allow copies.
	young = time.Minute
)

// A grant is a session that was seen to be logged in.
type grant struct {
	pass
	since time.Time
	// home is opened after each Restart, where the target shows no sign of the login.
	home string
	// usual are the signs that the start page shows even while logged in.
	usual []sign
	// logout is set if the start page offered to log out.
	logout bool
	// changed is set if the app replaced a token as soon as the session was used.
	changed bool
}

// An account is an Account with what its logins have shown.
type account struct {
	Account
	secretName string
	given      pass
	fillsForm  bool
	// private is set once each browser needs a session of its own.
	private atomic.Bool

	// stuck is a session in which the server left a request unanswered.
	stuck atomic.Pointer[grant]

	// turn is held during a login, and guards what follows.
	turn  chan struct{}
	codes *codes
	// ledger is nil where no other process shares the run.
	ledger *ledger
	// shared is the session that every browser copies, and spare are private
	// sessions whose browsers have closed.
	shared *grant
	spare  []*grant
	// fleeting is set if the session lives in the page's memory, where it cannot be saved.
	fleeting    bool
	worked      bool
	rejections  int
	earlyLosses int
	failure     error
}

// take waits for the account's turn, and returns the function that ends it.
func (a *account) take(ctx context.Context) (func(), error) {
	select {
	case a.turn <- struct{}{}:
		return func() { <-a.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// renewable reports whether the account can get a new session by itself.
func (a *account) renewable() bool { return a.fillsForm || a.Command != "" }

// replace notes the loss of a session, if one is given, and returns another that
// is at hand, or nil.
func (a *account) replace(lost *grant) *grant {
	if lost != nil && lost == a.shared {
		a.shared = nil
		if time.Since(lost.since) < young && a.renewable() && lost != a.stuck.Load() {
			a.earlyLosses++
			a.private.Store(lost.changed || a.earlyLosses > 1)
		}
	}
	if n := len(a.spare); n > 0 {
		g := a.spare[n-1]
		a.spare = slices.Delete(a.spare, n-1, n)
		return g
	}
	return a.shared
}
