package coverage

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/textfile"
)

// SeriesFile is the time series' name in a run's folder.
const SeriesFile = "coverage.csv"

// Write saves the time series, and each source's lines as NAME.lcov, in a run's folder.
func (r *Result) Write(dir string) error {
	tracefiles := map[string][]lines.File{}
	for source := range r.ledgers {
		if !plainName.MatchString(source) {
			continue
		}
		for _, file := range r.Files(source) {
			name := source + ".lcov"
			if file.IsGenerated() { // genhtml would stop at a file that it cannot open.
				name = source + ".generated.lcov"
			}
			tracefiles[name] = append(tracefiles[name], file)
		}
	}
	for name, files := range tracefiles {
		if err := textfile.Write(filepath.Join(dir, name), lines.LCOV(files)); err != nil {
			return err
		}
	}
	return textfile.Write(filepath.Join(dir, SeriesFile), r.csv())
}

// csv needs no quoting, as it has only numbers and plain names.
func (r *Result) csv() []byte {
	header := []string{"seconds", "actions", "worker", "sequence", "states", "transitions", "unvisited"}
	for _, m := range r.Measures {
		header = append(header, m.Column(), m.Column()+"_total", m.Column()+"_sequence")
	}
	for _, group := range r.Groups {
		header = append(header, group+"_cpu", group+"_mb")
	}
	text := []byte(strings.Join(header, ",") + "\n")
	for _, s := range r.Samples {
		own := func(n int) any {
			if s.Worker == noWorker {
				return ""
			}
			return n
		}
		text = fmt.Appendf(text, "%.3f,%d,%v,%v,%d,%d,%d", s.Seconds, s.Actions, own(s.Worker), own(s.Sequence), s.States, s.Transitions, s.Unvisited)
		for _, c := range s.Counts {
			text = fmt.Appendf(text, ",%d,%d,%v", c.Covered, c.Total, own(c.Sequence))
		}
		for _, group := range r.Groups {
			if use, ok := s.Used[group]; ok {
				text = fmt.Appendf(text, ",%.2f,%.0f", use.CPU, use.MB)
			} else {
				text = append(text, ",,"...)
			}
		}
		text = append(text, '\n')
	}
	return text
}
