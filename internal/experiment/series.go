package experiment

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/rummage-test/rummage/internal/coverage"
)

// A series is a trial's time series at some shares of its budget.
type series struct {
	columns []string
	rows    map[float64][]float64
	// peak has each column's highest value.
	peak []float64
}

func (s *series) value(column string, share float64) float64 { return s.pick(column, s.rows[share]) }

func (s *series) pick(column string, row []float64) float64 {
	if i := slices.Index(s.columns, column); i >= 0 {
		return row[i]
	}
	return 0
}

// readSeries keeps the last row up to each of the rising shares. The whole budget
// has the run's last row, which comes a moment after its time.
func readSeries(dir string, budget Budget, shares []float64) (*series, error) {
	file, err := os.Open(filepath.Join(dir, coverage.SeriesFile))
	if err != nil {
		return nil, fmt.Errorf("cannot read a finished trial: %w", err)
	}
	defer func() { _ = file.Close() }()
	reader, s := csv.NewReader(file), &series{rows: map[float64][]float64{}}
	s.columns, err = reader.Read()
	reader.ReuseRecord = true
	last := make([]float64, len(s.columns))
	s.peak = slices.Clone(last)
	for err == nil {
		var cells []string
		if cells, err = reader.Read(); err != nil {
			break
		}
		row := slices.Clone(last)
		for i := 0; i < len(cells) && err == nil; i++ {
			if cells[i] != "" {
				row[i], err = strconv.ParseFloat(cells[i], 64)
				s.peak[i] = max(s.peak[i], row[i])
			}
		}
		for ; len(shares) > 0 && shares[0] < 1 && s.pick(budget.axis(), row) > budget.at(shares[0]); shares = shares[1:] {
			s.rows[shares[0]] = last
		}
		last = row
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s is damaged: %w", file.Name(), err)
	}
	for _, share := range shares {
		s.rows[share] = last
	}
	return s, nil
}
