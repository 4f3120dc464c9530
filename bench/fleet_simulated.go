package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/driver/memory"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/pace"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/store/storetest"
	"github.com/rummage-test/rummage/internal/strategy"
	"github.com/rummage-test/rummage/ui"
)

const (
	simulatedStates = 2000
	// As many for each state as the paper's app has. 100 workers need over a minute for them.
	simulatedTransitions = simulatedStates * paperTransitions / paperStates
	simulatedProcesses   = 4
	workersPerProcess    = 25
)

// A fleetTally is what simulated workers did.
type fleetTally struct {
	actions int
	// firstVisits counts the actions that their workers took to be untried.
	firstVisits int
	cpuSeconds  float64
}

// simulatedFleet measures workers that have no browser, so that only planning and
// the store can hold them up.
func (b *bench) simulatedFleet(ctx context.Context, server *storetest.Server) error {
	const workers = simulatedProcesses * workersPerProcess
	t := newTable(fmt.Sprintf("%d simulated workers in %d processes, %d states, %s an action, for %s", workers, simulatedProcesses, simulatedStates, paperLatency, b.time),
		"strategy", "seed", "actions/s", "of linear", "states", "first visits", "duplicates", "cores used")
	defer t.print()
	// Linear is what the workers would do if nothing but the app took time.
	linear := workers * b.time.Seconds() / paperLatency.Seconds()
	for _, name := range []string{"shared", strategy.Default} {
		for _, seed := range b.seeds {
			location, err := server.NewStore()
			if err != nil {
				return err
			}
			total, err := b.runSimulatedProcesses(ctx, location, name, seed)
			if err != nil {
				return err
			}
			var model explore.Progress
			err = withRun(ctx, location, func(_ *store.Store, run *explore.Run) error { model = run.Progress(); return nil })
			if err != nil {
				return err
			}
			t.row(name, seed, float64(total.actions)/b.time.Seconds(), percent(float64(total.actions), linear), model.States, total.firstVisits,
				percent(float64(total.firstVisits-model.Transitions), float64(total.firstVisits)), decimal(total.cpuSeconds/b.time.Seconds()))
		}
	}
	return nil
}

func (b *bench) runSimulatedProcesses(ctx context.Context, location, strategyName string, seed int) (total fleetTally, err error) {
	self, err := os.Executable()
	if err != nil {
		return total, err
	}
	var tallies [simulatedProcesses]fleetTally
	group, ctx := errgroup.WithContext(ctx)
	for i := range tallies {
		group.Go(func() error {
			cmd := exec.CommandContext(ctx, self, "fleet", "-join", location, "-out", b.out,
				"-seconds", strconv.Itoa(int(b.time.Seconds())), "-seed", strconv.Itoa(seed), "--", strategyName)
			output, err := cmd.CombinedOutput()
			if err == nil {
				tallies[i].cpuSeconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
				_, err = fmt.Sscan(string(output), &tallies[i].actions, &tallies[i].firstVisits)
			}
			if err != nil {
				return fmt.Errorf("a simulated process failed: %w\n%s", err, output)
			}
			return nil
		})
	}
	err = group.Wait()
	for _, one := range tallies {
		total = fleetTally{total.actions + one.actions, total.firstVisits + one.firstVisits, total.cpuSeconds + one.cpuSeconds}
	}
	return total, err
}

// joinSimulatedFleet explores with the strategy named after "--", and prints its
// actions and first visits.
func joinSimulatedFleet(ctx context.Context, b *bench) error {
	app := memory.Generate(simulatedStates, simulatedTransitions, uint64(b.seeds[0]))
	app.Latency = paperLatency
	newStrategy, err := strategy.New(strings.Join(b.rummage.Flags, ""), strategy.Settings{})
	if err != nil {
		return err
	}
	return withRun(ctx, fleetFlags.join, func(st *store.Store, run *explore.Run) error {
		ctx, cancel := context.WithTimeout(ctx, b.time)
		defer cancel()
		paced := pace.New(st, 0)
		var firstVisits atomic.Int64
		_, err := run.Explore(ctx, explore.Config{
			Workers: workersPerProcess, Seed: uint64(b.seeds[0]), NoScreenshots: true,
			NewStrategy: func() extend.Strategy { return &visitCounter{Strategy: newStrategy(), count: &firstVisits} },
			NewDriver:   func(context.Context, int) (ui.Driver, error) { return paced.Wrap(memory.New(app)), nil },
		})
		if err == nil {
			fmt.Println(run.Progress().Actions, firstVisits.Load())
		}
		return err
	})
}

// A visitCounter counts the actions that its worker's model showed as untried
// when they were chosen, whether claimed or not. Those beyond the number of
// transitions are duplicates.
type visitCounter struct {
	extend.Strategy
	count   *atomic.Int64
	untried *extend.Pair
}

func (v *visitCounter) Next(t *extend.Turn) extend.Choice {
	if v.untried != nil && *v.untried == t.Last.Pair { // or else the choice was refused
		v.count.Add(1)
	}
	choice := v.Strategy.Next(t)
	v.untried = nil
	if action := t.Graph.State(t.Here).Action(choice.Class); action != nil && action.Tries == 0 {
		v.untried = &extend.Pair{State: t.Here, Class: choice.Class}
	}
	return choice
}
