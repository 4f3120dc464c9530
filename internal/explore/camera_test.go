package explore

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rummage-test/rummage/ui"
)

// slowShots takes a second to capture, and a minute to finish a picture.
type slowShots struct {
	ui.Driver
	shown string
}

func (d *slowShots) Do(_ context.Context, action ui.Action) (ui.Outcome, error) {
	d.shown = action.Text
	return ui.Outcome{}, nil
}

func (d *slowShots) Screenshot(context.Context, *ui.Target) (ui.Picture, error) {
	time.Sleep(time.Second)
	shown := d.shown
	return func() ([]byte, error) {
		time.Sleep(time.Minute)
		return []byte(shown), nil
	}, nil
}

func (*slowShots) Close() error { return nil }

func TestOnlyTheNextActionWaitsAndOnlyForTheCapture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, began, kept := newCamera(&slowShots{shown: "new state"}), time.Now(), ""
		c.shoot(t.Context(), func(jpeg []byte) { kept = string(jpeg) })
		times := []time.Duration{time.Since(began)}
		_, _ = c.Do(t.Context(), ui.Action{Verb: ui.Open, Text: "next state"})
		times = append(times, time.Since(began))
		_ = c.Close()
		times = append(times, time.Since(began))
		if want := []time.Duration{0, time.Second, time.Second + time.Minute}; !slices.Equal(times, want) || kept != "new state" {
			t.Errorf("kept %q; shooting, acting and closing ended after %v, want %v", kept, times, want)
		}
	})
}
