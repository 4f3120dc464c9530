package subject

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/rummage-test/rummage/bench/supply"
)

// A script is a JavaScript file with a probe before each statement.
type script struct {
	file   string
	probed string
	// lines holds the line of each of its probes. The statements of a line share one.
	lines []int
}

// An insertion puts a probe, or else text, at an offset in UTF-16 units.
type insertion struct {
	offset int
	probe  bool
	text   string
}

// A bundle is a module that holds libraries too. It reports whether the statement
// at a line, from 1, and a column, from 0, is the app's own.
type bundle func(line, column int) bool

// instrument probes files under root. Probes are numbered through all of them.
// Own is nil for plain scripts.
func instrument(root string, own bundle, files ...string) ([]script, error) {
	clone, err := supply.Clone()
	if err != nil {
		return nil, err
	}
	var scripts []script
	probes := 0
	for _, file := range files {
		path := filepath.Join(root, file)
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		args := []string{"--ecma2024", "--compact"}
		if own != nil {
			args = append(args, "--module")
		}
		syntax, err := exec.Command(filepath.Join(clone, "node_modules/.bin/acorn"), append(args, path)...).Output()
		if err != nil {
			return nil, fmt.Errorf("acorn cannot parse %s: %w. If it is missing, run: scripts/install bench", path, err)
		}
		var tree any
		if err := json.Unmarshal(syntax, &tree); err != nil {
			return nil, err
		}
		s := insert(string(source), plan(tree, nil), own, probes)
		s.file = file
		scripts, probes = append(scripts, s), probes+len(s.lines)
	}
	return scripts, nil
}

// plan appends the insertions for an ESTree node and all below it.
func plan(tree any, todo []insertion) []insertion {
	switch node := tree.(type) {
	case []any:
		for _, child := range node {
			todo = plan(child, todo)
		}
	case map[string]any:
		for key, child := range node {
			todo = plan(child, planField(node["type"], key, child, todo))
		}
	}
	return todo
}

// planField appends the insertions for a node's field, if that holds statements.
func planField(kind any, key string, child any, todo []insertion) []insertion {
	if key != "body" && key != "consequent" && key != "alternate" {
		return todo
	}
	switch kind {
	case "Program", "BlockStatement", "StaticBlock", "SwitchCase":
		for _, item := range child.([]any) {
			if s := item.(map[string]any); runs(s) {
				todo = append(todo, insertion{offset: offset(s, "start"), probe: true})
			}
		}
	case "IfStatement", "ForStatement", "ForInStatement", "ForOfStatement", "WhileStatement", "DoWhileStatement":
		if s, ok := child.(map[string]any); ok && runs(s) {
			todo = append(todo, insertion{offset(s, "start"), true, "{"}, insertion{offset(s, "end"), false, "}"})
		}
	}
	return todo
}

func runs(statement map[string]any) bool {
	kind := statement["type"]
	return statement["directive"] == nil && kind != "BlockStatement" && kind != "EmptyStatement" && kind != "FunctionDeclaration"
}

func offset(node map[string]any, key string) int { return int(node[key].(float64)) }

func insert(source string, todo []insertion, own bundle, firstProbe int) script {
	// Where one statement ends and the next begins, the closing brace comes first.
	slices.SortFunc(todo, func(a, b insertion) int { return cmp.Or(a.offset-b.offset, strings.Compare(b.text, a.text)) })
	units := utf16.Encode([]rune(source))
	var s script
	var out strings.Builder
	done, line, lineStart := 0, 1, 0
	for _, in := range todo {
		text := string(utf16.Decode(units[done:in.offset]))
		for ; done < in.offset; done++ {
			if units[done] == '\n' {
				line, lineStart = line+1, done+1
			}
		}
		out.WriteString(text + in.text)
		if !in.probe || own != nil && !own(line, done-lineStart) {
			continue
		}
		if len(s.lines) == 0 || s.lines[len(s.lines)-1] != line {
			s.lines = append(s.lines, line)
		}
		fmt.Fprintf(&out, "__ran(%d);", firstProbe+len(s.lines)-1)
	}
	s.probed = out.String() + string(utf16.Decode(units[done:]))
	return s
}
