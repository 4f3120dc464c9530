package walk

import (
	"time"

	"github.com/rummage-test/rummage/internal/report"
)

// Half of this is still a point every few pixels of a chart.
const maxMoments = 200

// A course notes where a walk stands at even intervals, which double as it goes on.
type course struct {
	began    time.Time
	interval time.Duration
	moments  []report.Moment
}

// catchUp notes the moments that have passed since the last attempt.
func (c *course) catchUp(now time.Time, standing func() report.Moment) {
	if c.began.IsZero() {
		c.began, c.interval = now, time.Millisecond
	}
	if now.Sub(c.began) < c.next() {
		return
	}
	for moment := standing(); now.Sub(c.began) >= c.next(); {
		if c.moments = c.with(moment); len(c.moments) == maxMoments {
			for i := range maxMoments / 2 {
				c.moments[i] = c.moments[2*i+1]
			}
			c.moments, c.interval = c.moments[:maxMoments/2], 2*c.interval
		}
	}
}

func (c *course) next() time.Duration { return time.Duration(len(c.moments)+1) * c.interval }

// with returns the moments and the next one.
func (c *course) with(moment report.Moment) []report.Moment {
	moment.Seconds = c.next().Seconds()
	return append(c.moments, moment)
}
