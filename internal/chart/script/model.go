package script

import (
	"encoding/json"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
)

// Models holds the compiled guards and actions of a GraphWalker chart.
type Models struct {
	chart   *chart.Chart
	scripts map[string]*Script
}

// CompileModels compiles every script of a GraphWalker chart.
func CompileModels(c *chart.Chart) (*Models, error) {
	m := &Models{c, map[string]*Script{}}
	var err error
	add := func(line int, sources ...string) {
		for _, source := range sources {
			if err == nil && source != "" && m.scripts[source] == nil {
				m.scripts[source], err = compile(strings.ReplaceAll(source, "global.", ""), line, false)
			}
		}
	}
	for _, machine := range c.Machines {
		add(1, machine.Actions...)
	}
	for _, v := range c.Vertices {
		add(v.Line, v.Actions...)
	}
	for _, t := range c.Transitions {
		add(t.Line, t.Guard)
		add(t.Line, t.Actions...)
	}
	return m, err
}

// Variables are the values of one walk through the models. Each model has its
// own, and a script that holds "global." runs wholly on a set that all share.
type Variables struct {
	*Models
	// engines has the shared set under nil.
	engines map[*chart.Machine]*Engine
	seed    uint64
}

// Start runs the actions that each model has for its beginning.
func (m *Models) Start(seed uint64) (*Variables, error) {
	v := &Variables{m, map[*chart.Machine]*Engine{}, seed}
	for _, machine := range m.chart.Machines {
		if err := v.run(machine, machine.Actions); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *Variables) engine(m *chart.Machine, source string) *Engine {
	if strings.Contains(source, "global.") {
		m = nil
	}
	if v.engines[m] == nil {
		v.engines[m] = NewEngine(DefaultLimit)
		v.engines[m].Seed(v.seed)
	}
	return v.engines[m]
}

func (v *Variables) run(m *chart.Machine, actions []string) error {
	for _, source := range actions {
		if _, err := v.engine(m, source).Run(v.scripts[source]); err != nil {
			return err
		}
	}
	return nil
}

// Allows reports whether a move's guard holds.
func (v *Variables) Allows(m *chart.Move) (bool, error) {
	if len(m.Guards) == 0 {
		return true, nil
	}
	return v.engine(m.Edges[0].Machine, m.Guards[0]).Holds(v.scripts[m.Guards[0]])
}

// Cross runs the actions of a move's edge.
func (v *Variables) Cross(m *chart.Move) error {
	if len(m.Edges) == 0 {
		return nil
	}
	return v.run(m.Edges[0].Machine, m.Edges[0].Actions)
}

// Arrive runs the actions of a vertex.
func (v *Variables) Arrive(n *chart.Node) error { return v.run(n.Machine, n.Actions) }

// Get returns a variable as a model sees it, or failing that the shared one.
func (v *Variables) Get(m *chart.Machine, name string) any {
	for _, e := range []*Engine{v.engines[m], v.engines[nil]} {
		if e != nil && e.Get(name) != nil {
			return e.Get(name).Export()
		}
	}
	return nil
}

var (
	save, _ = Compile("JSON.stringify(Object.assign({}, globalThis))", 0)
	load, _ = Compile(`for (const k of Object.keys(globalThis)) if (k !== "$saved" && typeof globalThis[k] !== "function") globalThis[k] = undefined;
		Object.assign(globalThis, JSON.parse($saved)); delete globalThis.$saved`, 0)
)

// Offline returns the variables as data for searching a chart, or nil if the
// chart has no guard to decide.
func Offline(c *chart.Chart) (chart.Data, error) {
	guarded := false
	for _, t := range c.Transitions {
		guarded = guarded || t.Guard != ""
	}
	if !c.GraphWalker || !guarded {
		return nil, nil
	}
	models, err := CompileModels(c)
	if err != nil {
		return nil, err
	}
	v, err := models.Start(0)
	if err != nil {
		return nil, err
	}
	start, err := v.save()
	return &offline{v, start}, err
}

type offline struct {
	*Variables
	start string
}

func (o *offline) After(values string, m *chart.Move) (string, bool, error) {
	if values == "" {
		values = o.start
	}
	if len(m.Guards) == 0 && len(m.Targets[0].Actions) == 0 && (len(m.Edges) == 0 || len(m.Edges[0].Actions) == 0) {
		return values, true, nil
	}
	if err := o.load(values); err != nil {
		return "", false, err
	}
	if allowed, err := o.Allows(m); !allowed {
		return "", false, err
	}
	if err := o.Cross(m); err != nil {
		return "", false, err
	}
	if err := o.Arrive(m.Targets[0]); err != nil {
		return "", false, err
	}
	values, err := o.save()
	return values, true, err
}

func (v *Variables) sets() []*chart.Machine {
	return append([]*chart.Machine{nil}, v.chart.Machines...)
}

func (v *Variables) save() (string, error) {
	var sets []string
	for _, m := range v.sets() {
		set := "{}"
		if e := v.engines[m]; e != nil {
			value, err := e.Run(save)
			if err != nil {
				return "", err
			}
			set = value.String()
		}
		sets = append(sets, set)
	}
	return "[" + strings.Join(sets, ",") + "]", nil
}

func (v *Variables) load(values string) error {
	var sets []json.RawMessage
	if err := json.Unmarshal([]byte(values), &sets); err != nil {
		return err
	}
	for i, m := range v.sets() {
		if e := v.engines[m]; e != nil {
			e.Define("$saved", string(sets[i]))
			if _, err := e.Run(load); err != nil {
				return err
			}
		}
	}
	return nil
}
