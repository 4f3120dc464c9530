// Package bind reads the file that gives a chart's labels their meaning: what
// each trigger sends, what each guard checks, and what must then be true.
package bind

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/script"
)

// The types of finding, after the paper's four.
const (
	Connection = "connection"
	API        = "api"
	Data       = "data"
	Function   = "function"
)

// Types and Severities list the values that a Class may have.
var (
	Types      = []string{Connection, API, Data, Function}
	Severities = []string{"high", "medium", "low"}
)

// A Class overrides a finding's type or severity, where it is not empty.
type Class struct{ Type, Severity string }

// Bindings are the content of a bindings file. They are immutable.
type Bindings struct {
	Path, Target string
	// Protocol names the player. It is the target's scheme if it is empty.
	Protocol string
	// Timeout is how long a reply or a barrier may take. Patience is how long a
	// player looks for a way out of a state. Think is its pause before an attempt.
	Timeout, Patience, Think, ScriptLimit time.Duration

	Secrets []string
	// Keywords hold their values as JSON, of which each player parses its own copy.
	Keywords  map[string][]string
	Variables []Assignment
	Headers   []Field
	// Connect runs on each new connection, and Initial once before the walk.
	Connect, Initial *Binding
	Heartbeat        *Binding
	Every            time.Duration
	Unsolicited      []*Event
	Errors           []*Event

	Triggers, Guards, Actions, States map[string]*Binding
	// Party is the most players that any barrier needs.
	Party int
}

// A Binding is what one label stands for.
type Binding struct {
	// Name is its kind and label, such as `trigger "join"`.
	Name string
	Line int
	// Each names the keyword over whose values a trigger is repeated.
	Each   string
	Events []*Event
}

// An Event is one exchange. Its parts happen in the order of the fields.
type Event struct {
	Line int
	Class
	Use       *Binding
	Wait      time.Duration
	Barrier   *Barrier
	Reconnect bool

	// Request is a method and a path. At most one of the bodies that follow is set.
	Request      *script.Template
	Headers      []Field
	Send, Binary *script.Template
	JSON         *Tree
	Form         []Field

	// Await and When pick the reply among the messages that arrive.
	Await    *Pattern
	When     *script.Script
	Within   time.Duration
	Optional bool
	Closes   bool
	// Status lists the HTTP statuses that are no error.
	Status []int

	Set   []Assignment
	Check *script.Script
	// The rest waits until the transition is taken. If Assume is false, the player
	// starts again and there is no finding.
	Then, Assume *script.Script
	Expect       []Expectation
}

// Sends reports whether the event has a message.
func (e *Event) Sends() bool {
	return e.Request != nil || e.Send != nil || e.Binary != nil || e.JSON != nil || e.Form != nil
}

// Awaits reports whether the event picks a message.
func (e *Event) Awaits() bool { return e.Await != nil || e.When != nil }

// An Assignment gives a variable a value.
type Assignment struct {
	Name  string
	Value *script.Script
}

// A Field is a header or a form's field.
type Field struct {
	Name  string
	Value *script.Template
}

// A Tree is a JSON value whose strings are templates.
type Tree struct {
	// Key is the value's name, in an object.
	Key string
	// Open is '{' or '[' for a value that has Items.
	Open  byte
	Items []*Tree
	Text  *script.Template
	// Literal is the JSON of any other value.
	Literal []byte
}

// A Pattern is a regular expression, which is Fixed unless it has values in it.
type Pattern struct {
	Source   string
	Fixed    *regexp.Regexp
	Template *script.Template
}

// A Barrier holds players until Size of them have come to the same name.
type Barrier struct {
	Name *script.Template
	Size int
	// Share is the value that this player shows the others. It may be nil.
	Share *script.Script
}

// An Expectation is a condition whose failure is a finding.
type Expectation struct {
	That    *script.Script
	Message string
	Class
}

// Items returns how many variants a move has by its triggers' keywords.
func (b *Bindings) Items(m *chart.Move) int { return min(b.variants(m), maxItems) }

// variants counts no further than one past the limit.
func (b *Bindings) variants(m *chart.Move) int {
	n := 1
	for _, label := range m.Triggers {
		if t := b.Triggers[label]; t != nil && t.Each != "" {
			n = min(n*len(b.Keywords[t.Each]), maxItems+1)
		}
	}
	return n
}

// Each player keeps a weight for every variant of every move.
const maxItems = 10_000

// State returns the binding of a state, or nil.
func (b *Bindings) State(n *chart.Node) *Binding {
	if found := b.States[n.ID]; found != nil {
		return found
	}
	return b.States[n.Name]
}

// Check returns a problem for each trigger and guard that has no binding, for each
// state or action that is bound but not in the chart, since a misspelt one would
// check nothing, and for each move with too many variants.
func (b *Bindings) Check(g *chart.Graph) []chart.Problem {
	var problems []chart.Problem
	labels := labelsOf(g)
	missing := func(kind string, used []label, bound map[string]*Binding) {
		for _, l := range used {
			if bound[l.text] == nil {
				problems = append(problems, chart.Problem{Kind: chart.Unbound, Line: l.line, Message: fmt.Sprintf("the %s %q has no binding", kind, l.text)})
			}
		}
	}
	missing("trigger", labels.triggers, b.Triggers)
	missing("guard", labels.guards, b.Guards)
	states, actions := map[string]bool{}, map[string]bool{}
	for _, n := range g.Nodes {
		states[n.ID] = true
	}
	for _, v := range g.Chart.Vertices {
		states[v.Name], actions[v.Entry], actions[v.Exit], actions[v.Do] = true, true, true, true
	}
	for _, t := range g.Chart.Transitions {
		actions[t.Effect] = true
	}
	stray := func(bound map[string]*Binding, known map[string]bool) {
		for _, name := range slices.Sorted(maps.Keys(bound)) {
			if !known[name] {
				problems = append(problems, chart.Problem{Kind: chart.Unbound, Message: fmt.Sprintf("the %s (%s, line %d) is not in the chart", bound[name].Name, b.Path, bound[name].Line)})
			}
		}
	}
	stray(b.States, states)
	stray(b.Actions, actions)
	for _, m := range g.Moves {
		if b.variants(m) > maxItems {
			problems = append(problems, chart.Problem{Kind: chart.Unsupported, Line: m.Edges[0].Line, Message: fmt.Sprintf("the keywords of %s combine in more than %d ways", m.ID, maxItems)})
		}
	}
	return problems
}
