package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/draw"
	"github.com/rummage-test/rummage/internal/chart/read"
	"github.com/rummage-test/rummage/internal/chart/script"
	"github.com/rummage-test/rummage/internal/outdir"
	"github.com/rummage-test/rummage/internal/report"
)

type chartCheck struct {
	*Env
	*rummage.ChartOptions
	asJSON, skeleton bool
	drawing          string
}

func newChartCheck(env *Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Find a chart's problems, and draw it",
		Long: `Report unreachable states, dead ends, trap cycles, a missing initial state, what
is not supported and, if there are bindings, the labels that they leave unbound.

Exit codes: 0 no problems, 1 problems, 2 a file does not load.`,
		Example: `  rummage chart check game.xmi
  rummage chart check game.xmi --skeleton   # start the bindings
  rummage chart check game.xmi --json --draw game.svg`,
		Args: takes(1, 1),
	}
	c := &chartCheck{Env: env, ChartOptions: chartFlags(cmd)}
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print the result as JSON, and draw only with --draw")
	cmd.Flags().StringVar(&c.drawing, "draw", "", "draw the chart in `FILE`, ending in .svg or .dot (default in rummage-out)")
	cmd.Flags().BoolVar(&c.skeleton, "skeleton", false, "write a new bindings file with an empty entry for each label, and check nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if ext := filepath.Ext(c.drawing); c.drawing != "" && ext != ".svg" && ext != ".dot" {
			return usageError(cmd, errors.New("--draw needs a file that ends in .svg or .dot"))
		}
		c.File = args[0]
		loaded, err := read.File(c.File)
		if err != nil {
			return err
		}
		if c.skeleton {
			return c.writeSkeleton(loaded)
		}
		return c.run(cmd.Context(), loaded)
	}
	return cmd
}

func (c *chartCheck) writeSkeleton(loaded *chart.Chart) error {
	g, err := loaded.Outline(chartPart(c.ChartOptions))
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	path := cmp.Or(c.Bindings, bind.Beside(c.File))
	if err := createEditable(path, []byte(bind.Skeleton(g))); err != nil {
		return err
	}
	c.say("Wrote %s. Fill it in, and check the chart again.", path)
	return nil
}

func (c *chartCheck) run(ctx context.Context, loaded *chart.Chart) error {
	problems, thorough, err := loaded.Check(chartPart(c.ChartOptions))
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if !thorough {
		c.notice("The regions combine in too many ways to visit, so unreachable states and traps were not looked for.")
	}
	if loaded.GraphWalker {
		if _, err := script.CompileModels(loaded); err != nil {
			problems = append(problems, chart.Problem{Kind: chart.Malformed, Message: err.Error()})
		}
	}
	bindings, err := bind.For(c.File, c.Bindings)
	if err != nil {
		return err
	}
	if bindings != nil {
		g, err := loaded.Outline(chartPart(c.ChartOptions))
		if err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		problems = append(problems, bindings.Check(g)...)
	}
	if err := c.draw(ctx, loaded, problems); err != nil {
		return err
	}
	if err := c.print(loaded, problems, bindings != nil); err != nil || len(problems) == 0 {
		return err
	}
	return exitFindings
}

func (c *chartCheck) draw(ctx context.Context, loaded *chart.Chart, problems []chart.Problem) (err error) {
	if c.asJSON && c.drawing == "" {
		return nil
	}
	marks := draw.Marks{Vertices: map[*chart.Vertex]draw.Mark{}}
	for _, p := range problems {
		for _, v := range p.Vertices {
			marks.Vertices[v] = draw.Mark{Colour: draw.Wrong, Note: string(p.Kind)}
		}
	}
	name := stem(c.File) + ".svg"
	asked := c.drawing != ""
	if c.drawing, err = draw.Save(ctx, cmp.Or(c.drawing, filepath.Join(outdir.Parent, name)), loaded, marks); err != nil && !asked {
		c.notice("The chart was not drawn: " + err.Error())
		c.drawing, err = "", nil
	}
	return err
}

func (c *chartCheck) print(loaded *chart.Chart, problems []chart.Problem, bound bool) error {
	if c.asJSON {
		encoder := json.NewEncoder(c.Stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(struct {
			Vertices    int             `json:"vertices"`
			Transitions int             `json:"transitions"`
			Problems    []chart.Problem `json:"problems"`
		}{len(loaded.Vertices), len(loaded.Transitions), append([]chart.Problem{}, problems...)})
	}
	var b strings.Builder
	slices.SortStableFunc(problems, func(x, y chart.Problem) int { return x.Line - y.Line })
	for _, p := range problems {
		place := c.File
		if p.Line > 0 {
			place = fmt.Sprintf("%s:%d", c.File, p.Line)
		}
		fmt.Fprintf(&b, "%s: %s: %s\n", place, p.Kind, p.Message)
	}
	vertices := strings.Replace(report.Count(len(loaded.Vertices), "vertex"), "vertexs", "vertices", 1)
	fmt.Fprintf(&b, "%s (%s): %s, %s, %s\n", c.File, loaded.Format, vertices, report.Count(len(loaded.Transitions), "transition"), report.Count(len(problems), "problem"))
	if c.drawing != "" {
		fmt.Fprintf(&b, "Drawn in %s\n", c.drawing)
	}
	if !bound {
		b.WriteString("It has no bindings yet. Start them with --skeleton.\n")
	}
	_, err := fmt.Fprint(c.Stdout, report.Text(b.String()))
	return err
}
