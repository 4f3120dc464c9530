package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/chart"
	"github.com/rummage-test/rummage/internal/chart/bind"
	"github.com/rummage-test/rummage/internal/chart/read"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/experiment"
)

// repository is absolute, since tests change their folder.
var repository = need(filepath.Abs("../.."))

func need[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// A page of the manual is its prose, and its samples by language.
type page struct {
	name, prose string
	samples     map[string][]string
}

func readPage(name string) page {
	text := string(need(os.ReadFile(filepath.Join(repository, name))))
	p := page{name: name, prose: fenced.ReplaceAllString(text, ""), samples: map[string][]string{}}
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		p.samples[block[1]] = append(p.samples[block[1]], block[2])
	}
	return p
}

func manual() (pages []page) {
	for _, name := range slices.Concat(need(fs.Glob(os.DirFS(repository), "*.md")), need(fs.Glob(os.DirFS(repository), "docs/*.md"))) {
		pages = append(pages, readPage(name))
	}
	return pages
}

// yamlKind tells from its keys and its page which file a sample is.
func yamlKind(p page, sample string) string {
	has := func(key string) bool { return strings.Contains("\n"+sample, "\n"+key+":") }
	switch {
	case has("jobs"):
		return "workflow"
	case has("transitions"):
		return "chart"
	case has("triggers") || p.name == "docs/bindings.md":
		return "bindings"
	case has("compare"):
		return "experiment"
	}
	return "config"
}

// loadSample reads a sample as the command that takes it would.
func loadSample(kind, path string) error {
	anyVariable := func(string) (string, bool) { return "JBSWY3DPEHPK3PXP", true } // It will do for a one-time code's secret too.
	var file experiment.File
	switch kind {
	case "chart":
		c, err := read.File(path)
		if err == nil {
			_, err = c.Compile(chart.Part{})
		}
		return err
	case "bindings":
		_, err := bind.For("", path)
		return err
	case "experiment":
		_, err := config.Load(path, anyVariable, &file)
		if err == nil {
			_, err = experiment.NewPlan(file, experiment.Budget{})
		}
		return err
	}
	var options rummage.Options
	if _, err := config.Load(path, anyVariable, &options); err != nil {
		return err
	}
	return options.Validate()
}

func TestTheManualsYAMLSamplesLoad(t *testing.T) {
	path, loaded := filepath.Join(t.TempDir(), "sample.yaml"), map[string]bool{}
	need(0, os.Symlink(filepath.Join(repository, "node_modules"), filepath.Join(filepath.Dir(path), "node_modules"))) // for axe-core
	for _, p := range manual() {
		for _, sample := range p.samples["yaml"] {
			if kind := yamlKind(p, sample); kind != "workflow" {
				need(0, os.WriteFile(path, []byte(sample), 0o600))
				loaded[kind] = true
				if err := loadSample(kind, path); err != nil {
					t.Errorf("%s has this %s:\n%s\n%v", p.name, kind, sample, err)
				}
			}
		}
	}
	if len(loaded) != 4 {
		t.Errorf("the samples were only of %v", loaded)
	}
}

func TestTheManualsGoSamplesComeFromTestedCode(t *testing.T) {
	oneLine := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var tested string
	for _, file := range append(need(filepath.Glob(repository+"/examples/extension/*.go")), repository+"/example_test.go") {
		tested += oneLine(string(need(os.ReadFile(file))))
	}
	for _, p := range manual() {
		for _, sample := range p.samples["go"] {
			if !strings.Contains(tested, oneLine(sample)) {
				t.Errorf("%s has code that is in neither example_test.go nor examples/extension:\n%s", p.name, sample)
			}
		}
	}
}

var (
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchors returns the names by which GitHub links to a page's headings.
func (p page) anchors() (names []string) {
	for _, h := range heading.FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	index := readPage("README.md")
	for _, p := range manual() {
		if strings.HasPrefix(p.name, "docs/") && !strings.Contains(index.prose, "("+p.name+")") {
			t.Errorf("the README does not list %s", p.name)
		}
		for _, link := range localLink.FindAllStringSubmatch(p.prose, -1) {
			file := p.name
			if link[1] != "" {
				file = filepath.Join(filepath.Dir(p.name), link[1])
			}
			if _, err := os.Stat(filepath.Join(repository, file)); err != nil || link[2] != "" && !slices.Contains(readPage(file).anchors(), link[2]) {
				t.Errorf("%s has the broken link %s", p.name, link[0][1:])
			}
		}
	}
}
