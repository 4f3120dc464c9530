package rummage

import (
	"fmt"
	"regexp"
	"strconv"
)

// Below this no control fits, and above it a screenshot takes seconds.
const minViewport, maxViewport = 100, 8000

var viewportText = regexp.MustCompile(`^\s*(\d+)\s*[xX×,]\s*(\d+)\s*$`)

// A Viewport is a page's size in CSS pixels.
type Viewport struct {
	Width  int `yaml:"width"`
	Height int `yaml:"height"`
}

// UnmarshalText reads a size such as 1280x800.
func (v *Viewport) UnmarshalText(text []byte) error {
	parts := viewportText.FindStringSubmatch(string(text))
	if parts == nil {
		return fmt.Errorf("%.40q is not a size such as 1280x800", text)
	}
	// Too many digits give the largest int, which Validate refuses.
	v.Width, _ = strconv.Atoi(parts[1])
	v.Height, _ = strconv.Atoi(parts[2])
	return v.Validate()
}

// MarshalText writes the form that UnmarshalText reads, or nothing for the default.
func (v Viewport) MarshalText() ([]byte, error) {
	if v == (Viewport{}) {
		return nil, nil
	}
	return fmt.Appendf(nil, "%dx%d", v.Width, v.Height), nil
}

// Validate refuses a size that is given but unusable.
func (v Viewport) Validate() error {
	if v != (Viewport{}) && (min(v.Width, v.Height) < minViewport || max(v.Width, v.Height) > maxViewport) {
		return fmt.Errorf("width and height must each be between %d and %d", minViewport, maxViewport)
	}
	return nil
}
