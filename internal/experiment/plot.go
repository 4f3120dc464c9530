package experiment

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// Sizes are in pixels.
const (
	plotWidth, curveHeight = 560.0, 340.0
	marginTop, marginFoot  = 60.0, 50.0
	rowHeight, letterWidth = 36.0, 7.5
)

// These stay apart for people with any common colour blindness. Dashes tell further groups apart.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"}

func colour(group int) string { return colours[group%len(colours)] }

// A scale has round ends and steps.
type scale struct{ low, high, step float64 }

func newScale(low, high float64) scale {
	const mostSteps = 7
	if high <= low {
		low, high = max(0, low-1), low+1
	}
	unit := math.Pow(10, math.Floor(math.Log10(max(0.01, (high-low)/mostSteps))))
	factors := []float64{1, 2, 5, 10}
	step := unit * factors[max(0, slices.IndexFunc(factors, func(f float64) bool { return (high-low)/(unit*f) <= mostSteps }))]
	return scale{math.Floor(low/step) * step, math.Ceil(high/step) * step, step}
}

func (s scale) share(value float64) float64 { return (value - s.low) / (s.high - s.low) }

func (s scale) ticks() (values []float64) {
	for v := s.low; v <= s.high+s.step/1000; v += s.step {
		values = append(values, v)
	}
	return values
}

// A canvas is an SVG whose origin is the top left of its plot.
type canvas struct {
	strings.Builder
	x      scale
	height float64
}

func newCanvas(title, note, axis string, x scale, left, right, height float64) *canvas {
	c := &canvas{x: x, height: height}
	width, whole := left+plotWidth+right, marginTop+height+marginFoot
	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" width="%.0[1]f" height="%.0[2]f" font-family="sans-serif" font-size="13" role="img">`, width, whole)
	fmt.Fprintf(c, `<title>%s</title><rect width="100%%" height="100%%" fill="white"/><g transform="translate(%.0f %.0f)">`, html.EscapeString(title), left, marginTop)
	c.text(0, -38, `font-size="16" font-weight="bold"`, title)
	c.text(0, -18, `fill="#555"`, note)
	for _, tick := range x.ticks() {
		c.line(c.at(tick), 0, c.at(tick), height, `stroke="#e4e4e4"`)
		c.text(c.at(tick), height+14, `text-anchor="middle"`, number(tick))
	}
	c.text(plotWidth/2, height+36, `text-anchor="middle" fill="#555"`, axis)
	return c
}

func (c *canvas) at(value float64) float64 { return plotWidth * c.x.share(value) }

func (c *canvas) text(x, y float64, style, text string) {
	fmt.Fprintf(c, "<text x=\"%.1f\" y=\"%.1f\" dy=\"0.35em\" %s>%s</text>\n", x, y, style, html.EscapeString(text))
}

func (c *canvas) line(x1, y1, x2, y2 float64, style string) {
	fmt.Fprintf(c, "<path d=\"M%.1f %.1fL%.1f %.1f\" %s/>\n", x1, y1, x2, y2, style)
}

func (c *canvas) finish() string { return c.String() + "</g></svg>\n" }

func (a *analysis) nameWidth() (width float64) {
	for _, g := range a.groups {
		width = max(width, letterWidth*float64(len(g.name)))
	}
	return width
}

// growth draws each group's median over the budget.
func (a *analysis) growth(measure string) string {
	x, top := newScale(0, a.budget.size()), 0.0
	x.high = a.budget.size()
	for _, r := range a.results {
		top = max(top, r.pick(measure, r.peak))
	}
	y := newScale(0, top)
	height := max(curveHeight, 20*float64(len(a.groups)))
	c := newCanvas("Growth of "+words(measure), "Lines are medians, and bands hold the middle half of the trials.", a.budget.axis(), x, 70, 60+a.nameWidth(), height)
	place := func(value float64) float64 { return height * (1 - y.share(value)) }
	for _, tick := range y.ticks() {
		c.line(0, place(tick), plotWidth, place(tick), `stroke="#e4e4e4"`)
		c.text(-8, place(tick), `text-anchor="end"`, number(tick))
	}
	for i, g := range a.present() {
		curve := func(q float64) (points []string) {
			for _, share := range curveShares() {
				points = append(points, fmt.Sprintf("%.1f,%.1f", plotWidth*share, place(quantile(a.values(g, measure, share), q))))
			}
			return points
		}
		back := curve(0.25)
		slices.Reverse(back)
		stroke := fmt.Sprintf(`fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%d"`, colour(g), 3*(g/len(colours)))
		fmt.Fprintf(c, "<polygon points=\"%s\" fill=\"%s\" opacity=\"0.15\"/>\n", strings.Join(append(curve(0.75), back...), " "), colour(g))
		fmt.Fprintf(c, "<polyline points=\"%s\" %s/>\n", strings.Join(curve(0.5), " "), stroke)
		row := 10 + 20*float64(i)
		c.line(plotWidth+14, row, plotWidth+36, row, stroke)
		c.text(plotWidth+42, row, "", a.groups[g].name)
	}
	return c.finish()
}

// boxes draws each group's trials at one checkpoint.
func (a *analysis) boxes(measure string, share float64) string {
	const half = rowHeight / 3
	var all []float64
	for _, r := range a.results {
		all = append(all, r.value(measure, share))
	}
	groups := a.present()
	c := newCanvas(fmt.Sprintf("%s after %s", title(measure), a.budget.say(share)), "Dots are trials. A box holds the middle half of them, and its bar is the median.",
		words(measure), newScale(slices.Min(all), slices.Max(all)), 30+a.nameWidth(), 40, rowHeight*float64(len(groups)))
	for i, g := range groups {
		values, y := a.values(g, measure, share), rowHeight*(float64(i)+0.5)
		at := func(q float64) float64 { return c.at(quantile(values, q)) }
		stroke := fmt.Sprintf(`stroke="%s"`, colour(g))
		c.text(-12, y, `text-anchor="end"`, a.groups[g].name)
		c.line(at(0), y, at(0.25), y, stroke)
		c.line(at(0.75), y, at(1), y, stroke)
		fmt.Fprintf(c, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" fill-opacity=\"0.2\" %s/>\n", at(0.25), y-half, at(0.75)-at(0.25), 2*half, colour(g), stroke)
		c.line(at(0.5), y-half, at(0.5), y+half, stroke+` stroke-width="3"`)
		for k, value := range values {
			// Equal values are spread over the box's height.
			fmt.Fprintf(c, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" opacity=\"0.55\"/>\n", c.at(value), y+half*((float64(k)+0.5)/float64(len(values))-0.5))
		}
	}
	return c.finish()
}
