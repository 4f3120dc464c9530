package oracle

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

var startsVerb = regexp.MustCompile(`^(?:add|apply|bulk|by|change|check|create|delete|edit|export|get|import|list|mark|new|print|remove|reset|save|send|set|sign|update)[-_A-Z]`)

// place reduces a location to the part that chooses code and not data: its route,
// with no host. A model learns which segments name records, but a signature must
// not depend on what a run has learned, so these are guessed.
func (t *typedTexts) place(location string) string {
	u, err := url.Parse(location)
	if err != nil || u.Opaque != "" || !identity.IsAddress(location) {
		return identity.Mask(location)
	}
	route, query, _ := strings.Cut(u.Fragment, "?")
	plain := url.URL{Path: t.withoutRecords(cmp.Or(u.Path, "/")), RawQuery: u.RawQuery}
	return identity.Route(plain.String() + "#" + t.withoutRecords(route) + "?" + query)
}

// withoutRecords puts a number, which a route masks, for each segment of a path
// that names a record, and takes the hashes out of the names of built files.
func (t *typedTexts) withoutRecords(route string) string {
	segments := strings.Split(route, "/")
	plain := slices.Clone(segments)
	for i, segment := range segments {
		slug := i > 0 && collection(segments[i-1]) && strings.ContainsAny(segment, "- ") && !startsVerb.MatchString(segment)
		if isScript(segment) || path.Ext(segment) == ".css" {
			plain[i] = unhashed(segment)
		} else if slug || t.is(segment) || input.Invented(segment) != nil {
			plain[i] = "0" + path.Ext(segment)
		}
	}
	return strings.Join(plain, "/")
}

// collection reports whether the path segment after this one usually names a record.
func collection(segment string) bool {
	if slices.Contains([]string{"settings", "tools", "utils", "js", "css", "assets", "images", "status"}, segment) {
		return false
	}
	return strings.HasSuffix(segment, "s") ||
		slices.Contains([]string{"product", "item", "post", "article", "user", "blog", "wiki", "category", "tag", "p"}, segment)
}

func isScript(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte"}, path.Ext(file))
}

var (
	buildHash = regexp.MustCompile(`(?:^|[.~_-])(?:[0-9a-f]{6,}|v?\d+)(\.|$)`)
	// Vite and Rollup write eight characters of base64, esbuild of base32.
	shortHash = regexp.MustCompile(`[.-][\w-]{8}\.`)
)

// unhashed takes the content hash or version out of a built file's name.
func unhashed(name string) string {
	name = shortHash.ReplaceAllStringFunc(name, func(hash string) string {
		if strings.ContainsFunc(hash, func(r rune) bool { return unicode.IsUpper(r) || unicode.IsDigit(r) }) {
			return "."
		}
		return hash
	})
	for buildHash.MatchString(name) {
		name = buildHash.ReplaceAllString(name, "$1")
	}
	return name
}

// assetName is a file with its folder. One relative reference gives another whole path on each page.
func assetName(place string) string {
	file, _, _ := strings.Cut(place, "?")
	return path.Join(path.Base(path.Dir(file)), path.Base(file)) + place[len(file):]
}

// endpoint names the code that a request runs.
func (t *typedTexts) endpoint(x *ui.Exchange) string {
	return x.Method + " " + t.place(x.URL) + operation(x.Request)
}

var (
	operationName = regexp.MustCompile(`"operationName"\s*:\s*"(\w+)"|"query"\s*:\s*"[^{"]*\{(?:\s|\\n)*(\w+)|"jsonrpc".*"method"\s*:\s*"([\w./]+)"`)
	formBody      = regexp.MustCompile(`^[\w.%-]+=`)
)

// operation returns the name by which a request's body chooses the code to run.
func operation(body string) string {
	if m := operationName.FindStringSubmatch(body); m != nil {
		return " " + strings.Join(m[1:], "")
	}
	if formBody.MatchString(body) {
		if query := routing("/?" + body); query != "" {
			return " " + query
		}
	}
	return ""
}

// routing returns those of an address's parameters that choose the page.
func routing(address string) string {
	_, query, _ := strings.Cut(identity.Route(address), "?")
	return query
}

// An address of this length leaves a message most of its first line.
const maxAddress = 60

// brief shortens an address for a message. Of a long query it keeps what chooses the page.
func brief(address string) string {
	file, _, hasQuery := strings.Cut(address, "?")
	if len(address) <= maxAddress || !hasQuery {
		return phrase.Cut(address, 2*maxAddress)
	}
	return phrase.Cut(file, maxAddress) + "?" + strings.TrimPrefix(routing(address)+"&…", "&")
}

// request names a request in a message.
func request(x *ui.Exchange) string { return x.Method + " " + brief(x.URL) }
