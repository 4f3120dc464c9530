package chromium

import (
	"context"
	"fmt"

	"github.com/rummage-test/rummage/ui"
)

// Ten screens are as much as a person scrolls through in a picture.
const maxInspectedHeight = 8000

// Inspect implements ui.Inspector. For the picture, the window grows to the page's height.
func (d *Driver) Inspect(ctx context.Context) ([]byte, []ui.Spot, error) {
	if !d.usable || len(d.views) == 0 {
		return nil, nil, errNeedsRestart
	}
	top, viewport := d.views[0], d.site.options.Viewport
	resize := func(height int) error {
		metrics := args{"width": viewport.Width, "height": height, "deviceScaleFactor": 1, "mobile": false}
		return d.browsing.await(ctx, top.target.Send("Emulation.setDeviceMetricsOverride", metrics), nil)
	}
	var page area
	if err := top.call(ctx, &page, "wholePage"); err != nil {
		return nil, nil, err
	}
	if err := resize(min(max(int(page.Height), viewport.Height), maxInspectedHeight)); err != nil {
		return nil, nil, fmt.Errorf("cannot show the whole page: %w", err)
	}
	picture, err := ui.JPEG(d.Screenshot(ctx, nil))
	spots := make([]ui.Spot, len(d.places))
	for i := 0; i < len(spots) && err == nil; i++ {
		spots[i], err = d.spotOf(ctx, d.places[i])
	}
	if err != nil {
		return nil, nil, err
	}
	return picture, spots, resize(viewport.Height)
}

func (d *Driver) spotOf(ctx context.Context, p place) (spot ui.Spot, err error) {
	var found struct {
		area
		Selectors []string `json:"selectors"`
	}
	if err := p.call(ctx, &found, "inspectControl", p.index); err != nil {
		return spot, err
	}
	for _, selector := range found.Selectors {
		// One that holds a secret is of no use, and is shown masked if there is no other.
		if spot.Selector = d.site.options.Vault.Redact(selector); spot.Selector == selector {
			break
		}
	}
	spot.Box, err = p.rectangle(ctx, found.area, false)
	return spot, err
}
