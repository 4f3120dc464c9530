package bind

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rummage-test/rummage/internal/chart"
)

type label struct {
	text  string
	line  int
	where string
}

// labels holds each label of a graph once, with the place of its first use.
type labels struct{ triggers, guards, actions, states []label }

func labelsOf(g *chart.Graph) labels {
	var l labels
	type key struct {
		list *[]label
		text string
	}
	seen := map[key]bool{}
	add := func(list *[]label, line int, where string, texts ...string) {
		for _, text := range texts {
			if text != "" && !seen[key{list, text}] {
				seen[key{list, text}], *list = true, append(*list, label{text, line, where})
			}
		}
	}
	for _, m := range g.Moves {
		for _, e := range m.Edges {
			add(&l.triggers, e.Line, m.ID, e.Triggers...)
			add(&l.actions, e.Line, m.ID, e.Effect)
			if !g.Chart.GraphWalker {
				add(&l.guards, e.Line, m.ID, m.Guards...)
			}
		}
	}
	for _, n := range g.Nodes {
		add(&l.actions, n.Line, n.ID, n.Entry, n.Do, n.Exit)
		if n.Kind == chart.State {
			add(&l.states, n.Line, "", n.Name)
		}
	}
	return l
}

const skeletonHead = `version: 1
# An http://, ws:// or tcp:// address. For a web page, add "protocol: browser".
target: http://localhost:8080

# Each player has its own. The values are JavaScript.
variables:
  name: player.name
`

// Skeleton returns a bindings file with an empty entry for each label.
func Skeleton(g *chart.Graph) string {
	var b strings.Builder
	b.WriteString(skeletonHead)
	l := labelsOf(g)
	for _, section := range []struct {
		key, help string
		labels    []label
	}{
		{"triggers", `What each trigger sends. Every one needs an entry; [] sends nothing. Examples:
#   {request: POST /rooms, json: {name: "${name}"}, expect: reply.json.name === name}
#   {send: "JOIN ${name}", await: ^WELCOME}`, l.triggers},
		{"guards", "What each guard checks after the triggers, such as reply.json.gold > 0. Every one needs an entry.", l.guards},
		{"actions", "Optional: what to check or note when an effect, entry, do or exit action runs.", l.actions},
		{"states", "Optional: what must be true on arriving in a state, such as reply.status === 200.", l.states},
	} {
		if len(section.labels) > 0 {
			fmt.Fprintf(&b, "\n# %s\n%s:\n", section.help, section.key)
		}
		for _, entry := range section.labels {
			fmt.Fprintf(&b, "  %s:", yamlKey(entry.text))
			if entry.where != "" {
				quoted := strconv.Quote(entry.where)
				b.WriteString(" # " + quoted[1:len(quoted)-1])
			}
			b.WriteString("\n")
		}
	}
	return b.String()
}

var plainKey = regexp.MustCompile(`^\pL([\pL\d_ .()-]*[\pL\d_)])?$`)

func yamlKey(text string) string {
	if plainKey.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
