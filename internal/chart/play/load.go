package play

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/read"
	"github.com/rummage-test/rummage/internal/chart/script"
	"github.com/rummage-test/rummage/internal/hint"
)

// Load returns the stage for a chart's file, with nothing to connect to yet. If
// bindings is empty, it takes the file beside the chart, or else no bindings.
func Load(path, bindings string, part chart.Part) (*Stage, error) {
	c, err := read.File(path)
	if err != nil {
		return nil, err
	}
	s := &Stage{}
	if s.Graph, err = c.Compile(part); err == nil && c.GraphWalker {
		s.Models, err = script.CompileModels(c)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if s.Bindings, err = bind.For(path, bindings); s.Bindings == nil && err == nil {
		s.Bindings = bind.None()
	}
	return s, err
}

// More than these are better read in the output of `chart check`.
const maxUnbound = 8

// Bound returns an error unless the bindings cover the chart at path.
func (s *Stage) Bound(path string) error {
	if s.Bindings.Path == "" {
		return hint.Add(fmt.Errorf("%s has no bindings", path), "Name them with --bindings, or start %s with `rummage chart check %s --skeleton`.", bind.Beside(path), path)
	}
	problems := s.Bindings.Check(s.Graph)
	if len(problems) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("%s does not fit %s:", s.Bindings.Path, path)}
	for _, p := range problems[:min(len(problems), maxUnbound)] {
		lines = append(lines, p.Message)
	}
	return hint.Add(errors.New(strings.Join(lines, "\n  ")), "`rummage chart check` lists them all, with their lines.")
}
