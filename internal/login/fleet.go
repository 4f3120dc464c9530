package login

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/wait"
	"github.com/rummage-test/rummage/ui"
)

// tryKind is the kind of the records in which processes tell each other of their logins.
const tryKind = "login"

// A tryRecord is one attempt to log in. It holds no secret.
type tryRecord struct {
	Account  string `json:"account"`
	Rejected bool   `json:"rejected,omitempty"`
	// Fresh is when the next unused one-time code begins.
	Fresh time.Time `json:"fresh,omitzero"`
}

// A ledger is an account's view of the attempts of the whole fleet. The
// account's turn guards it.
type ledger struct {
	store  *store.Store
	reader *store.Reader
	key    string
	// rejections counts those since the fleet's last login.
	rejections int
}

// Share makes logins take turns with those of the other processes that use the
// store, and count their rejections. It must come before the first driver. Later
// calls do nothing.
func (l *Login) Share(ctx context.Context, st *store.Store) (err error) {
	l.shared.Do(func() { err = l.share(ctx, st) })
	return err
}

func (l *Login) share(ctx context.Context, st *store.Store) error {
	for _, a := range l.accounts {
		if !a.renewable() {
			continue
		}
		a.ledger = &ledger{store: st, reader: st.Follow(tryKind), key: tryKind + " " + l.target.Host + " " + a.User}
		if err := a.catchUp(ctx); err != nil {
			return err
		}
		// Earlier rejections may be of a password that has since been put right.
		a.ledger.rejections = 0
	}
	return nil
}

func (a *account) catchUp(ctx context.Context) error {
	for {
		records, err := a.ledger.reader.Next(ctx)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, r := range records {
			var try tryRecord
			if err := json.Unmarshal(r.Body, &try); err != nil {
				return fmt.Errorf("the store holds a broken record of a login: %w", err)
			}
			if try.Account != a.ledger.key {
				continue
			}
			if a.ledger.rejections++; !try.Rejected {
				a.ledger.rejections = 0
			}
			if a.codes != nil && try.Fresh.After(a.codes.fresh) {
				a.codes.fresh = try.Fresh
			}
		}
	}
}

// tryInTurn is try under the fleet's lease on the account.
func (d *driver) tryInTurn(ctx context.Context) (*grant, ui.Outcome, error) {
	a, l := d.account, d.account.ledger
	if l == nil {
		return d.try(ctx)
	}
	if err := l.claim(ctx); err != nil {
		return nil, ui.Outcome{}, err
	}
	defer l.store.Release(l.key)
	if err := a.catchUp(ctx); err != nil {
		return nil, ui.Outcome{}, err
	}
	if l.rejections >= maxRejections {
		return nil, ui.Outcome{}, a.giveUp(errors.New("the app has rejected this run's logins"))
	}
	g, out, err := d.try(ctx)
	if _, rejected := errors.AsType[*rejection](err); rejected || err == nil || errors.Is(err, errFleeting) {
		try := tryRecord{Account: l.key, Rejected: rejected}
		if a.codes != nil {
			try.Fresh = a.codes.fresh
		}
		body, _ := json.Marshal(try) // plain data always encodes
		l.store.Append(store.Record{Kind: tryKind, Key: rand.Text(), Body: body})
		if err := l.store.Flush(ctx); err != nil {
			return nil, out, err
		}
	}
	return g, out, err
}

func (l *ledger) claim(ctx context.Context) error {
	const noWorker = -1 // the lease is the process's
	for {
		if held, err := l.store.Claim(ctx, l.key, noWorker); held || err != nil {
			return err
		}
		if err := wait.For(ctx, glance); err != nil {
			return err
		}
	}
}
