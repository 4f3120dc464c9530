package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// A timeFlag is a duration above zero, whose error shows how to write one.
type timeFlag struct{ value *time.Duration }

func (t *timeFlag) Type() string { return "time" }

func (t *timeFlag) String() string {
	if *t.value == 0 {
		return ""
	}
	return strings.Replace(t.value.String(), "m0s", "m", 1)
}

func (t *timeFlag) Set(text string) (err error) {
	if *t.value, err = time.ParseDuration(text); err != nil || *t.value <= 0 {
		return errors.New("give a time above zero with its unit, such as 90s or 5m")
	}
	return nil
}

// A countFlag is a whole number above zero.
type countFlag struct{ value *int }

func (c countFlag) Type() string { return "count" }

func (c countFlag) String() string { return strconv.Itoa(*c.value) }

func (c countFlag) Set(text string) (err error) {
	if *c.value, err = strconv.Atoi(text); err != nil || *c.value <= 0 {
		return errors.New("give a whole number above zero")
	}
	return nil
}
