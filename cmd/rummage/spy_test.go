//go:build linux

package main

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

func TestSpyExplainsEachControl(t *testing.T) {
	t.Parallel()
	app := newSite(t, map[string]string{"/": `<p><button>One</button><button>Two</button></p>
		<button id="wipe">Wipe</button> <button disabled>Later</button>
		<form><input name="q" aria-label="Find"><button>Go</button></form>
		<a href="/end" style="position: absolute; left: 100px; top: 1500px; display: block; width: 80px">End</a>`})
	u := newUser(t)
	u.write("rummage.yaml", "filters:\n  - selector: '#wipe'\n  - selector: p > button:nth-of-type(2)")
	output := u.start("spy", app.URL, "--offline").expect(0)
	for _, line := range []string{
		`1 +button +One +click +p > button:nth-of-type\(1\)`, `Two +none: filtered`, `Wipe +none: filtered by the config: #wipe +#wipe`,
		`Later +none: it is disabled`, `Find .*filled in for 6 +input\[name="q"\]`, `Go +submit \(valid, empty, \d+ wrong\)`, `End +click +a\[href="/end"\]`,
	} {
		if !regexp.MustCompile(line).MatchString(output) {
			t.Errorf("no line matches %s:\n%s", line, output)
		}
	}
	picture := must(png.Decode(bytes.NewReader(must(os.ReadFile(filepath.Join(u.dir, "spy.png"))))))
	if r, g, _, _ := picture.At(150, 1499).RGBA(); g < 4*r || g == 0 {
		t.Errorf("the link below the fold has no green outline in a picture of %v", picture.Bounds())
	}
	if len(app.requests()) != 1 {
		t.Errorf("spy caused %v", app.requests())
	}
}

func TestLoginSavesASessionThatExploreUses(t *testing.T) {
	t.Parallel()
	const session = "k3Jd93hfLs02kdHw7s"
	var inside, outside atomic.Int32
	var app *httptest.Server
	// The provider's page stands in for the person, and signs in at once.
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<!doctype html><script>setTimeout(() => location = %q, 50)</script>", app.URL+"/callback")
	}))
	defer provider.Close()
	app = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch cookie, _ := r.Cookie("sid"); {
		case r.URL.Path == "/callback":
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: session})
			http.Redirect(w, r, "/", http.StatusFound)
		case cookie == nil:
			outside.Add(1)
			http.Redirect(w, r, provider.URL, http.StatusFound)
		default:
			inside.Add(1)
			fmt.Fprint(w, `<!doctype html><h1>Orders</h1><a href="/">Refresh</a><script>onload = () => fetch("/loaded")</script>`)
		}
	}))
	defer app.Close()
	u := newUser(t)
	u.explore(app.URL, "none", "--actions", "2").expect(2, strings.TrimPrefix(provider.URL, "http://"))

	keys, enter, err := os.Pipe()
	u.stdin = must(keys, err)
	login := u.start("login", app.URL, "--headed=false")
	u.eventually("the person has signed in", func() bool { return inside.Load() > 1 })
	must(enter.WriteString("\n"))
	must(0, enter.Close())
	if output := login.expect(0, "rummage-session.json"); strings.Contains(output, session) {
		t.Errorf("the session was printed:\n%s", output)
	}
	if mode := must(os.Stat(filepath.Join(u.dir, "rummage-session.json"))).Mode(); mode != 0o600 {
		t.Errorf("the session file has mode %v", mode)
	}
	outside.Store(0)
	u.explore(app.URL, "out", "--session", "rummage-session.json", "--actions", "3").expect(0, "3 actions")
	if outside.Load() > 0 {
		t.Error("the run came without the session")
	}
}
