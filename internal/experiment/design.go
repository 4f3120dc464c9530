// Package experiment compares ways of exploring one app, in repeated trials.
package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/report"
)

const (
	// Eight trials a group can show a clear difference even after the correction for a few pairs.
	defaultRepetitions = 8
	// Five times what the papers use, and a week of one-minute trials for the most groups.
	maxRepetitions, maxGroups = 150, 64
	// The limit on a trial whose budget is in actions, unless the file gives one.
	longestTrial = 24 * time.Hour
)

// A File is an experiment: a config with one more section.
type File struct {
	rummage.Options `yaml:",inline"`
	Compare         Design `yaml:"compare"`
}

// A Design says what is compared.
type Design struct {
	// Factors are what varies. Each combination of their levels is a group.
	Factors     Factors `yaml:"factors"`
	Repetitions int     `yaml:"repetitions"`
	// Checkpoints are times, or numbers of actions, at which groups are compared before the end.
	Checkpoints []string `yaml:"checkpoints"`
	// Measures are columns of the time series.
	Measures []string `yaml:"measures"`
}

// Factors list the levels of each setting that varies.
type Factors struct {
	Strategy []string                            `yaml:"strategy"`
	Workers  []int                               `yaml:"workers"`
	Identity map[string]rummage.IdentitySettings `yaml:"identity"`
}

// A Budget is what one trial may spend. It is in actions if it gives any.
type Budget struct {
	Time                                time.Duration
	Actions, Sequences, SequenceActions int
}

func (b Budget) inActions() bool { return b.Actions+b.Sequences > 0 }

// size is in actions or in seconds.
func (b Budget) size() float64 {
	if !b.inActions() {
		return cmp.Or(b.Time, rummage.DefaultTime).Seconds()
	}
	return float64(min(cmp.Or(b.Actions, math.MaxInt), cmp.Or(b.Sequences*b.SequenceActions, math.MaxInt)))
}

// at returns a share of the budget, in whole actions or in tenths of a second.
func (b Budget) at(share float64) float64 {
	if b.inActions() {
		return math.Round(share * b.size())
	}
	return math.Round(share*b.size()*10) / 10
}

// axis is the column of the time series that the budget is in.
func (b Budget) axis() string {
	if b.inActions() {
		return "actions"
	}
	return "seconds"
}

func (b Budget) say(share float64) string { return number(b.at(share)) + " " + b.axis() }

// with returns the budget after the changes. A change of kind replaces it.
func (b Budget) with(change Budget) Budget {
	if change.Time > 0 || change.inActions() {
		b.Time, b.Actions, b.Sequences = change.Time, change.Actions, change.Sequences
	}
	b.SequenceActions = cmp.Or(change.SequenceActions, b.SequenceActions)
	return b
}

// A group is one combination of levels.
type group struct {
	name    string
	options rummage.Options
}

// A Plan is an experiment that is ready to run.
type Plan struct {
	groups      []group
	repetitions int
	budget      Budget
	// checkpoints are rising shares of the budget, and end with 1.
	checkpoints []float64
	measures    []string
}

func invalid(key string, err error) error { return &config.Invalid{Key: "compare." + key, Err: err} }

// NewPlan checks an experiment. What is set in change replaces the file's budget,
// and the checkpoints keep their shares of it.
func NewPlan(file File, change Budget) (*Plan, error) {
	o, design := file.Options, file.Compare
	written := Budget{o.Time, o.Actions, o.Sequences, o.SequenceActions}
	p := &Plan{repetitions: cmp.Or(design.Repetitions, defaultRepetitions), budget: written.with(change), measures: design.Measures, checkpoints: []float64{1}}
	if p.repetitions < 1 || p.repetitions > maxRepetitions {
		return nil, invalid("repetitions", fmt.Errorf("it must be from 1 to %d", maxRepetitions))
	}
	for _, text := range design.Checkpoints {
		share, err := written.share(text)
		if err != nil {
			return nil, invalid("checkpoints", err)
		}
		p.checkpoints = append(p.checkpoints, share)
	}
	slices.Sort(p.checkpoints)
	p.checkpoints = slices.Compact(p.checkpoints)
	o.Time, o.Actions, o.Sequences, o.SequenceActions = p.budget.Time, p.budget.Actions, p.budget.Sequences, p.budget.SequenceActions
	if p.budget.inActions() {
		o.Time = cmp.Or(o.Time, longestTrial)
	}
	return p, p.cross(o, design.Factors)
}

func (b Budget) share(checkpoint string) (float64, error) {
	actions, err := strconv.Atoi(checkpoint)
	at, kind := float64(actions), "a number of actions"
	if !b.inActions() {
		var d time.Duration
		d, err = time.ParseDuration(checkpoint)
		at, kind = d.Seconds(), "a time with its unit"
	}
	if err != nil || at <= 0 || at > b.size() {
		return 0, fmt.Errorf("%.40q is not %s within the budget of %s", checkpoint, kind, b.say(1))
	}
	return at / b.size(), nil
}

// The names of levels become those of folders, and cells of CSV.
var levelName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,29}$`)

// cross makes a group of each combination of levels.
func (p *Plan) cross(base rummage.Options, f Factors) error {
	switch n := max(1, len(f.Strategy)) * max(1, len(f.Workers)) * max(1, len(f.Identity)); {
	case n == 1:
		return invalid("factors", hint.Add(errors.New("there is nothing to compare"), "List two or more levels, such as `compare: {factors: {strategy: [frontier, random]}}`."))
	case n > maxGroups:
		return invalid("factors", fmt.Errorf("they make %d groups, and the limit is %d", n, maxGroups))
	case slices.Contains(f.Workers, 0):
		return invalid("factors.workers", errors.New("it must be above zero"))
	}
	identities := slices.Sorted(maps.Keys(f.Identity))
	for _, name := range identities {
		if !levelName.MatchString(name) {
			return invalid("factors.identity", hint.Add(fmt.Errorf("%.40q cannot be a name", name), "Use letters, digits and hyphens."))
		}
	}
	p.groups = []group{{options: base}}
	p.groups = vary(p.groups, f.Strategy, func(o *rummage.Options, name string) string { o.Strategy = name; return strings.ToLower(name) })
	p.groups = vary(p.groups, f.Workers, func(o *rummage.Options, n int) string { o.Workers = n; return report.Count(n, "worker") })
	p.groups = vary(p.groups, identities, func(o *rummage.Options, name string) string { o.Identity = f.Identity[name]; return name })
	seen := map[string]bool{}
	for _, g := range p.groups {
		err := g.options.Validate()
		if wrong, ok := errors.AsType[*config.Invalid](err); ok && base.Validate() == nil {
			return invalid("factors."+wrong.Key, wrong.Err)
		} else if err != nil {
			return err
		}
		if seen[g.folder()] {
			return invalid("factors", fmt.Errorf("%s is listed twice", g.name))
		}
		seen[g.folder()] = true
	}
	return nil
}

func vary[L any](groups []group, levels []L, set func(*rummage.Options, L) string) (crossed []group) {
	if len(levels) == 0 {
		return groups
	}
	for _, g := range groups {
		for _, level := range levels {
			next := g
			name := set(&next.options, level)
			next.name = strings.TrimSpace(g.name + " " + name)
			crossed = append(crossed, next)
		}
	}
	return crossed
}

func (g group) folder() string { return strings.ToLower(strings.ReplaceAll(g.name, " ", "-")) }

// A trial is one run of one group. Those of one repetition share a seed.
type trial struct {
	group, repetition int
	seed              uint64
	// name is that of its folder.
	name string
}

// trials has every group once in each repetition, shuffled, so that a machine or
// an app that drifts favours none.
func (p *Plan) trials(seed uint64) (all []trial) {
	for repetition := 1; repetition <= p.repetitions; repetition++ {
		own := seed + uint64(repetition-1)
		for _, g := range rand.New(rand.NewPCG(own, 0)).Perm(len(p.groups)) {
			all = append(all, trial{g, repetition, own, fmt.Sprintf("%s-%02d", p.groups[g].folder(), repetition)})
		}
	}
	return all
}
