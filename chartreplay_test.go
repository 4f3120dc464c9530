package rummage

import (
	"strings"
	"testing"
)

func TestWhereTheTraceOfAWalkIsReplayed(t *testing.T) {
	const flag, config, recorded = "http://localhost:1", "http://localhost:2", "http://localhost:3"
	trace := &Trace{Target: recorded, Origin: map[string]string{originChart: "examples/game/game.yaml"}}
	secrets := map[string]string{"pin": "123456"}
	for _, c := range []struct {
		replayer Replayer
		want     string
	}{
		{Replayer{Target: flag, options: Options{Target: config}}, flag},
		{Replayer{options: Options{Target: config, Secrets: secrets}}, config},
		{Replayer{options: Options{Target: "tcp://localhost:2"}}, recorded},
		{Replayer{}, recorded},
		{Replayer{options: Options{Secrets: secrets}}, "credentials are not sent"},
	} {
		var got string
		if s, err := c.replayer.stageFor(trace); err != nil {
			got = err.Error()
		} else {
			got = s.play.Target
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAWalkRecordsItsTargetAsItWasGiven(t *testing.T) {
	c := ChartOptions{File: "examples/game/game.yaml", Target: "ws://localhost:{port}/play"}
	loaded, err := c.load()
	if err != nil {
		t.Fatal(err)
	}
	if s, err := prepareStage(Options{Start: "serve {port}"}, c, loaded); err != nil || s.target != c.Target {
		t.Errorf("got %+v, %v", s, err)
	}
}
