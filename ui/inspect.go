package ui

import (
	"context"
	"image"
)

// An Inspector is a driver that can show a person where its widgets are.
type Inspector interface {
	// Inspect returns a JPEG of the whole app with secrets masked, and a spot for
	// each widget of the latest observation.
	Inspect(ctx context.Context) ([]byte, []Spot, error)
}

// A Spot is where a widget is.
type Spot struct {
	// Box is its place in the picture, and empty if the picture does not show it.
	Box image.Rectangle
	// Selector names it in the config, where the driver has selectors.
	Selector string
}
