package chromium

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/ui"
)

const (
	// Text stays legible at this quality, in a third of the bytes of the best.
	jpegQuality  = 70
	outlineWidth = 3
)

var (
	maskColour    = image.NewUniform(color.RGBA{0x44, 0x44, 0x44, 0xff})
	outlineColour = image.NewUniform(color.RGBA{0xe1, 0x1d, 0x48, 0xff})
)

// An area is a rectangle of a document, with the text that it shows.
type area struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	Text   string  `json:"text"`
	Always bool    `json:"always"`
}

// Screenshot implements ui.Driver. The marks are painted on the picture, so the app sees none of them.
func (d *Driver) Screenshot(ctx context.Context, outline *ui.Target) (ui.Picture, error) {
	if !d.usable || len(d.views) == 0 {
		return nil, errNeedsRestart
	}
	var outlined image.Rectangle
	if p, err := d.place(outline); err == nil {
		if outlined, err = p.show(ctx); err != nil {
			return nil, fmt.Errorf("cannot find the control to outline: %w", err)
		}
	}
	// The browser answers in order, so the texts are read just before the frame is drawn,
	// and are searched for secrets while it is.
	texts := make([]*devtools.Call, len(d.views))
	for i, v := range d.views {
		texts[i] = v.send(nil, "textsInView", append([]string{}, d.site.options.Mask...))
	}
	window := d.views[0].target
	call := window.drawUntil(window.Send("Page.captureScreenshot", args{"format": "jpeg", "quality": jpegQuality, "optimizeForSpeed": true}), 0, 0)
	masks, err := d.masks(ctx, texts)
	if err != nil {
		return nil, fmt.Errorf("cannot find what a screenshot must hide: %w", err)
	}
	// A picture that does not come is the browser's trouble, and no freeze of the page.
	ctx, cancel := context.WithTimeout(ctx, d.site.options.Patience)
	defer cancel()
	if err := call.Wait(ctx, nil); err != nil {
		return nil, fmt.Errorf("cannot take a screenshot: %w", err)
	}
	return func() ([]byte, error) {
		var shot struct {
			Data []byte `json:"data"`
		}
		if err := call.Result(&shot); err != nil || len(masks) == 0 && outlined.Empty() {
			return shot.Data, err
		}
		return paint(shot.Data, masks, outlined)
	}, nil
}

// show brings a widget into view, and returns where the window shows it.
func (p place) show(ctx context.Context) (image.Rectangle, error) {
	var a area
	if err := p.call(ctx, &a, "showControl", p.index); err != nil {
		return image.Rectangle{}, err
	}
	return p.rectangle(ctx, a, true)
}

func (v *view) rectangle(ctx context.Context, a area, reach bool) (image.Rectangle, error) {
	corner := spot{X: a.X, Y: a.Y}
	err := v.toWindow(ctx, &corner, reach)
	return image.Rect(int(corner.X), int(corner.Y), int(math.Ceil(corner.X+a.Width)), int(math.Ceil(corner.Y+a.Height))), err
}

// masks returns the parts of the window that show a secret, given each view's answer to textsInView.
func (d *Driver) masks(ctx context.Context, texts []*devtools.Call) ([]image.Rectangle, error) {
	var masks []image.Rectangle
	for i, v := range d.views {
		var areas []area
		if err := v.receive(ctx, texts[i], &areas); err != nil {
			return nil, err
		}
		for _, a := range areas {
			if a.Always || d.site.options.Vault.Redact(a.Text) != a.Text {
				mask, err := v.rectangle(ctx, a, false)
				if err != nil {
					return nil, err
				}
				masks = append(masks, mask)
			}
		}
	}
	return masks, nil
}

func paint(shot []byte, masks []image.Rectangle, outlined image.Rectangle) ([]byte, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, fmt.Errorf("cannot read the browser's screenshot: %w", err)
	}
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	for _, mask := range masks {
		draw.Draw(picture, mask, maskColour, image.Point{}, draw.Src)
	}
	if !outlined.Empty() {
		outer := outlined.Inset(-outlineWidth).Intersect(picture.Rect)
		inner := outer.Inset(outlineWidth)
		for _, side := range []image.Rectangle{
			image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y), image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y),
			image.Rect(outer.Min.X, outer.Min.Y, inner.Min.X, outer.Max.Y), image.Rect(inner.Max.X, outer.Min.Y, outer.Max.X, outer.Max.Y),
		} {
			draw.Draw(picture, side, outlineColour, image.Point{}, draw.Src)
		}
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, picture, &jpeg.Options{Quality: jpegQuality})
	return out.Bytes(), err
}
