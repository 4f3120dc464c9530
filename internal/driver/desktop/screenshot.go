package desktop

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"github.com/rummage-test/rummage/ui"
)

const (
	// Text stays legible at this quality.
	jpegQuality  = 70
	outlineWidth = 3
)

var outlineColour = image.NewUniform(color.RGBA{R: 0xe1, G: 0x1d, B: 0x48, A: 0xff})

// Screenshot implements ui.Driver. It shows the part of the display that has windows.
func (d *Driver) Screenshot(_ context.Context, outline *ui.Target) (ui.Picture, error) {
	picture, err := d.capture()
	if err != nil {
		return nil, err
	}
	if s := d.scene; s != nil && outline != nil && outline.Index >= 0 && outline.Index < len(s.controls) {
		if box := s.box(outline.Index); !box.Empty() {
			inside := image.NewRGBA(box)
			draw.Draw(inside, box, picture, box.Min, draw.Src)
			draw.Draw(picture, box.Inset(-outlineWidth), outlineColour, image.Point{}, draw.Src)
			draw.Draw(picture, box, inside, box.Min, draw.Src)
		}
	}
	return func() ([]byte, error) { return encode(picture) }, nil
}

// Inspect implements ui.Inspector.
func (d *Driver) Inspect(context.Context) ([]byte, []ui.Spot, error) {
	picture, err := d.capture()
	if err != nil {
		return nil, nil, err
	}
	var spots []ui.Spot
	if s := d.scene; s != nil {
		for i, w := range s.observation.Widgets {
			spot := ui.Spot{Box: s.box(i).Sub(picture.Rect.Min)}
			if w.Label != "" && w.Role != "gridcell" && s.controls[i].node != nil {
				spot.Selector = selectorFor(w.Role, w.Label)
			}
			spots = append(spots, spot)
		}
	}
	data, err := encode(picture)
	return data, spots, err
}

func (s *scene) box(widget int) image.Rectangle {
	if n := s.controls[widget].node; n != nil {
		return s.visible(n)
	}
	return image.Rectangle{}
}

func (d *Driver) capture() (*image.RGBA, error) {
	windows, err := d.display.Windows()
	if err != nil {
		return nil, err
	}
	var shown image.Rectangle
	for _, w := range windows {
		shown = shown.Union(w.Bounds)
	}
	if shown.Empty() {
		shown = d.display.Bounds
	}
	picture, err := d.display.Capture(shown)
	if err == nil {
		for _, area := range d.hidden {
			draw.Draw(picture, area, image.Black, image.Point{}, draw.Src)
		}
	}
	return picture, err
}

func encode(picture image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: jpegQuality})
	return out.Bytes(), err
}
