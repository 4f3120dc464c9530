package lines

import (
	"encoding/xml"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// More lines than the largest apps have. A Go block names its lines by a range, so size alone is no bound.
const maxLines = 20_000_000

// Parse reads LCOV, Cobertura's XML or a Go cover profile. A file or a line may
// come more than once, and empty text has no files.
func Parse(text string) ([]File, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, "<"):
		return parseCobertura(start)
	case strings.HasPrefix(start, "mode:"):
		return parseGo(text)
	case start == "" || strings.HasPrefix(start, "SF:") || strings.Contains(start, "\nSF:"):
		return parseLCOV(text)
	default:
		return nil, fmt.Errorf("this is not LCOV, Cobertura or a Go cover profile: %.40q", start)
	}
}

func parseLCOV(text string) (files []File, err error) {
	row := 0
	for line := range strings.Lines(text) {
		row++
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":"); key {
		case "SF":
			files = append(files, File{Name: value})
		case "DA":
			first, rest, _ := strings.Cut(value, ",")
			second, _, _ := strings.Cut(rest, ",")
			number, badNumber := strconv.Atoi(first)
			count, badCount := strconv.ParseFloat(second, 64)
			if badNumber != nil || badCount != nil || files == nil {
				return nil, fmt.Errorf("line %d of the LCOV is not DA:LINE,COUNT after an SF: %.40q", row, line)
			}
			if file := &files[len(files)-1]; number > 0 {
				file.Lines = append(file.Lines, Line{Number: number, Ran: count > 0})
			}
		}
	}
	return files, nil
}

var goBlock = regexp.MustCompile(`^(.+):(\d{1,9})\.\d+,(\d{1,9})\.\d+ (\d+) (\d+)$`)

func parseGo(text string) (files []File, err error) {
	row, total := 0, 0
	for line := range strings.Lines(text) {
		row++
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "mode:") {
			continue
		}
		m := goBlock.FindStringSubmatch(line)
		if m == nil {
			return nil, fmt.Errorf("line %d of the Go cover profile is not a block: %.40q", row, line)
		}
		first, _ := strconv.Atoi(m[2]) // The pattern admits only digits.
		last, _ := strconv.Atoi(m[3])
		if total += max(0, last-first+1); total > maxLines {
			return nil, fmt.Errorf("the Go cover profile has more than the limit of %d lines", maxLines)
		}
		if files == nil || files[len(files)-1].Name != m[1] {
			files = append(files, File{Name: m[1]})
		}
		for file := &files[len(files)-1]; first <= last && m[4] != "0"; first++ {
			file.Lines = append(file.Lines, Line{Number: first, Ran: m[5] != "0"})
		}
	}
	return files, nil
}

func parseCobertura(text string) (files []File, err error) {
	var report struct {
		XMLName xml.Name  `xml:"coverage"`
		Roots   []string  `xml:"sources>source"`
		Project *struct{} `xml:"project"`
		Classes []struct {
			File  string `xml:"filename,attr"`
			Lines []struct {
				Number int     `xml:"number,attr"`
				Hits   float64 `xml:"hits,attr"`
			} `xml:"lines>line"`
		} `xml:"packages>package>classes>class"`
	}
	if err := xml.Unmarshal([]byte(text), &report); err != nil {
		return nil, fmt.Errorf("this is not Cobertura's XML: %w", err)
	}
	if report.Project != nil {
		return nil, errors.New("this is Clover's XML, not Cobertura's")
	}
	for _, class := range report.Classes {
		file := File{Name: class.File}
		// With several roots, nothing says which one a file is under.
		if len(report.Roots) == 1 && !path.IsAbs(file.Name) {
			file.Name = path.Join(strings.TrimSpace(report.Roots[0]), file.Name)
		}
		for _, line := range class.Lines {
			if line.Number > 0 {
				file.Lines = append(file.Lines, Line{Number: line.Number, Ran: line.Hits > 0})
			}
		}
		files = append(files, file)
	}
	return files, nil
}
