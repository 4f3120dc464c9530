package explore

import (
	"context"
	"encoding/json"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/ui"
)

// maxUnfinished bounds the memory of a worker's pictures, at some 4 MB each.
const maxUnfinished = 4

// A camera is a driver that takes screenshots in the background. The capture
// overlaps the oracles, the strategy and the claim, and only the next use of the app
// waits for it. Masking, encoding and storing overlap the steps that follow.
type camera struct {
	driver    ui.Driver
	capturing sync.WaitGroup
	finishing errgroup.Group
}

func newCamera(driver ui.Driver) *camera {
	c := &camera{driver: driver}
	c.finishing.SetLimit(maxUnfinished)
	return c
}

// shoot starts on a screenshot, and gives it to keep unless it fails: a state
// without its picture is no reason to stop.
func (c *camera) shoot(ctx context.Context, keep func(jpeg []byte)) {
	driver := c.ready()
	c.capturing.Add(1)
	c.finishing.Go(func() error {
		picture, err := driver.Screenshot(ctx, nil)
		c.capturing.Done()
		if jpeg, err := ui.JPEG(picture, err); err == nil {
			keep(jpeg)
		}
		return nil
	})
}

// ready returns the driver once the app may change again.
func (c *camera) ready() ui.Driver {
	c.capturing.Wait()
	return c.driver
}

func (c *camera) Do(ctx context.Context, action ui.Action) (ui.Outcome, error) {
	return c.ready().Do(ctx, action)
}

func (c *camera) Screenshot(ctx context.Context, outline *ui.Target) (ui.Picture, error) {
	return c.ready().Screenshot(ctx, outline)
}

func (c *camera) Evaluate(ctx context.Context, expression string) (json.RawMessage, error) {
	return c.ready().Evaluate(ctx, expression)
}

// Close waits until all pictures are kept.
func (c *camera) Close() error {
	_ = c.finishing.Wait() // None of them returns an error.
	return c.driver.Close()
}
