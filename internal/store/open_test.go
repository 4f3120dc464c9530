package store_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/store/storetest"
)

func TestRacingProcessesCreateOneSchemaAndShareOutWorkers(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		numbers := make([]int, 12)
		var racers sync.WaitGroup
		for i := range 6 {
			racers.Go(func() {
				st := open(t, location)
				numbers[2*i], numbers[2*i+1] = must(st.NewWorker(t.Context())), must(st.NewWorker(t.Context()))
			})
		}
		racers.Wait()
		slices.Sort(numbers)
		if !slices.Equal(numbers, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}) {
			t.Errorf("workers: %v", numbers)
		}
	})
}

func TestJoinNamesEachDifference(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		a, b := open(t, location), open(t, location)
		if settings := must(a.Settings(t.Context())); settings != nil {
			t.Errorf("settings before any Join: %v", settings)
		}
		settings := map[string]string{"target": "/shop", "identity": "auto", "same": "yes"}
		check(t, a.Join(t.Context(), settings))
		err := b.Join(t.Context(), map[string]string{"target": "/wiki", "extra": "1", "same": "yes"})
		wantError(t, err, `target is "/shop" in the run, but "/wiki" here`, "identity is", "extra is")
		if !errors.Is(err, store.ErrMismatch) || strings.Contains(err.Error(), "same") {
			t.Errorf("got %v", err)
		}
		check(t, b.Join(t.Context(), settings))
	})
}

func TestNewerFormatIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		check(t, open(t, location).Exec(`INSERT INTO rummage_format (version_id, is_applied) VALUES (99, true)`))
		_, err := store.Open(t.Context(), location, "run")
		wantError(t, err, "has format 99", fmt.Sprint("up to format ", store.Format), "Upgrade")
		_, err = store.OpenReadOnly(t.Context(), location, "run")
		wantError(t, err, "has format 99")
	})
}

func TestReadingCreatesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		for range 2 {
			if _, err := store.OpenReadOnly(t.Context(), location, "run"); err == nil {
				t.Fatal("opened a store that does not exist")
			} else if !errors.Is(err, os.ErrNotExist) {
				wantError(t, err, "holds no runs")
			}
		}
		st := open(t, location)
		st.Append(step(0, 0))
		check(t, st.Close())
		for range 2 {
			_, err := store.OpenReadOnly(t.Context(), location, "typo")
			wantError(t, err, `no run named "typo"`, `["run"]`)
		}
		only := must(store.OpenReadOnly(t.Context(), location, ""))
		wantSteps(t, drain(t, only.Follow()), 1, 1)
		if _, err := only.NewWorker(t.Context()); !errors.Is(err, store.ErrReadOnly) {
			t.Errorf("a write: %v", err)
		}
		check(t, only.Close())
		if files, _ := os.ReadDir(filepath.Dir(location)); len(files) > 1 {
			t.Errorf("left behind: %v", files)
		}
	})
}

func TestBadLocationsAreExplainedWithoutThePassword(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	text := filepath.Join(dir, "notes.txt")
	check(t, os.WriteFile(text, []byte(strings.Repeat("not a database\n", 100)), 0o600))
	at := postgres.Address
	for location, want := range map[string]string{
		"postgres://rummage:hunter2@" + at + "/postgres":            "Check the user and the password",
		"POSTGRESQL://rummage@" + at + "/postgres?password=hunter2": "Check the user and the password",
		postgres.URL("postgres") + "&search_path=absent":            "Create the schema",
		"postgres://u:hunter2/db":                                   "malformed",
		postgres.URL("absent"):                                      "Create the database",
		"postgres://u:hunter2@" + at + "/db?sslmode=odd":            "sslmode",
		"postgres://u:hunter2@" + at + "x/db":                       "malformed",
		"postgres://u:hunter2%zz@" + at + "/db":                     "malformed",
		"postgres://u:1/hunter2@" + at + "/db":                      "malformed",
		"postgres://u:1?hunter2@" + at + "/db":                      "malformed",
		"postgres://u:1#hunter2@" + at + "/db":                      "malformed",
		"postgres://u:p@127.0.0.1/hunter2@" + at + "/db":            "malformed",
		"postgres:/u:hunter2@" + at + "/db":                         "malformed",
		"mysql://u:hunter2@" + at + "/db":                           "neither",
		"rummage:hunter2@" + at + "/db":                             "neither",
		"host=127.0.0.1 password=hunter2":                           "neither",
		"":                                                          "neither",
		dir:                                                         "a folder",
		text:                                                        "not a Rummage store",
		filepath.Join(text, "below.db"):                             "Check the path",
	} {
		_, err := store.Open(t.Context(), location, "run")
		wantError(t, err, want)
		if message := err.Error(); strings.Contains(message, "hunter2") || strings.Contains(message, postgres.Password) {
			t.Errorf("the password shows in: %s", message)
		}
	}
}

func TestOfSeveralHostsTheOneThatTakesWritesIsUsed(t *testing.T) {
	t.Parallel()
	standby := storetest.Postgres(t)
	check(t, standby.Exec(standby.URL("postgres"),
		"ALTER ROLE rummage PASSWORD '"+postgres.Password+"'; ALTER ROLE rummage SET default_transaction_read_only = on"))
	location := must(postgres.NewStore())
	at := func(hosts ...string) string {
		return strings.Replace(location, postgres.Address, strings.Join(hosts, ","), 1)
	}
	noSocket := url.PathEscape(t.TempDir())
	st := open(t, at(noSocket, standby.Address, postgres.Address))
	st.Append(step(0, 0))
	check(t, st.Flush(t.Context()))
	wantSteps(t, drain(t, open(t, location).Follow()), 1, 1)
	_, err := store.Open(t.Context(), at(standby.Address), "run")
	wantError(t, err, "Name the primary")
}
