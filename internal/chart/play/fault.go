package play

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/internal/secret"
)

// A Fault is something that the system did wrong. Its Oracle is its type.
type Fault struct {
	extend.Fault
	// Down is set if the target no longer takes connections.
	Down bool `json:"-"`
}

func (f *Fault) Error() string { return f.Message }

// The paper's severities: what stops all further use is high, and a wrong
// detail is low.
var severities = map[string]string{bind.Connection: "high", bind.API: "medium", bind.Function: "medium", bind.Data: "low"}

// fault describes a fault of the binding under way. The cause tells it from
// others of that binding, and must be the same at each sighting.
func (p *Performer) fault(kind string, class bind.Class, cause, message string) *Fault {
	var outer bind.Class
	if p.event != nil {
		outer = p.event.Class
	}
	kind = cmp.Or(class.Type, outer.Type, kind)
	f := &Fault{Fault: extend.Fault{
		Oracle: kind, Message: p.redact(message), Signature: p.redact("chart\n" + p.doing.Name + "\n" + cause),
		Details: map[string]string{"type": kind, "severity": cmp.Or(class.Severity, outer.Severity, severities[kind])},
	}}
	p.note(f, "sent", show(&p.sent))
	if p.reply != nil {
		p.note(f, "reply", show(&p.reply.Message))
	}
	return f
}

// Enough of a message to recognise it.
const maxDetail = 500

func (p *Performer) note(f *Fault, key, text string) {
	if text = phrase.Cut(p.redact(text), maxDetail); text != "" {
		f.Details[key] = text
	}
}

func show(m *extend.Message) string {
	// The margin leaves a secret at the later cut whole, so that it is recognised.
	body := m.Body[:min(len(m.Body), 8*maxDetail)]
	text := string(body)
	if m.Binary {
		// A secret's bytes would be readable in hexadecimal too, so only a header's worth is shown.
		text = fmt.Sprintf("%d bytes, starting %s", len(m.Body), hex.EncodeToString(body[:min(len(body), 4)]))
	}
	if m.Status != 0 {
		text = fmt.Sprint(m.Status, " ", text)
	}
	return strings.TrimSpace(m.Method + " " + m.Path + " " + text)
}

func (p *Performer) redact(text string) string { return p.Vault.Redact(text) }

var secretName = regexp.MustCompile(`(?i)token|secret|passw|^pass$|pwd|api.?key|session|cookie|^auth|jwt|credential`)

// hideIfSecret keeps a value out of all output if its name says that it is secret.
func (p *Performer) hideIfSecret(name, value string) {
	hidden, known := p.secretNames.Load(name)
	if !known {
		hidden = secretName.MatchString(name)
		p.secretNames.Store(name, hidden)
	}
	if is, _ := hidden.(bool); !is || value == "" {
		return
	}
	p.Vault.HideRecent(value)
	// Without "Bearer " or a cookie's name, a value is just as secret.
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(" ;,=", r) }) {
		if secret.LooksRandom(part) {
			p.Vault.HideRecent(part)
		}
	}
}
