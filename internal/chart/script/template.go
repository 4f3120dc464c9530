package script

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"
)

// A Template is text with ${expressions} in it. $${ stands for ${ itself.
type Template struct {
	// texts has one more member than scripts, and surrounds them.
	texts   []string
	scripts []*Script
}

// NewTemplate compiles a template.
func NewTemplate(text string, line int) (*Template, error) {
	t := &Template{texts: []string{""}}
	for {
		before, rest, found := strings.Cut(text, "${")
		last := &t.texts[len(t.texts)-1]
		if *last += before; !found {
			return t, nil
		}
		if strings.HasSuffix(before, "$") {
			*last, text = *last+"{", rest
			continue
		}
		s, after, err := expression(rest, line)
		if err != nil {
			return nil, err
		}
		t.texts, t.scripts, text = append(t.texts, ""), append(t.scripts, s), after
	}
}

// An expression holds a few braces of its own at most.
const maxBraces = 20

// expression compiles up to the first closing brace that ends a whole expression.
func expression(text string, line int) (s *Script, rest string, err error) {
	var first error
	for end, tries := 0, 0; tries < maxBraces; end, tries = end+1, tries+1 {
		next := strings.IndexByte(text[end:], '}')
		if next < 0 {
			break
		}
		end += next
		if s, err = Compile(text[:end], line); err == nil {
			return s, text[end+1:], nil
		} else if first == nil {
			first = err
		}
	}
	if first == nil {
		first = fmt.Errorf("line %d: ${ is never closed", line)
	}
	return nil, "", first
}

// Fixed returns the template's text and whether that is all there is to it.
func (t *Template) Fixed() (string, bool) { return t.texts[0], len(t.scripts) == 0 }

// Fill returns a template's text. Each value passes through escape, if that is
// not nil, which also gets the text so far.
func (e *Engine) Fill(t *Template, escape func(before, value string) string) (string, error) {
	text := t.texts[0]
	for i, s := range t.scripts {
		value, err := e.Run(s)
		if err != nil {
			return "", err
		}
		var filled string
		if _, object := value.(*goja.Object); !object {
			filled = value.String()
		} else if filled, err = e.encode(s, value); err != nil {
			return "", err
		}
		if escape != nil {
			filled = escape(text, filled)
		}
		text += filled + t.texts[i+1]
	}
	return text, nil
}

// Sole returns the template's expression if it has nothing else, or nil.
func (t *Template) Sole() *Script {
	if len(t.scripts) == 1 && t.texts[0] == "" && t.texts[1] == "" {
		return t.scripts[0]
	}
	return nil
}
