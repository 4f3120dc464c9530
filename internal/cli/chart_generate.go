package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage/internal/chart/generate"
	"github.com/rummage-test/rummage/internal/chart/play"
	"github.com/rummage-test/rummage/internal/chart/script"
	"github.com/rummage-test/rummage/internal/chart/walk"
	"github.com/rummage-test/rummage/internal/report"
)

// coverModel follows a GraphWalker chart's own generators.
const coverModel = "generator"

func newChartGenerate(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate FILE",
		Short: "Write short test cases that cover a chart",
		Long: `Write a suite of short test cases, without contacting the system under test.
Run it with rummage chart walk FILE --suite SUITE.`,
		Example: `  rummage chart generate game.xmi
  rummage chart generate game.xmi --cover pairs --out pairs.json`,
		Args: takes(1, 1),
	}
	c, flags := chartFlags(cmd), cmd.Flags()
	cover := flags.String("cover", generate.Transitions, "cover `WHAT`: transitions, states, pairs, paths (linearly independent), or generator for a GraphWalker model's own path")
	flags.StringVar(&c.Generator, "generator", "", "make one path by a GraphWalker `GENERATOR`, such as 'random(edge_coverage(100))'")
	seed := flags.Uint64("seed", 0, "fix a generator's random choices with `N`")
	out := flags.String("out", "", "write the suite to `FILE`, or - for standard output (default NAME.suite.json here)")
	suggest(cmd, "cover", generate.Transitions, generate.States, generate.Pairs, generate.Paths, coverModel)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		stage, err := play.Load(args[0], c.Bindings, chartPart(c))
		if err != nil {
			return err
		}
		var suite *generate.Suite
		if *cover == coverModel || c.Generator != "" {
			suite, err = walk.Offline(cmd.Context(), stage, c.Generator, cmp.Or(*seed, stage.Graph.Chart.Seed))
		} else {
			suite, err = coveringSuite(stage, *cover)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		name := stem(args[0]) + ".suite.json"
		return env.saveSuite(suite, cmp.Or(*out, name))
	}
	return cmd
}

func coveringSuite(stage *play.Stage, cover string) (*generate.Suite, error) {
	data, err := script.Offline(stage.Graph.Chart)
	if err != nil {
		return nil, err
	}
	return generate.Generate(stage.Graph, generate.Options{Cover: cover, Data: data, Items: stage.Bindings.Items})
}

// Enough to see what kind of thing was missed. The suite lists them all.
const maxMissed = 10

func (e *Env) saveSuite(suite *generate.Suite, path string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(suite); err != nil {
		return err
	}
	for _, missed := range suite.Missed[:min(len(suite.Missed), maxMissed)] {
		e.notice("No case reaches " + missed)
	}
	if path == "-" {
		_, err := e.Stdout.Write(text.Bytes())
		return err
	}
	// An earlier suite is replaced, and nothing else is.
	if old, err := os.ReadFile(path); err == nil {
		var earlier struct{ Cover string }
		if json.Unmarshal(old, &earlier) == nil && earlier.Cover != "" {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	if err := createEditable(path, text.Bytes()); err != nil {
		return err
	}
	steps := 0
	for _, c := range suite.Cases {
		steps += len(c.Steps)
	}
	e.say("Wrote %s with %s to %s; %d missed", report.Count(len(suite.Cases), "case"), report.Count(steps, "step"), path, len(suite.Missed))
	return nil
}
