// Package stored holds what all processes of a run must agree on, and opens a
// stored run without its app.
package stored

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/app"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/store"
)

// format is the version of the log's records.
const format = 1

// Join enters a run, or names the way in which this process differs from it.
// The target must hold no secret.
func Join(ctx context.Context, st *store.Store, target string, settings identity.Settings) error {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return st.Join(ctx, map[string]string{"format": strconv.Itoa(format), "target": canonical(target), "identity": string(encoded)})
}

// canonical spells the addresses in target in one way.
func canonical(target string) string {
	if app.IsDesktop(target) {
		return target
	}
	addresses := strings.Fields(target)
	for i, address := range addresses {
		if u, err := url.Parse(address); err == nil && u.Host != "" && u.Path == "/" && u.RawQuery+u.Fragment == "" {
			addresses[i] = strings.TrimSuffix(address, "/")
		}
	}
	return strings.Join(addresses, " ")
}

// A Run is a stored run that is open for reading. The caller closes its Store.
type Run struct {
	Store    *store.Store
	Target   string
	Identity identity.Settings
}

// Open opens a run in an SQLite file or at a postgres:// URL.
func Open(ctx context.Context, location, name string) (*Run, error) {
	st, err := store.OpenReadOnly(ctx, location, name)
	if err != nil {
		return nil, err
	}
	run := &Run{Store: st}
	if err := run.read(ctx); err != nil {
		_ = st.Close() // Nothing was written.
		return nil, err
	}
	return run, nil
}

func (r *Run) read(ctx context.Context) error {
	settings, err := r.Store.Settings(ctx)
	switch {
	case err != nil:
		return err
	case settings == nil:
		return hint.Add(fmt.Errorf("the run in %s never began", r.Store), "Start one with `rummage explore URL`.")
	case settings["format"] != strconv.Itoa(format):
		return hint.Add(fmt.Errorf("the run in %s has format %q, and this Rummage reads format %d", r.Store, settings["format"], format),
			"Use the version of Rummage that wrote it.")
	}
	r.Target = settings["target"]
	if err := json.Unmarshal([]byte(settings["identity"]), &r.Identity); err != nil {
		return fmt.Errorf("the run in %s has damaged identity settings: %w", r.Store, err)
	}
	return r.Identity.Validate()
}
