// Package read loads charts from the files of drawing tools, telling the format
// by content.
package read

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/textfile"
)

const (
	// Exports carry diagrams and whole class models beside their state machines,
	// and reach some megabytes.
	maxBytes = 32 << 20
	// YAML takes a hundred times its size to parse. This holds 80,000 transitions.
	maxYAMLBytes = 4 << 20
	// A level of states takes up to four levels of a file.
	maxDepth = 4*chart.MaxNesting + 32
)

// File loads the chart in a file. An error names the file and the place in it.
func File(path string) (*chart.Chart, error) {
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	c, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse loads a chart from a file's content.
func Parse(text []byte) (*chart.Chart, error) {
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("SQLite format")):
		return nil, errors.New("this is a tool's packed project file: export the model as XMI")
	case start[0] == '<':
		return parseXML(text)
	case start[0] == '{', start[0] == '/': // JSON's reader says best what is wrong with a comment.
		return parseJSON(text)
	}
	return readYAML(text)
}

// A builder collects a chart and the first error in its file.
type builder struct {
	*chart.Chart
	vertices map[string]*chart.Vertex
	// names holds what transitions are called, as opposed to their triggers.
	names map[*chart.Transition]string
	err   error
}

func newBuilder(format string) builder {
	return builder{Chart: &chart.Chart{Format: format}, vertices: map[string]*chart.Vertex{}, names: map[*chart.Transition]string{}}
}

func (b *builder) failf(line int, format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
	}
}

func (b *builder) refuse(line int, format string, args ...any) {
	b.Unsupported = append(b.Unsupported, chart.Problem{Kind: chart.Unsupported, Line: line, Message: fmt.Sprintf(format, args...) + " is not supported"})
}

func (b *builder) addMachine(name string) *chart.Machine {
	m := &chart.Machine{Name: cmp.Or(tidy(name), fmt.Sprintf("machine %d", len(b.Machines)+1))}
	b.Machines = append(b.Machines, m)
	return m
}

func (b *builder) addVertex(m *chart.Machine, id string, v *chart.Vertex) *chart.Vertex {
	if b.vertices[id] != nil {
		b.failf(v.Line, "%q is used for two vertices", id)
	}
	if id != "" {
		b.vertices[id] = v
	}
	v.Name = tidy(v.Name)
	return b.AddVertex(m, v)
}

// end returns the vertex at one end of a transition.
func (b *builder) end(line int, role, id string) *chart.Vertex {
	v := b.vertices[id]
	if id == "" {
		b.failf(line, "the transition has no %s", role)
	} else if v == nil {
		b.failf(line, "the transition's %s %q is not a vertex of the chart", role, id)
	}
	return v
}

// pseudostate returns the kind that a tool's word stands for.
func (b *builder) pseudostate(line int, word string) chart.Kind {
	switch strings.ToLower(word) {
	case "":
		return chart.Initial
	case "branch", "decision":
		return chart.Choice
	case "history":
		return chart.ShallowHistory
	}
	for _, kind := range chart.Kinds {
		if strings.EqualFold(word, string(kind)) {
			return kind
		}
	}
	b.refuse(line, "the pseudostate kind %q", word)
	return chart.Junction
}

func (b *builder) finish() (*chart.Chart, error) {
	if b.err != nil {
		return nil, b.err
	}
	if len(b.Machines) == 0 {
		return nil, fmt.Errorf("this %s file holds no state machine", b.Format)
	}
	b.labelByName()
	return b.Chart, nil
}

var (
	umlLabel = regexp.MustCompile(`(?s)^([^\[/]*)(?:\[(.*?)\]\s*)?(?:/(.*))?$`)
	// Tools name what the person did not.
	defaultName = regexp.MustCompile(`(?i)^(transition|unnamed|anon)[ _]?\d*$`)
)

// labelByName reads labels from the names of transitions in machines that have
// no triggers, since many people type on an arrow and never open its properties.
func (b *builder) labelByName() {
	for _, m := range b.Machines {
		if slices.ContainsFunc(m.Transitions, func(t *chart.Transition) bool { return len(t.Triggers) > 0 }) {
			continue
		}
		for _, t := range m.Transitions {
			if name := tidy(b.names[t]); !defaultName.MatchString(name) && !setLabel(t, name) {
				t.Triggers = []string{name}
			}
		}
	}
}

// setLabel reads "trigger, trigger [guard] / effect", and reports whether the
// text has that form.
func setLabel(t *chart.Transition, label string) bool {
	parts := umlLabel.FindStringSubmatch(label)
	if parts == nil {
		return false
	}
	depth := 0
	for _, trigger := range strings.FieldsFunc(parts[1], func(r rune) bool {
		depth += strings.Count(string(r), "(") - strings.Count(string(r), ")")
		return r == ',' && depth == 0
	}) {
		addTrigger(t, trigger)
	}
	t.Guard, t.Effect = cmp.Or(t.Guard, tidy(parts[2])), cmp.Or(t.Effect, tidy(parts[3]))
	return true
}

func addTrigger(t *chart.Transition, label string) {
	if label = tidy(label); label != "" {
		t.Triggers = append(t.Triggers, label)
	}
}

// tidy puts a label on one line.
func tidy(label string) string { return strings.Join(strings.Fields(label), " ") }

// guardText drops the brackets that people type around a guard.
func guardText(text string) string {
	if text = tidy(text); strings.HasPrefix(text, "[") && strings.Index(text, "]") == len(text)-1 {
		return tidy(text[1 : len(text)-1])
	}
	return text
}

// behaviours joins the labels of several actions.
func behaviours[T any](actions []T, label func(T) string) string {
	var labels []string
	for _, action := range actions {
		if text := tidy(label(action)); text != "" {
			labels = append(labels, text)
		}
	}
	return strings.Join(labels, "; ")
}
