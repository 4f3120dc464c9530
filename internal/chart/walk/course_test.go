package walk

import (
	"math"
	"testing"
	"time"

	"github.com/rummage-test/rummage/internal/report"
)

func TestACourseStaysSmallAndEven(t *testing.T) {
	var c course
	began := time.Now()
	for actions := range 3600 {
		c.catchUp(began.Add(time.Duration(actions)*time.Second), func() report.Moment { return report.Moment{Actions: actions} })
	}
	if n := len(c.moments); n < maxMoments/2 || n >= maxMoments {
		t.Fatalf("an hour has %d moments", n)
	}
	for i, m := range c.moments {
		if want := float64(i+1) * c.moments[0].Seconds; math.Abs(m.Seconds-want) > 1e-6 || m.Actions != int(math.Ceil(m.Seconds)) {
			t.Fatalf("moment %d is %+v at one action a second, and should be at %v s", i, m, want)
		}
	}
}
