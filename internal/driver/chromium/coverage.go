package chromium

import (
	"context"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/coverage/v8"
	"github.com/rummage-test/rummage/internal/driver/chromium/devtools"
)

// A script's address may differ on every page, to defeat caches. Past this many
// queries for one path, they are taken to give the same text.
const maxScriptVariants = 8

var (
	// Libraries also come through a server's own scripts, such as jquery.php.
	libraryName = regexp.MustCompile(`(?i)/jquery[\w.-]*$`)
	scriptFile  = regexp.MustCompile(`(?i)\.([cm]?[jt]sx?|vue|svelte)$`)
)

// A layoutCache holds the scripts that have been measured, by address. Nil stands for one that is left out.
type layoutCache struct {
	mu       sync.Mutex
	byURL    map[string]*v8.Script
	variants map[string][]*v8.Script
	// inline has the names of the scripts inside documents.
	inline map[string]bool
}

// Measure makes the driver record which of the app's code runs. It must come before the first action.
func (d *Driver) Measure() { d.site.measured = map[*v8.Script]bool{} }

// Measuring reports whether Measure has been called.
func (d *Driver) Measuring() bool { return d.site.measured != nil }

// compileHint has the page script compiled whole before counting starts. V8 then puts
// no counters into it, here or in later documents, which get it from the cache.
func (s *site) compileHint() string {
	if s.measured == nil {
		return ""
	}
	return "//# allFunctionsCalledOnLoad\n"
}

func (t *target) startCoverage() {
	if t.browsing.measured != nil {
		t.Send("Profiler.enable", nil)
		t.Send("Profiler.startPreciseCoverage", args{"callCount": true, "detailed": true})
	}
}

// askForCoverage lets the page gather its counts while its observation is put together.
func (t *target) askForCoverage() {
	if b := t.browsing; b.measured != nil {
		b.counting = append(b.counting, t.Send("Profiler.takePreciseCoverage", nil))
	}
}

// A scriptCount is what V8 says of a script. Most are libraries, whose functions need no decoding.
type scriptCount struct {
	ID        string       `json:"scriptId"`
	URL       string       `json:"url"`
	Functions jsonv2.Value `json:"functions"`
}

func (c *scriptCount) decode() (functions []v8.Function) {
	_ = devtools.Decode(c.Functions, &functions) // What cannot be read has not run.
	return functions
}

// A harvest is the lines of one call of Coverage.
type harvest struct {
	files, minified []lines.File
	// inline has the texts of the scripts inside the documents on show, once they are needed.
	inline []string
}

// add takes the lines that have run, and with first all the others too.
func (h *harvest) add(layout *v8.Script, functions []v8.Function, first bool) {
	switch {
	case layout.Minified:
		h.minified = append(h.minified, layout.Ran(functions)...)
	case first:
		h.files = append(h.files, layout.All()...)
		fallthrough
	default:
		h.files = append(h.files, layout.Ran(functions)...)
	}
}

// Coverage returns the lines of the app's scripts that have run since the last
// call, and all lines of a script when it is first seen. Scripts that are
// minified and have no source map come apart, with statements in place of lines.
func (d *Driver) Coverage(ctx context.Context) (files, minified []lines.File) {
	if !d.usable {
		return nil, nil
	}
	b, h := d.browsing, new(harvest)
	for _, call := range b.counting {
		var taken struct {
			Scripts []scriptCount `json:"result"`
		}
		// A page that has gone or frozen is the next action's to report.
		if b.await(ctx, call, &taken) != nil {
			continue
		}
		for _, script := range taken.Scripts {
			var isFile bool
			if b.locked(func() { isFile = b.scriptURLs[script.URL] }); !isFile {
				d.addInline(ctx, h, &script)
			} else if layout := b.layout(ctx, script.URL); layout != nil {
				h.add(layout, script.decode(), !b.measured[layout])
				b.measured[layout] = true
			}
		}
	}
	b.counting = nil
	return h.files, h.minified
}

// layout returns nil for a script file that is not the app's own.
func (b *browsing) layout(ctx context.Context, address string) *v8.Script {
	cache, location := &b.browser.layouts, b.location(address)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if layout, ok := cache.byURL[location]; ok {
		return layout
	}
	path, _, _ := strings.Cut(location, "?")
	if variants := cache.variants[path]; len(variants) == maxScriptVariants {
		return variants[maxScriptVariants-1]
	}
	layout := b.layOut(ctx, address, path)
	if cache.byURL == nil {
		cache.byURL, cache.variants = map[string]*v8.Script{}, map[string][]*v8.Script{}
	}
	cache.byURL[location], cache.variants[path] = layout, append(cache.variants[path], layout)
	return layout
}

func (b *browsing) layOut(ctx context.Context, address, path string) *v8.Script {
	base, err := url.Parse(address)
	if err != nil || b.foreign(address) || libraryPath.MatchString(path) || libraryName.MatchString(path) {
		return nil
	}
	s := b.script(ctx, address)
	name := strings.TrimPrefix(path, "/")
	if !scriptFile.MatchString(path) { // One program may serve many scripts.
		name = lines.Generated(name, strings.Join(s.lines, "\n"))
	}
	if mapURL, err := url.Parse(s.mapURL); err == nil && s.mapURL != "" {
		base = mapURL
	}
	return v8.NewScript(name, s.lines, s.rawMap, func(source string) string {
		if u, err := base.Parse(source); err == nil && !strings.HasPrefix(source, "webpack") {
			source = u.Path
		}
		source, _, _ = strings.Cut(b.clean(source), "?")
		if source = bundlerRoot.ReplaceAllString(source, ""); libraryPath.MatchString("/" + source) {
			return ""
		}
		return source
	})
}
