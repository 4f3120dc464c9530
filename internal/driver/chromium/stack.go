package chromium

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/go-sourcemap/sourcemap"

	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
	"github.com/rummage-test/rummage/internal/driver/chromium/page"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

const (
	// The browser itself keeps ten frames of an error.
	maxFrames = 10
	// A fault is told from others by this many of the app's own frames, and this much code at each.
	framesWithCode, codeLength = 3, 120
	// The largest bundles have source maps of some tens of megabytes.
	largestSource = 64 << 20
	// Scripts are kept up to this many bytes in all.
	scriptCacheSize = 2 * largestSource
	sourcePatience  = 5 * time.Second
)

var (
	stackLine   = regexp.MustCompile(`^\s+at (?:async )?(?:(.*?) \()?(?:eval at [^(]*\()?(\S+?):(\d+):(\d+)(?:\).*)?$`)
	libraryPath = regexp.MustCompile(`(?i)node_modules/|bower_components/|/vendors?[/.~-]|/\.vite/deps/|/@vite/|/@react-refresh|webpack/(runtime|bootstrap)|/(jquery|react-dom|angular|vue|lodash|underscore|backbone|bootstrap|zone|polyfills?)([.-][\w.-]*)?\.js`)
	mapComment  = regexp.MustCompile(`(?m)^//[#@] sourceMappingURL=(\S+)\s*\z`)
	bundlerRoot = regexp.MustCompile(`^(?:webpack[\w-]*://[^/]*/|/)?(?:\.\.?/)*`)
)

func isOurs(file string) bool { return file == page.URL }

// splitStack takes apart the text of an error's stack property.
func splitStack(text string) (message string, stack []ui.Frame) {
	message, _, _ = strings.Cut(text, "\n    at ")
	for line := range strings.SplitSeq(text[len(message):], "\n") {
		if m := stackLine.FindStringSubmatch(line); m != nil && !isOurs(m[2]) && len(stack) < maxFrames {
			row, _ := strconv.Atoi(m[3]) // the pattern admits only digits
			column, _ := strconv.Atoi(m[4])
			stack = append(stack, ui.Frame{Function: m[1], File: m[2], Line: row, Column: column})
		}
	}
	return message, stack
}

func callFrames(trace *runtime.StackTrace) []ui.Frame {
	if trace == nil {
		return nil
	}
	var stack []ui.Frame
	for _, f := range trace.CallFrames {
		if !isOurs(f.URL) && len(stack) < maxFrames {
			stack = append(stack, ui.Frame{Function: f.FunctionName, File: f.URL, Line: int(f.LineNumber) + 1, Column: int(f.ColumnNumber) + 1})
		}
	}
	return stack
}

// A script is the text of a script file, and its source map if it has one.
type script struct {
	lines   []string
	sources *sourcemap.Consumer
	rawMap  []byte
	mapURL  string
}

// A scriptCache holds the scripts that stacks have named.
type scriptCache struct {
	mu    sync.Mutex
	byURL map[string]*script
	size  int
}

// resolveStack maps frames to the original sources, and redacts them.
func (b *browsing) resolveStack(ctx context.Context, message string, stack []ui.Frame) []ui.Frame {
	withCode := 0
	for i := range stack {
		f := &stack[i]
		s, code := b.script(ctx, f.File), ""
		if f.Line >= 1 && f.Line <= len(s.lines) {
			code = fromColumn(s.lines[f.Line-1], f.Column)
		} else if ui.Unparsed(message, stack) {
			code = b.unparsedCode(ctx, *f)
		}
		f.Library = b.foreign(f.File)
		f.File = b.location(f.File)
		if s.sources != nil {
			if file, _, line, column, ok := s.sources.Source(f.Line, f.Column-1); ok && file != "" {
				f.File, f.Line, f.Column = bundlerRoot.ReplaceAllString(b.location(file), ""), line, column+1
			}
		}
		f.Function, f.Library = b.clean(f.Function), f.Library || libraryPath.MatchString("/"+f.File)
		if !f.Library && withCode < framesWithCode {
			withCode++
			code = b.clean(code)
			f.Code = strings.ToValidUTF8(code[:min(len(code), codeLength)], "")
		}
	}
	return stack
}

// unparsedCode returns the text around the place at which a script in the window's
// document failed to parse. It is most often data that the server did not escape.
func (b *browsing) unparsedCode(ctx context.Context, at ui.Frame) string {
	var call *devtools.Call
	if w := b.window(); w != nil {
		b.locked(func() {
			// The script of a link's javascript: address is on line 1 too, and is not in the document.
			if r := w.main.document; r != nil && r.url == at.File && at.Line > 1 {
				call = w.Send("Network.getResponseBody", args{"requestId": r.id})
			}
		})
	}
	lines := strings.SplitN(readBody(ctx, call), "\n", at.Line)
	if len(lines) < at.Line || call == nil {
		return ""
	}
	// It is redacted first, so that no secret is cut in two.
	return fromColumn(b.clean(phrase.Cut(lines[at.Line-1], at.Column+longestBody)), at.Column-codeLength/2)
}

// fromColumn returns the start of a line from a column that counts UTF-16 units from 1.
func fromColumn(line string, column int) string {
	for i, r := range line {
		if column--; column <= 0 {
			return phrase.Cut(strings.TrimSuffix(line[i:], "\r"), 4*codeLength)
		}
		if r > 0xFFFF {
			column--
		}
	}
	return ""
}

// script returns one of the app's script files. Anything else comes back empty:
// asking for a document again could change data.
func (b *browsing) script(ctx context.Context, address string) *script {
	var known bool
	b.locked(func() { known = b.scriptURLs[address] })
	if !known {
		return &script{}
	}
	cache := &b.browser.scripts
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if s := cache.byURL[address]; s != nil {
		return s
	}
	text, header := b.download(ctx, address)
	s := &script{lines: strings.Split(text, "\n")}
	reference := cmp.Or(header.Get("SourceMap"), header.Get("X-SourceMap"))
	if m := mapComment.FindStringSubmatch(text[max(0, strings.LastIndex(text, "\n//# sourceMappingURL=")):]); m != nil {
		reference = m[1]
	}
	data, base := b.sourceMap(ctx, address, reference)
	s.rawMap, s.mapURL = data, base
	s.sources, _ = sourcemap.Parse(base, data) // without a usable map, frames name the script itself
	if cache.size += len(text) + len(data); cache.byURL == nil || cache.size > scriptCacheSize {
		cache.byURL, cache.size = map[string]*script{}, len(text)+len(data)
	}
	if ctx.Err() == nil {
		cache.byURL[address] = s
	}
	return s
}

// sourceMap returns the map that a script refers to, and the URL that its paths start from.
func (b *browsing) sourceMap(ctx context.Context, scriptURL, reference string) (data []byte, base string) {
	if _, encoded, ok := strings.Cut(reference, ";base64,"); ok && strings.HasPrefix(reference, "data:") {
		data, _ = base64.StdEncoding.DecodeString(encoded) // a damaged map fails to parse
		return data, scriptURL
	}
	u, err := url.Parse(scriptURL)
	if err == nil {
		u, err = u.Parse(reference)
	}
	if err != nil || reference == "" {
		return nil, ""
	}
	text, _ := b.download(ctx, u.String())
	return []byte(text), u.String()
}

// download gets a file of the app's own with the browser's credentials, or returns nothing.
func (b *browsing) download(ctx context.Context, address string) (string, http.Header) {
	ctx, cancel := context.WithTimeout(ctx, sourcePatience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !b.policy.Owns(request.URL) {
		return "", nil
	}
	if b.policy.IsTarget(request.URL) {
		for name, value := range b.headers {
			request.Header.Set(name, value)
		}
	}
	var jar struct {
		Cookies []Cookie `json:"cookies"`
	}
	if w := b.window(); w != nil && w.Send("Network.getCookies", args{"urls": []string{address}}).Wait(ctx, &jar) == nil {
		for _, c := range jar.Cookies {
			request.Header.Set("Cookie", strings.TrimPrefix(request.Header.Get("Cookie")+"; "+c.Name+"="+c.Value, "; "))
		}
	}
	// A bare transport follows no redirect, so the credentials stay with the app.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: b.options.Insecure}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", nil
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, largestSource+1))
	if err != nil || len(data) > largestSource || response.StatusCode != http.StatusOK {
		return "", nil
	}
	return string(data), response.Header
}
