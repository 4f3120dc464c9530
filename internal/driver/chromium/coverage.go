package chromium

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/coverage/v8"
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
}

// Measure makes the driver record which of the app's code runs. It must come before the first action.
func (d *Driver) Measure() { d.site.measured = map[*v8.Script]bool{} }

// Measuring reports whether Measure has been called.
func (d *Driver) Measuring() bool { return d.site.measured != nil }

func (t *target) startCoverage() {
	if t.browsing.measured != nil {
		t.Send("Profiler.enable", nil)
		t.Send("Profiler.startPreciseCoverage", args{"callCount": true, "detailed": true})
	}
}

// Coverage returns the lines of the app's script files that have run since the
// last call, and all lines of a script when it is first seen. Scripts that are
// minified and have no source map come apart, with statements in place of lines.
func (d *Driver) Coverage(ctx context.Context) (files, minified []lines.File) {
	if !d.usable {
		return nil, nil
	}
	b := d.browsing
	var taken struct {
		Scripts []struct {
			URL       string        `json:"url"`
			Functions []v8.Function `json:"functions"`
		} `json:"result"`
	}
	// A page that has gone or frozen is the next action's to report.
	if w := b.window(); w == nil || b.await(ctx, w.Send("Profiler.takePreciseCoverage", nil), &taken) != nil {
		return nil, nil
	}
	for _, script := range taken.Scripts {
		switch layout := b.layout(ctx, script.URL); {
		case layout == nil:
		case layout.Minified:
			minified = append(minified, layout.Ran(script.Functions)...)
		case b.measured[layout]:
			files = append(files, layout.Ran(script.Functions)...)
		default:
			b.measured[layout] = true
			files = append(append(files, layout.All()...), layout.Ran(script.Functions)...)
		}
	}
	return files, minified
}

// layout returns nil for all but the app's own script files.
func (b *browsing) layout(ctx context.Context, address string) *v8.Script {
	var known bool
	if b.locked(func() { known = b.scriptURLs[address] }); !known {
		return nil
	}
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
		name = fmt.Sprintf("%s@%.4x", name, sha256.Sum256([]byte(strings.Join(s.lines, "\n"))))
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
