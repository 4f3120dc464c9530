package finding

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/internal/textfile"
)

// The files for CI in a run's folder.
const (
	JUnitFile = "junit.xml"
	SARIFFile = "findings.sarif"
)

// Write puts each finding's trace, description and pictures into its folder
// under dir, and the files for CI beside those. Trouble is why the run tested too
// little to pass, if it did.
func (c *Collector) Write(ctx context.Context, dir string, policy Policy, trouble error) error {
	findings := c.Findings()
	var failure error
	for i := range findings {
		// What is in memory is written even if the store with the pictures is lost.
		if err := c.writeFolder(ctx, dir, &findings[i]); err != nil && failure == nil {
			failure = fmt.Errorf("cannot write finding %s: %w", findings[i].ID, err)
		}
	}
	return errors.Join(
		failure,
		c.removeWithdrawn(dir, findings),
		textfile.Write(filepath.Join(dir, JUnitFile), JUnit(c.options.Target, explored(findings, dir, policy, trouble))),
		writeJSON(filepath.Join(dir, SARIFFile), sarif(findings, dir, policy, trouble)),
	)
}

func (c *Collector) writeFolder(ctx context.Context, dir string, f *Finding) error {
	folder := filepath.Join(dir, f.Folder())
	if err := f.Trace.Save(filepath.Join(folder, TraceFile)); err != nil {
		return err
	}
	if err := textfile.Write(filepath.Join(folder, "finding.txt"), []byte(f.report(dir)+"\n")); err != nil {
		return err
	}
	// Those of an earlier part of a resumed run may be of a longer trace.
	for stale := max(len(f.Pictures), 1); os.Remove(filepath.Join(folder, stepPicture(stale))) == nil; {
		stale++
	}
	pictures, err := c.store.Blobs(ctx, f.Pictures)
	for i, key := range f.Pictures {
		name := stepPicture(i + 1)
		if i == len(f.Pictures)-1 {
			name = "fault.jpg"
		}
		if pictures[key] != nil {
			err = errors.Join(err, textfile.Write(filepath.Join(folder, name), pictures[key]))
		}
	}
	return err
}

func stepPicture(number int) string { return fmt.Sprintf("step-%02d.jpg", number) }

// removeWithdrawn deletes what an earlier part of a resumed run wrote for findings
// that have since proved false.
func (c *Collector) removeWithdrawn(dir string, findings []Finding) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.order {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == e.ID }) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, e.Folder())))
		}
	}
	return err
}

// report is Describe with a heading.
func (f *Finding) report(dir string) string {
	text := fmt.Sprintf("%s\n%s at %s; %s; id %s\n\n%s", f.Message, f.Oracle, f.Location, f.Reliability(), f.ID, f.Describe(dir))
	if f.Trace.NeedsData {
		text += "\n\nThe steps may depend on data that was already in the app."
	}
	return phrase.Printable(text)
}
