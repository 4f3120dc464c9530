package dynamic

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/store"
)

// A Verdict compares a model with the truth.
type Verdict struct {
	// States gives the ids of the states of each true screen that was found.
	States map[string][]string
	// Merged lists the true screens of each state that holds more than one.
	Merged [][]string
}

// Judge reads the true screen of every observation of the run in a folder.
func Judge(ctx context.Context, dir string) (Verdict, error) {
	v := Verdict{States: map[string][]string{}}
	st, err := store.OpenReadOnly(ctx, filepath.Join(dir, outdir.StoreFile), "")
	if err != nil {
		return v, err
	}
	defer func() { _ = st.Close() }()
	run, err := explore.Open(ctx, st, identity.Settings{})
	if err != nil {
		return v, err
	}
	for _, state := range run.Model().States() {
		observations, err := run.Observations(ctx, state.Observations)
		if err != nil {
			return v, err
		}
		var screens []string
		for _, obs := range observations {
			if screen, _, _ := strings.Cut(obs.Title, " ·"); !slices.Contains(screens, screen) {
				screens, v.States[screen] = append(screens, screen), append(v.States[screen], state.ID)
			}
		}
		if len(screens) > 1 {
			v.Merged = append(v.Merged, screens)
		}
	}
	return v, nil
}
