package subject

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Coverage says when each executable line first ran. For PHP it knows only the
// files that were loaded.
type Coverage struct {
	// Root is the folder of the files, while the copy runs.
	Root string
	// Files holds, by file and line, the time of the first run, or zero for none.
	Files map[string]map[int]time.Time
}

func (c *Coverage) note(file string, line int, ran time.Time) {
	if c.Files == nil {
		c.Files = map[string]map[int]time.Time{}
	}
	if c.Files[file] == nil {
		c.Files[file] = map[int]time.Time{}
	}
	if first := c.Files[file][line]; first.IsZero() || !ran.IsZero() && ran.Before(first) {
		c.Files[file][line] = ran
	}
}

// Times returns when each line that ran first did so, in order.
func (c Coverage) Times() []time.Time {
	var times []time.Time
	for _, lines := range c.Files {
		times = slices.AppendSeq(times, maps.Values(lines))
	}
	times = slices.DeleteFunc(times, time.Time.IsZero)
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// WriteUncovered lists the files with the most lines left first, and then each
// of those lines as FILE:LINE: SOURCE. The copy must still be running.
func (c Coverage) WriteUncovered(to io.Writer) error {
	left := map[string][]int{}
	for file, lines := range c.Files {
		for _, line := range slices.Sorted(maps.Keys(lines)) {
			if lines[line].IsZero() {
				left[file] = append(left[file], line)
			}
		}
	}
	files := slices.SortedFunc(maps.Keys(left), func(a, b string) int {
		return cmp.Or(len(left[b])-len(left[a]), strings.Compare(a, b))
	})
	w := bufio.NewWriter(to)
	for _, file := range files {
		fmt.Fprintf(w, "%6d of %6d lines left in %s\n", len(left[file]), len(c.Files[file]), file)
	}
	for _, file := range files {
		source, err := os.ReadFile(filepath.Join(c.Root, file))
		if err != nil {
			return err
		}
		text := strings.Split(string(source), "\n")
		fmt.Fprintln(w)
		for _, line := range left[file] {
			fmt.Fprintf(w, "%s:%d: %.160s\n", file, line, strings.TrimSpace(text[min(line, len(text))-1]))
		}
	}
	return w.Flush()
}
