// Package html writes a run as one page that needs no server and no network, and
// serves the same page while the run goes on.
package html

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/graphviz"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/store"
)

// A Source is what a report is made from.
type Source struct {
	Store *store.Store
	// Run is nil for a walk of a chart. No worker may be using it.
	Run *explore.Run
	// Summary lists the same findings as Findings, in the same order.
	Summary  *report.Summary
	Findings []finding.Finding
	// Dir is the run's folder.
	Dir string
	// LayoutTime is how long Graphviz may take. What is left then stands in plain columns.
	LayoutTime time.Duration
}

// content is what the page's script gets at once. page/types.d.ts describes it to the script.
type content struct {
	Summary  report.Summary `json:"summary"`
	Stopped  string         `json:"stopped"`
	Live     bool           `json:"live"`
	Findings []shownFinding `json:"findings"`
	Map      atlas          `json:"map"`
	Course   course         `json:"course"`
	Gaps     []gap          `json:"gaps"`
	// Drawing is a chart in SVG. It is shown as an image, in which nothing runs.
	Drawing []byte `json:"drawing,omitzero"`

	// details has a line of JSON for each state, which the script reads on demand.
	details []byte
	album   album
}

// gather reads what the page shows. The pictures are left in the store for a live page.
func gather(ctx context.Context, src Source, live bool) (*content, error) {
	c := &content{Summary: *src.Summary, Stopped: src.Summary.Stopped(), Live: live}
	c.Summary.Findings = nil
	for i := range src.Findings {
		c.Findings = append(c.Findings, c.describe(&src.Findings[i], &src.Summary.Findings[i], src))
	}
	c.Gaps = blockedGaps(src.Summary.Blocked)
	group, ctx := errgroup.WithContext(ctx)
	if src.Summary.Walk != nil {
		c.Course = courseOf(src.Summary.Walk)
		group.Go(func() (err error) {
			c.Drawing, err = drawing(ctx, src)
			return err
		})
	} else {
		s := c.survey(src)
		group.Go(func() error { return s.finish(ctx) })
		group.Go(func() error { return c.trace(ctx, src) })
	}
	if !live {
		group.Go(func() error { return c.album.collect(ctx, src.Store, src.Dir) })
	}
	return c, group.Wait()
}

// drawing returns a walk's chart, or nil if it was too large to lay out.
func drawing(ctx context.Context, src Source) ([]byte, error) {
	walk := src.Summary.Walk
	if filepath.Ext(walk.Drawing) != ".svg" {
		return nil, nil
	}
	if svg, err := os.ReadFile(filepath.Join(src.Dir, filepath.Base(walk.Drawing))); err == nil {
		return svg, nil
	}
	return graphviz.Render(ctx, walk.DOT, "svg")
}
