package demo

import (
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	cookieName = "shop_visitor"
	// An explorer becomes a new visitor at every restart. A generation of this many
	// outlasts any one trace by far, and holds a few megabytes.
	generationSize = 10_000
	// Lists of reviews and orders keep this many, so that pages stay short.
	maxListed = 5
	// Typed text is cut to this many characters.
	maxText = 300
)

// A visitor holds all that one browser has changed.
type visitor struct {
	mu       sync.Mutex
	basket   basket
	address  form
	delivery string
	orders   []order
	reviews  map[int][]form
	// rejected is a form that the next page shows again with its complaints.
	rejected form
}

// visitors forgets those who stayed away for a whole generation.
type visitors struct {
	mu         sync.Mutex
	young, old map[string]*visitor
}

// find returns the request's visitor, who is new if the cookie is missing or unknown.
func (all *visitors) find(w http.ResponseWriter, r *http.Request) *visitor {
	all.mu.Lock()
	defer all.mu.Unlock()
	var id string
	if cookie, err := r.Cookie(cookieName); err == nil {
		id = cookie.Value
	}
	if v := all.young[id]; v != nil {
		return v
	}
	v := all.old[id]
	if v == nil {
		v = &visitor{reviews: map[int][]form{}}
		if r.Method != http.MethodPost {
			return v // One who only reads has nothing to remember.
		}
		id = rand.Text()
		http.SetCookie(w, &http.Cookie{Name: cookieName, Value: id, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	if all.young == nil || len(all.young) >= generationSize {
		all.young, all.old = map[string]*visitor{}, all.young
	}
	all.young[id] = v
	return v
}

// A form is what a visitor sent, and what is wrong with it, by field.
type form struct {
	Values     map[string]string
	Complaints map[string]string
}

// readForm reads fields that all need a value.
func readForm(r *http.Request, fields ...string) form {
	f := form{map[string]string{}, map[string]string{}}
	for _, name := range fields {
		f.Values[name] = typed(r, name)
		f.require(name, f.Values[name] != "", "Please fill this in.")
	}
	return f
}

func (f form) require(field string, ok bool, complaint string) {
	if !ok && f.Complaints[field] == "" {
		f.Complaints[field] = complaint
	}
}

// A field is what the template of that name shows.
type field struct{ Name, Label, Type, Autocomplete, Value, Complaint string }

// Field describes one of the form's fields to a template.
func (f form) Field(name, label, kind, autocomplete string) field {
	return field{name, label, kind, autocomplete, f.Values[name], f.Complaints[name]}
}

func typed(r *http.Request, field string) string {
	text := strings.TrimSpace(r.FormValue(field))
	if utf8.RuneCountInString(text) > maxText {
		return string([]rune(text)[:maxText])
	}
	return text
}

// newestFirst puts an item in front of a list, and drops what is then past maxListed.
func newestFirst[T any](item T, list []T) []T {
	return append([]T{item}, list[:min(len(list), maxListed-1)]...)
}
