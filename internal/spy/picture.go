package spy

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

// Each is dark enough for white digits.
var (
	inUse      = color.RGBA{0x0a, 0x7d, 0x33, 0xff}
	filtered   = color.RGBA{0xd1, 0x24, 0x2f, 0xff}
	outOfReach = color.RGBA{0x6e, 0x77, 0x81, 0xff}
)

const (
	lineWidth = 2
	// The font's cell is 8 by 16 pixels, of which its digits fill the upper 13.
	digitWidth, tagHeight, tagBaseline, tagPadding = 8, 15, 12, 2
)

func (c *Control) colour() image.Image {
	switch {
	case c.Filtered != "":
		return image.NewUniform(filtered)
	case len(c.Actions) == 0:
		return image.NewUniform(outOfReach)
	}
	return image.NewUniform(inUse)
}

// annotate outlines and numbers the controls in a JPEG, and returns a PNG.
func annotate(screenshot []byte, controls []Control) ([]byte, error) {
	shot, err := jpeg.Decode(bytes.NewReader(screenshot))
	if err != nil {
		return nil, fmt.Errorf("cannot read the screenshot: %w", err)
	}
	canvas := image.NewRGBA(shot.Bounds())
	draw.Draw(canvas, canvas.Rect, shot, shot.Bounds().Min, draw.Src)
	for i := range controls {
		if c := &controls[i]; c.box.Overlaps(canvas.Rect) {
			outline(canvas, c.box.Inset(-lineWidth), c.colour())
		}
	}
	// The numbers come last, so that no outline crosses one.
	for i := range controls {
		if c := &controls[i]; c.box.Overlaps(canvas.Rect) {
			tag(canvas, c.box.Inset(-lineWidth).Min, strconv.Itoa(i+1), c.colour())
		}
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas)
	return out.Bytes(), err
}

func outline(canvas *image.RGBA, box image.Rectangle, colour image.Image) {
	inner := box.Inset(lineWidth)
	for _, side := range []image.Rectangle{
		image.Rect(box.Min.X, box.Min.Y, box.Max.X, inner.Min.Y), image.Rect(box.Min.X, inner.Max.Y, box.Max.X, box.Max.Y),
		image.Rect(box.Min.X, box.Min.Y, inner.Min.X, box.Max.Y), image.Rect(inner.Max.X, box.Min.Y, box.Max.X, box.Max.Y),
	} {
		draw.Draw(canvas, side, colour, image.Point{}, draw.Src)
	}
}

// tag writes a number to the left of a corner, where it hides no text of the
// lines above, or inside the picture's edge if there is no room.
func tag(canvas *image.RGBA, corner image.Point, number string, colour image.Image) {
	size := image.Pt(digitWidth*len(number)+2*tagPadding, tagHeight)
	at := image.Pt(max(0, corner.X-size.X+lineWidth), max(0, corner.Y))
	draw.Draw(canvas, image.Rectangle{at, at.Add(size)}, colour, image.Point{}, draw.Src)
	(&font.Drawer{Dst: canvas, Src: image.White, Face: inconsolata.Bold8x16, Dot: fixed.P(at.X+tagPadding, at.Y+tagBaseline)}).DrawString(number)
}
