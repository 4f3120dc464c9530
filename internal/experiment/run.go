package experiment

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/textfile"
)

const (
	journalFile   = "experiment.json"
	journalFormat = 1
	// Holds the most trials, each with a long error.
	maxJournal = 32 << 20
	// After three failures in a row the app is down, and the rest would fail too.
	maxFailuresInARow = 3
)

// A journal is what an experiment has done so far.
type journal struct {
	Format int `json:"format"`
	// Fingerprint stands for the file and the budget.
	Fingerprint string `json:"fingerprint"`
	Seed        uint64 `json:"seed"`
	// Done names the trials that count, in the order in which they ran.
	Done []string `json:"done"`
	// Failures stay listed even if a later try succeeds.
	Failures []failure `json:"failures"`
}

type failure struct {
	Trial string `json:"trial"`
	Seed  uint64 `json:"seed"`
	Error string `json:"error"`
}

// A Runner runs a plan.
type Runner struct {
	// Dir is the folder for the results.
	Dir string
	// Source is the experiment's text. A resumed one must have the same.
	Source string
	Resume bool
	// Seed is that of the first repetition, unless the experiment is resumed.
	Seed uint64
	// Explore runs one trial.
	Explore func(context.Context, rummage.Options) (*rummage.Result, error)
	// Notice gets a line for each trial.
	Notice func(string)
}

// Run does the trials that are missing, writes the results, and returns the
// conclusion. With an error, that is of the trials that did finish, if any did.
func (r *Runner) Run(ctx context.Context, p *Plan) (conclusion string, err error) {
	j, err := r.open(p)
	if err != nil {
		return "", err
	}
	if o := p.groups[0].options; o.Reset == "" && len(o.Desktop.Command) == 0 {
		r.Notice("There is no `reset:`, so data that the app keeps passes from one trial to the next.")
	}
	stopped := r.runTrials(ctx, p, j)
	if !slices.ContainsFunc(p.trials(j.Seed), func(t trial) bool { return slices.Contains(j.Done, t.name) }) {
		return "", stopped
	}
	a, err := analyse(p, j, r.Dir)
	if err != nil {
		return "", err
	}
	if missing := len(a.planned) - len(a.results); missing > 0 {
		stopped = hint.Add(cmp.Or(stopped, fmt.Errorf("%s failed", report.Count(missing, "trial"))), "To run what is missing, add: --resume --out %s", r.Dir)
	}
	return a.conclusion(), cmp.Or(a.write(r.Dir), stopped)
}

func (r *Runner) open(p *Plan) (*journal, error) {
	fingerprint := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, strings.Fields(r.Source), p.budget)))
	path, j := filepath.Join(r.Dir, journalFile), &journal{Format: journalFormat, Fingerprint: fingerprint, Seed: r.Seed}
	data, err := textfile.Read(path, maxJournal)
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case absent && r.Resume:
		return nil, fmt.Errorf("there is no experiment to resume in %s", r.Dir)
	case absent:
		if entries, _ := os.ReadDir(r.Dir); len(entries) > 0 { // A folder that cannot be read fails at the first write.
			return nil, hint.Add(fmt.Errorf("%s is not empty", r.Dir), "Choose another --out.")
		}
		return j, nil
	case err != nil:
		return nil, err
	case !r.Resume:
		return nil, hint.Add(fmt.Errorf("%s already holds an experiment", r.Dir), "Pass --resume to continue it, or choose another --out.")
	case json.Unmarshal(data, j) != nil || j.Format != journalFormat:
		return nil, fmt.Errorf("%s is damaged, or not of format %d", path, journalFormat)
	case j.Fingerprint != fingerprint:
		return nil, hint.Add(fmt.Errorf("the experiment in %s had another file or budget", r.Dir), "Only --repetitions may change. Choose another --out to start afresh.")
	}
	return j, nil
}

func (r *Runner) save(j *journal) error {
	data, _ := json.MarshalIndent(j, "", "  ") // It is plain data.
	return textfile.Write(filepath.Join(r.Dir, journalFile), append(data, '\n'))
}

func (r *Runner) runTrials(ctx context.Context, p *Plan, j *journal) error {
	trials, inARow := p.trials(j.Seed), 0
	if err := r.save(j); err != nil {
		return err
	}
	for i, t := range trials {
		if slices.Contains(j.Done, t.name) {
			continue
		}
		result, err := r.runTrial(ctx, p, t)
		if ctx.Err() != nil {
			return errors.New("the experiment was interrupted")
		}
		if result == nil && len(j.Done)+len(j.Failures) == 0 {
			_ = os.Remove(filepath.Join(r.Dir, journalFile)) // Nothing has begun, so the folder may be used again.
			return err
		}
		title := fmt.Sprintf("Trial %d of %d (%s, seed %d)", i+1, len(trials), p.groups[t.group].name, t.seed)
		if err != nil {
			j.Failures, inARow = append(j.Failures, failure{t.name, t.seed, err.Error()}), inARow+1
			r.Notice(fmt.Sprintf("%s failed: %s", title, err))
		} else {
			j.Done, inARow = append(j.Done, t.name), 0
			r.Notice(fmt.Sprintf("%s: %s, %s", title, report.Count(result.Actions, "action"), report.Count(result.States, "state")))
		}
		if err := r.save(j); err != nil {
			return err
		}
		if inARow == maxFailuresInARow {
			return fmt.Errorf("%d trials in a row failed, the last because %w", inARow, err)
		}
		if err == nil && len(j.Done) == 1 {
			// A wrong measure must not wait for the last trial.
			if _, err := analyse(p, j, r.Dir); err != nil {
				return err
			}
		}
	}
	return nil
}

func trialDir(dir string, t trial) string { return filepath.Join(dir, "trials", t.name) }

// runTrial returns an error for a trial that cannot be compared with others.
func (r *Runner) runTrial(ctx context.Context, p *Plan, t trial) (*rummage.Result, error) {
	o := p.groups[t.group].options
	o.Out, o.Seed = trialDir(r.Dir, t), t.seed
	if o.Store != "" {
		o.Run = t.name + "-" + rand.Text() // No trial may find another's model, or that of its own first try.
	}
	if err := os.RemoveAll(o.Out); err != nil {
		return nil, err
	}
	result, err := r.Explore(ctx, o)
	if err != nil {
		return result, err
	}
	if p.budget.inActions() && result.StopReason == explore.StopTime {
		return result, fmt.Errorf("the time was up after %d of its %s", result.Actions, p.budget.say(1))
	}
	for _, f := range result.Coverage {
		if f.Total == 0 {
			return result, errors.New(strings.Join(append([]string{"nothing was measured of " + f.Source}, f.Notes...), ": "))
		}
	}
	return result, nil
}
