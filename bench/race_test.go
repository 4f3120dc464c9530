package main

import (
	"math"
	"testing"
	"time"

	"github.com/rummage-test/rummage/bench/tool"
)

// covering makes a trial whose lines first ran at these seconds.
func covering(tool string, seconds ...time.Duration) trial {
	t := trial{app: "app", tool: tool}
	for _, s := range seconds {
		t.lines = append(t.lines, s*time.Second)
	}
	return t
}

func TestRaceArithmetic(t *testing.T) {
	b := bench{time: 10 * time.Second, tools: []string{"rummage", "bombadil", "gremlins"}}
	own := covering("rummage", -1, -1, 1, 2, 3, 10, 11)
	all := trials{own, covering("bombadil", -1, -1, 4, 12, 13, 14), covering("gremlins", -1, -1, 5), covering("gremlins", -1, -1, 5, 6)}
	if got := b.bestPeer(all, "app"); got != "gremlins" {
		t.Errorf("the best peer is %q: lines after the end must not count", got)
	}
	if got := b.bestPeer(all, "other"); got != "" {
		t.Errorf("%q is the best peer of an app that nothing ran on", got)
	}
	for name, c := range map[string][2]float64{
		"own gain":     {all.of("app", "rummage").gain(b.time), 4},
		"median gain":  {all.of("app", "gremlins").gain(b.time), 1.5},
		"to 3.5 lines": {own.secondsTo(3.5), 2},
		"to the start": {own.secondsTo(2), 0},
		"to too many":  {own.secondsTo(8), math.Inf(1)},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestOnlyReproducedFindingsCountAsReal(t *testing.T) {
	var one trial
	one.Summary.Findings = []tool.Finding{{Oracle: "http", Status: "reproduced"}, {Oracle: "http", Status: "flaky"}, {Oracle: "log", Status: "reproduced"}, {Oracle: "log", Status: "reproduced"}}
	if shown, logged := one.reproduced(false), one.reproduced(true); shown != 1 || logged != 2 {
		t.Errorf("got %v, and %v in the log", shown, logged)
	}
}
