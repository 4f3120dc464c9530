package coverage

import (
	"context"
	"errors"

	"github.com/rummage-test/rummage/ui"
)

// Wrap returns a driver that takes a sample after every action, and sets
// Outcome.NewCode. Client is the probe of the driver's own browser or desktop app,
// or nil, and target is the address of its instance.
func (r *Recorder) Wrap(driver ui.Driver, worker int, target string, client Probe) ui.Driver {
	d := &sampler{Driver: driver, recorder: r, worker: worker, taps: r.tapsFor(target)}
	if client != nil {
		d.taps = append(d.taps, &tap{source: r.sources[0], probe: client})
	}
	return d
}

type sampler struct {
	ui.Driver
	recorder *Recorder
	worker   int
	taps     []*tap

	// sequence counts from 1, and actions are those in it.
	sequence, actions int
	stretches         map[*source]*stretch
	// pending is the last step's sample, which waits until the model has that step.
	pending []int64
}

// Do implements ui.Driver.
func (d *sampler) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	d.keepPending()
	outcome, err := d.Driver.Do(ctx, action)
	if err != nil && !errors.Is(err, ui.ErrMissed) {
		return outcome, err
	}
	restart := action.Verb == ui.Restart
	if d.sequence == 0 || restart && d.actions >= d.recorder.SequenceActions {
		d.sequence, d.actions, d.stretches = d.sequence+1, 0, map[*source]*stretch{}
	}
	for _, t := range d.taps {
		reading, fresh := d.recorder.ask(ctx, t)
		if d.stretches[t.source] == nil {
			d.stretches[t.source] = new(stretch)
		}
		d.stretches[t.source].add(reading)
		outcome.NewCode += fresh
	}
	d.pending = d.recorder.row(d.worker, d.sequence, d.stretches)
	if !restart && err == nil {
		d.actions++
		d.pending[fieldActed] = 1
	}
	return outcome, err
}

func (d *sampler) keepPending() {
	if d.pending != nil {
		d.recorder.keep(d.pending)
		d.pending = nil
	}
}

// Close implements ui.Driver.
func (d *sampler) Close() error {
	d.keepPending()
	d.recorder.gaugeEnd()
	return d.Driver.Close()
}
