package chromium

import (
	"context"
	"regexp"
	"strings"

	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/coverage/v8"
)

// An app has some dozens of inline scripts. One that has more makes them up as it goes.
const maxInlineScripts = 200

// A server writes data into its inline scripts, which does not make them new code.
var scriptData = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\w*\d\w*|\b(?:true|false|null)\b`)

// addInline takes the lines of a script that is no file, if it stands in one of the app's documents.
func (d *Driver) addInline(ctx context.Context, h *harvest, script *scriptCount) {
	b := d.browsing
	if !strings.HasPrefix(script.URL, "http") || b.foreign(script.URL) {
		return
	}
	key, functions := script.ID+" "+script.URL, script.decode()
	layout, known := b.inline[key]
	if !known {
		length, hasChoices := v8.Whole(functions)
		if !hasChoices {
			return
		}
		if h.inline == nil {
			h.inline = d.inlineTexts(ctx)
		}
		layout = b.browser.layouts.layOutInline(h.inline, length)
		b.inline[key] = layout
	}
	if layout != nil {
		h.add(layout, functions, !known)
	}
}

// inlineTexts asks the documents, since V8 gives a script's text only to a debugger, which would slow the page.
func (d *Driver) inlineTexts(ctx context.Context) []string {
	texts := []string{}
	for _, v := range d.views {
		var own []string
		if v.call(ctx, &own, "inlineScripts") == nil {
			texts = append(texts, own...)
		}
	}
	return texts
}

// layOutInline lays out the text that has this length, if there is one.
func (c *layoutCache) layOutInline(texts []string, length int) *v8.Script {
	for _, text := range texts {
		if v8.Units(text) != length {
			continue
		}
		if name := lines.Generated("inline", scriptData.ReplaceAllString(text, "0")); c.admit(name) {
			return v8.NewScript(name, strings.Split(text, "\n"), nil, nil)
		}
	}
	return nil
}

func (c *layoutCache) admit(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inline == nil {
		c.inline = map[string]bool{}
	}
	if len(c.inline) < maxInlineScripts {
		c.inline[name] = true
	}
	return c.inline[name]
}
