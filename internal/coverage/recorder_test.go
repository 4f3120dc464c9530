package coverage_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/coverage"
	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

type idle struct{ ui.Driver }

func (idle) Do(context.Context, ui.Action) (ui.Outcome, error) { return ui.Outcome{}, nil }
func (idle) Close() error                                      { return nil }

// process records steps that each run one line, restart for 0, and fail to be read for -1.
func process(t *testing.T, path string, worker int, steps ...int) (result *coverage.Result, newCode, notices string) {
	t.Helper()
	st, err := store.Open(t.Context(), path, "")
	check(t, err)
	defer func() { check(t, st.Close()) }()
	recorder, err := coverage.Open(t.Context(), coverage.Config{
		Settings: coverage.Settings{Client: true}, Store: st, Began: time.Now(), Redact: strings.Clone, Notice: func(s string) { notices += s + "\n" },
		Size: func() coverage.Size { return coverage.Size{} }, Trees: func() map[string][]int { return nil },
	})
	check(t, err)
	var step int
	driver := recorder.Wrap(idle{}, worker, "", func(context.Context) (coverage.Reading, error) {
		if step < 0 {
			return coverage.Reading{}, errors.New("gone")
		}
		return coverage.Reading{Files: []lines.File{{Name: "a", Lines: []lines.Line{{Number: 9}, {Number: max(1, step), Ran: true}}}}}, nil
	})
	for _, step = range steps {
		outcome, err := driver.Do(t.Context(), ui.Action{Verb: map[bool]ui.Verb{true: ui.Restart, false: ui.Click}[step == 0]})
		check(t, err)
		newCode += fmt.Sprint(outcome.NewCode)
	}
	check(t, driver.Close())
	recorder.Close()
	check(t, st.Flush(t.Context()))
	result, err = coverage.Read(t.Context(), st)
	check(t, err)
	return result, newCode, notices
}

func TestProcessesShareCoverageAndOutliveASource(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.db")
	if _, newCode, _ := process(t, path, 0, 0, 2, 3, 0, 2); newCode != "11100" {
		t.Errorf("the first process's new code is %s", newCode)
	}
	result, newCode, notices := process(t, path, 1, 0, 3, -1, -1, 4)
	if newCode != "00001" || strings.Count(notices, "gone") != 1 {
		t.Errorf("the second process's new code is %s, with the notices %q", newCode, notices)
	}
	var got []string
	for _, s := range result.Samples {
		got = append(got, fmt.Sprintf("%d:%d:%d/%d", s.Actions, s.Sequence, s.Counts[0].Sequence, s.Counts[0].Covered))
	}
	if want := "0:1:1/1 1:1:2/2 2:1:3/3 2:2:1/3 3:2:2/3 3:0:0/3 3:3:1/3 4:3:2/3 5:3:2/3 6:3:2/3 7:3:3/4 7:0:0/4"; strings.Join(got, " ") != want {
		t.Errorf("actions:sequence:own/all are\n%v, want\n[%s]", got, want)
	}
	if f := result.Figures()[0]; f.Covered != 4 || f.Total != 5 || len(f.Notes) != 1 {
		t.Errorf("the figure is %+v", f)
	}
}
