// Package config reads rummage.yaml into a yaml-tagged struct. Every mistake is
// reported with its line and a remedy.
//
// A field tagged config:"path" is taken relative to the file's folder. A struct
// with a method Validate() error is checked as soon as it is filled.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/rummage-test/rummage/internal/hint"
	"github.com/rummage-test/rummage/internal/textfile"
)

// Name is the file that commands read when no other is named.
const Name = "rummage.yaml"

const (
	// A config with a thousand rules has about 100 KB.
	maxBytes = 256 << 10
	// The deepest setting lies under ten brackets.
	maxNesting = 32
	// More values than a file of maxBytes holds, unless aliases multiply them.
	maxValues = 200_000
)

// A File is what is known about a loaded file beyond its settings.
type File struct {
	Path string
	// Secrets holds the environment variables that the file used and whose names
	// say that they are secret.
	Secrets map[string]string
	lines   map[string]int
}

// Invalid is a setting with a wrong value. Key is its dotted path.
type Invalid struct {
	Key string
	Err error
}

func (e *Invalid) Error() string { return e.Key + ": " + e.Err.Error() }

// Unwrap returns what is wrong with the value.
func (e *Invalid) Unwrap() error { return e.Err }

// Load sets the fields of the struct that into points to for which the file has
// a key, and leaves the others alone.
func Load(path string, lookupEnv func(string) (string, bool), into any) (*File, error) {
	text, err := textfile.Read(path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, hint.Add(fmt.Errorf("there is no config file %s", path), "`rummage init URL` writes one.")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	f := &File{Path: path, Secrets: map[string]string{}, lines: map[string]int{}}
	body, err := f.parse(string(text))
	if err != nil || body == nil {
		return f, err
	}
	d := &decoder{file: f, dir: filepath.Dir(path), lookupEnv: lookupEnv, anchors: map[string]ast.Node{}}
	return f, d.decode(body, reflect.ValueOf(into).Elem(), place{})
}

// Locate puts the file and line in front of an Invalid error whose key, or a key
// around it, the file set.
func (f *File) Locate(err error) error {
	invalid, ok := errors.AsType[*Invalid](err)
	if !ok || f == nil {
		return err
	}
	for key := invalid.Key; key != ""; key = key[:max(0, strings.LastIndexAny(key, ".["))] {
		if line := f.lines[key]; line > 0 {
			return f.errorAt(line, err)
		}
	}
	return err
}

func (f *File) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", f.Path, line, err)
}

// parse returns the file's only document, or nil if it has none.
func (f *File) parse(text string) (ast.Node, error) {
	// The parser counts a CRLF inside a comment or a block as two lines, and drops
	// some last words that no line end follows.
	tokens := lexer.Tokenize(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n")
	if err := f.checkNesting(tokens); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		// The parser's own message quotes the source, which may hold a password.
		return nil, f.errorAt(syntax.GetToken().Position.Line, hint.Add(errors.New(syntax.GetMessage()),
			"Indent with spaces, give each key once, and quote a value that holds \": \" or starts with a symbol."))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	var body ast.Node
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return nil, f.errorAt(lineOf(doc.Body), hint.Add(errors.New("a second document starts here"), "Remove the --- line above it."))
		}
		body = doc.Body
	}
	return body, nil
}

// checkNesting refuses what would take the parser long: it needs time and
// memory that grow with the square of the depth.
func (f *File) checkNesting(tokens token.Tokens) error {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > maxNesting {
			return f.errorAt(t.Position.Line, fmt.Errorf("nested deeper than the limit of %d levels", maxNesting))
		}
	}
	return nil
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }
