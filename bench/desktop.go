package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/coverage/jacoco"
	"github.com/rummage-test/rummage/internal/driver/desktop"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

// swingSet2 is the JDK's demonstration of Swing, from the package openjdk-17-demo.
const swingSet2 = "/usr/share/doc/openjdk-17-jre-headless/demo/jfc/SwingSet2/SwingSet2.jar"

// desktopSuite explores a Java app with one worker, and reads its coverage after every action.
type desktopSuite struct {
	jar, strategies, properties string
	actions, sequences          int
}

func init() {
	var s desktopSuite
	register(suite{
		name: "desktop", about: "actions a second and JaCoCo coverage on SwingSet2", seconds: 90, seeds: 5, run: s.run,
		flags: func(f *flag.FlagSet) {
			f.StringVar(&s.jar, "jar", swingSet2, "the app")
			f.StringVar(&s.strategies, "strategies", strategy.Default, "the strategies, with commas")
			f.StringVar(&s.properties, "identity", "", "widget properties, with commas, in place of the automatic identity")
			f.IntVar(&s.actions, "actions", 300, "the length of a sequence")
			f.IntVar(&s.sequences, "sequences", 1, "the sequences in a trial")
		},
	})
}

func (s *desktopSuite) run(ctx context.Context, b *bench) error {
	app, err := desktop.Prepare(desktop.Options{Command: []string{"java", "-jar", s.jar}, Coverage: true})
	if err != nil {
		return err
	}
	trials := newTable("Trials", "strategy", "seed", "actions", "actions/s", "with starts", "starts", "missed", "instructions %", "branches %")
	var rows [][]any
	for _, name := range names(s.strategies) {
		var figures [4][]float64
		for _, seed := range b.seeds {
			m, err := s.trial(ctx, b, app, name, seed)
			if err != nil {
				return err
			}
			instructions, branches := m.percentages()
			rate, overall := float64(m.actions)/(m.took-m.starting).Seconds(), float64(m.actions)/m.took.Seconds()
			trials.row(name, seed, m.actions, decimal(rate), decimal(overall), m.starts, m.missed, decimal(instructions), decimal(branches))
			for i, figure := range []float64{rate, overall, instructions, branches} {
				figures[i] = append(figures[i], figure)
			}
		}
		rows = append(rows, []any{name, decimal(median(figures[0])), decimal(median(figures[1])), decimal(median(figures[2])), decimal(median(figures[3]))})
	}
	trials.print()
	medians := newTable("Medians", "strategy", "actions/s", "with starts", "instructions %", "branches %")
	for _, row := range rows {
		medians.row(row...)
	}
	medians.print()
	return nil
}

func (s *desktopSuite) trial(ctx context.Context, b *bench, app *desktop.App, name string, seed int) (*metered, error) {
	base := filepath.Join(b.out, fmt.Sprintf("%s-%d", name, seed))
	newStrategy, err := strategy.New(name, strategy.Settings{})
	if err != nil {
		return nil, err
	}
	m := new(metered)
	if m.meter, err = jacoco.NewMeter(ctx, app.ClassPaths()); err != nil {
		return nil, err
	}
	defer m.meter.Close()
	st, err := store.Open(ctx, base+".db", "")
	if err != nil {
		return nil, err
	}
	defer func() { _ = st.Close() }() // The figures do not come from it.
	run, err := explore.Open(ctx, st, identity.Settings{Properties: names(s.properties)})
	if err != nil {
		return nil, err
	}
	config := explore.Config{Workers: 1, Seed: uint64(seed), Actions: s.actions * s.sequences, NewStrategy: newStrategy,
		NewDriver: func(ctx context.Context, _ int) (_ ui.Driver, err error) {
			m.Driver, err = app.NewDriver(ctx)
			return m, err
		},
	}
	if s.sequences > 1 {
		config.SequenceActions = s.actions
	}
	limited, cancel := context.WithTimeout(ctx, b.time*time.Duration(s.sequences))
	defer cancel()
	m.began = time.Now()
	if _, err = run.Explore(limited, config); err != nil {
		return nil, err
	}
	return m, m.save(base)
}

// metered is a driver that reads the coverage after every step.
type metered struct {
	*desktop.Driver
	meter  *jacoco.Meter
	counts jacoco.Counts

	began                   time.Time
	took, starting          time.Duration
	actions, starts, missed int
	steps                   strings.Builder
}

func (m *metered) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	before := time.Now()
	outcome, err := m.Driver.Do(ctx, action)
	if outcome.Observation == nil {
		return outcome, err
	}
	// An app that was killed gives no dump.
	dump, _ := m.Probes(ctx)
	outcome.NewCode = m.meter.Add(dump)
	var meterErr error
	if m.counts, meterErr = m.meter.Counts(); meterErr != nil {
		return outcome, meterErr
	}
	switch m.took = time.Since(m.began); {
	case action.Verb == ui.Restart:
		m.starts, m.starting = m.starts+1, m.starting+time.Since(before)
	case err != nil:
		m.missed++
	case action.Verb != ui.Observe:
		m.actions++
	}
	var target ui.Target
	if action.Target != nil {
		target = *action.Target
	}
	fmt.Fprintf(&m.steps, "%d\t%d\t%d\t%d\t%s\t%s\t%q\t%.30q\t%t\n", m.actions, time.Since(before).Milliseconds(),
		m.counts.Instructions.Covered, m.counts.Branches.Covered, action.Verb, target.Role, target.Label, action.Text, err == nil)
	return outcome, err
}

func (m *metered) percentages() (instructions, branches float64) {
	share := func(c jacoco.Counter) float64 { return 100 * float64(c.Covered) / float64(c.Total) }
	return share(m.counts.Instructions), share(m.counts.Branches)
}

// save writes the steps, and the lines that have a branch left to cover.
func (m *metered) save(base string) error {
	files, err := m.meter.Files()
	if err != nil {
		return err
	}
	var uncovered strings.Builder
	for _, file := range files {
		for _, line := range file.Lines {
			if left := line.Branches.Total - line.Branches.Covered; left > 0 {
				fmt.Fprintf(&uncovered, "%s:%d\t%d\n", file.Path, line.Number, left)
			}
		}
	}
	if err := os.WriteFile(base+"-uncovered.tsv", []byte(uncovered.String()), 0o644); err != nil {
		return err
	}
	const header = "actions\tms\tinstructions\tbranches\tverb\trole\tlabel\ttext\tdone\n"
	return os.WriteFile(base+"-steps.tsv", []byte(header+m.steps.String()), 0o644)
}
