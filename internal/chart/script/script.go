// Package script runs the JavaScript in charts and bindings, under a time limit.
// Scripts have no files, network or timers.
package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/dop251/goja/token"
)

const (
	// DefaultLimit is far more than any check needs, because a script also waits
	// for a processor that a thousand players share.
	DefaultLimit = 2 * time.Second
	// Endless recursion stops here, long before it exhausts memory.
	maxCalls = 500
	// The parser recurses once per bracket, so the length bounds its depth.
	maxSource = 64 << 10
)

// A Script is compiled JavaScript. Any number of engines may run it at once.
type Script struct {
	Source string
	// Line is where it stands in its file.
	Line    int
	program *goja.Program
	// left and right are the sides of a script that is one comparison.
	left, right *Script
	operator    token.Token
}

// Compile compiles an expression, or statements whose last gives the value. What
// they declare with let or const lasts for one run, so that they can run again.
func Compile(source string, line int) (*Script, error) { return compile(source, line, true) }

func compile(source string, line int, scoped bool) (*Script, error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("line %d: a script is longer than %d KB", line, maxSource>>10)
	}
	text := strings.TrimSpace(source)
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		text = "(" + text + ")"
	}
	s := &Script{Source: strings.TrimSpace(source), Line: line}
	tree, err := goja.Parse("", text, parser.WithDisableSourceMaps)
	if err == nil && scoped && slices.ContainsFunc(tree.Body, declares) {
		tree, err = goja.Parse("", "{"+text+"\n}", parser.WithDisableSourceMaps)
	}
	if err == nil {
		s.program, err = goja.CompileAST(tree, false)
	}
	if err != nil {
		return nil, s.fail(err)
	}
	s.split(tree, text)
	return s, nil
}

func declares(s ast.Statement) bool {
	_, lexical := s.(*ast.LexicalDeclaration)
	return lexical
}

// split notes the sides of a comparison, so that a failure can show both values.
func (s *Script) split(tree *ast.Program, text string) {
	if len(tree.Body) != 1 {
		return
	}
	statement, _ := tree.Body[0].(*ast.ExpressionStatement)
	if statement == nil {
		return
	}
	binary, _ := statement.Expression.(*ast.BinaryExpression)
	if binary == nil || !binary.Comparison {
		return
	}
	from, to := int(binary.Left.Idx1())-1, int(binary.Right.Idx0())-1
	if from < 0 || from > to || to > len(text) {
		return
	}
	operator := binary.Operator.String()
	at := from + strings.Index(text[from:to], operator)
	if at < from {
		return
	}
	side := func(text string) *Script {
		tree, err := goja.Parse("", "("+strings.TrimRight(text, "; ")+")", parser.WithDisableSourceMaps)
		if err != nil {
			return nil
		}
		program, _ := goja.CompileAST(tree, false) // the whole has compiled
		return &Script{Source: text, Line: s.Line, program: program}
	}
	if left, right := side(text[:at]), side(text[at+len(operator):]); left != nil && right != nil {
		s.left, s.right, s.operator = left, right, binary.Operator
	}
}

func (s *Script) fail(err error) error {
	return fmt.Errorf("line %d: `%.100s`: %w", s.Line, s.Source, err)
}

// ErrValue marks a script that threw while reading a value, as it does on a
// reply that lacks a field. Any other error is the script's own mistake.
var ErrValue = errors.New("threw")

// An Engine holds one set of variables. One goroutine uses it at a time.
type Engine struct {
	*goja.Runtime
	limit  time.Duration
	alarm  *time.Timer
	random *rand.PCG
}

// NewEngine returns an engine whose scripts may each run for limit.
func NewEngine(limit time.Duration) *Engine {
	e := &Engine{Runtime: goja.New(), limit: limit, random: rand.NewPCG(0, 0)}
	e.SetMaxCallStackSize(maxCalls)
	e.SetRandSource(rand.New(e.random).Float64)
	e.SetParserOptions(parser.WithDisableSourceMaps)
	e.alarm = time.AfterFunc(time.Hour, func() { e.Interrupt(nil) })
	e.alarm.Stop()
	return e
}

// Seed fixes what Math.random returns from now on.
func (e *Engine) Seed(seed uint64) { e.random.Seed(seed, seed) }

// Define sets a variable.
func (e *Engine) Define(name string, value any) {
	_ = e.Set(name, value) // fails only for a name that a script made constant
}

// Run runs a script and returns its value.
func (e *Engine) Run(s *Script) (value goja.Value, err error) {
	err = e.limited(s, func() (err error) {
		value, err = e.RunProgram(s.program)
		return err
	})
	return value, err
}

func (e *Engine) limited(s *Script, run func() error) error {
	e.ClearInterrupt()
	e.alarm.Reset(e.limit)
	defer e.alarm.Stop()
	err := run()
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*goja.InterruptedError](err); ok {
		return s.fail(fmt.Errorf("ran for more than %v", e.limit))
	}
	if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return s.fail(fmt.Errorf("calls are nested more than %d deep", maxCalls))
	}
	thrown, _, _ := strings.Cut(err.Error(), " at <eval>")
	if strings.HasPrefix(thrown, "ReferenceError") {
		return s.fail(errors.New(thrown))
	}
	return s.fail(fmt.Errorf("%w %s", ErrValue, thrown))
}

// Holds runs a script as a condition.
func (e *Engine) Holds(s *Script) (bool, error) {
	value, err := e.Run(s)
	return err == nil && value.ToBoolean(), err
}

var stringify = goja.MustCompile("", "JSON.stringify", false)

// JSON runs a script and returns its value as JSON, or "undefined".
func (e *Engine) JSON(s *Script) (string, error) {
	value, err := e.Run(s)
	if err != nil {
		return "", err
	}
	return e.encode(s, value)
}

func (e *Engine) encode(s *Script, value goja.Value) (text string, err error) {
	err = e.limited(s, func() error {
		function, err := e.RunProgram(stringify)
		call, ok := goja.AssertFunction(function)
		if !ok {
			return errors.Join(errors.New("JSON.stringify was replaced"), err)
		}
		if value, err = call(goja.Undefined(), value); err == nil {
			text = value.String()
		}
		return err
	})
	return text, err
}

// Explain says what a condition that failed wanted and what it found. Both are
// empty unless it is one comparison, whose left side is taken as the actual value.
func (e *Engine) Explain(s *Script) (expected, actual string) {
	if s.left == nil {
		return "", ""
	}
	actual, leftErr := e.JSON(s.left)
	expected, rightErr := e.JSON(s.right)
	if leftErr != nil || rightErr != nil {
		return "", ""
	}
	if s.operator != token.EQUAL && s.operator != token.STRICT_EQUAL {
		expected = s.operator.String() + " " + expected
	}
	return expected, actual
}

// Parse returns the value of JSON text, or undefined if it is not JSON.
func (e *Engine) Parse(text string) goja.Value {
	// Valid also refuses the nesting that would make the engine's parser recurse without bound.
	parse, ok := goja.AssertFunction(e.Get("JSON").ToObject(e.Runtime).Get("parse"))
	if !ok || !json.Valid([]byte(text)) {
		return goja.Undefined()
	}
	value, err := parse(goja.Undefined(), e.ToValue(text))
	if err != nil {
		return goja.Undefined()
	}
	return value
}
