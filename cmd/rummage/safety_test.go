//go:build linux

package main

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/rummage-test/rummage/internal/driver/chromium"
)

// leakyApp has a login, and then shows its secrets in every way that it can.
func leakyApp(t *testing.T, password, session, logFile string) *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") == password {
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: session, HttpOnly: true})
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if cookie, err := r.Cookie("sid"); err != nil || cookie.Value != session {
			fmt.Fprint(w, `<h1>Log in</h1><form method="post" action="/login"><label>User <input name="user"></label>
				<label>Password <input name="password" type="password"></label><button>Log in</button></form>`)
			return
		}
		both := password + " " + r.Header.Get("Cookie")
		switch r.URL.Path {
		case "/logout":
			t.Error("the run logged out")
		case "/api":
			log := must(os.OpenFile(logFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
			must(must(log.WriteString("TypeError: query failed for "+both+"\n    at db.js:1:1\n")), log.Close())
			http.Error(w, string(must(json.Marshal(both))), http.StatusInternalServerError)
		default:
			fmt.Fprintf(w, `<title>%[1]s</title><h1>Hello %[1]s</h1><a href="/logout">Log out</a>
				<a href="/?x=%[2]s&y=%[3]s">%[4]s</a> <input aria-label="Note" value="%[1]s">
				<button onclick="throw new Error(document.title)">Throw</button>
				<button onclick="fetch('/api?z=%[2]s', {method: 'POST', body: btoa(document.title)})">Call</button>`,
				html.EscapeString(both), url.QueryEscape(both), base64.URLEncoding.EncodeToString([]byte(both)), hex.EncodeToString([]byte(session)))
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

// spellings returns what any encoding of a text that holds core would contain.
func spellings(core string) []string {
	forms := []string{core, hex.EncodeToString([]byte(core))}
	for shift := range 3 {
		whole := []byte(core[shift:][:(len(core)-shift)/3*3])
		forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	return forms
}

// decodedStore returns all records and blobs of a store, unpacked.
func decodedStore(path string) (all []byte) {
	db := must(sql.Open("sqlite", path))
	defer func() { must(0, db.Close()) }()
	decoder := must(zstd.NewReader(nil))
	defer decoder.Close()
	rows := must(db.Query("SELECT data FROM rummage_packs"))
	for rows.Next() {
		var pack []byte
		must(0, rows.Scan(&pack))
		all = must(decoder.DecodeAll(pack, all))
	}
	must(0, rows.Err())
	return all
}

func TestSecretsAppearNowhere(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cores := []string{rand.Text(), rand.Text(), rand.Text(), rand.Text()}
	password, session, cookie, token := `p&"<`+cores[0]+` /+`, cores[1], cores[2], cores[3]
	app := leakyApp(t, password, session, filepath.Join(u.dir, "app.log"))
	u.write("rummage.yaml", "logs: app.log")
	flags := []string{"--user", "ann", "--cookie", "extra=" + cookie, "--stop-at-complete"}

	u.env = []string{"RUMMAGE_PASSWORD=wrong" + cores[0]}
	output := u.explore(app.URL, "out/refused", flags...).expect(2, "cannot log in as ann")
	u.env = []string{"RUMMAGE_PASSWORD=" + password}
	output += u.explore(app.URL+"/?token="+token, "out/run", flags...).expect(1, "Throw", "Call", "query failed for [redacted]")
	printed := regexp.MustCompile(`\$ rummage (replay .*)`).FindStringSubmatch(output)[1]
	output += u.start(strings.Fields(strings.NewReplacer("...", cookie, "'", "", "[redacted]", token).Replace(printed))...).expect(1)
	output += u.start("spy", app.URL, "--offline", "--user", "ann", "--out", "out/spy.png").expect(0, "Throw")

	places := map[string][]byte{"the output": []byte(output), "the store": decodedStore(filepath.Join(u.dir, "out", "run", "run.db"))}
	if !bytes.Contains(places["the store"], []byte("Hello [redacted]")) {
		t.Error("the decoded store does not hold the page")
	}
	must(0, filepath.WalkDir(filepath.Join(u.dir, "out"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			places[path], err = os.ReadFile(path)
		}
		return err
	}))
	for place, data := range places {
		data = bytes.ToLower(data)
		for i, core := range cores {
			// Either half is enough of a leak, as where a label was cut short.
			for _, form := range append(spellings(core[:13]), spellings(core[13:])...) {
				if at := bytes.Index(data, []byte(strings.ToLower(form))); at >= 0 {
					t.Errorf("%s holds secret %d: %q", place, i, data[max(0, at-80):at+len(form)])
				}
			}
		}
	}
}

// mapHosts gives a user a browser to which every host name means loopback, and
// returns the flag that selects it.
func (u *user) mapHosts() string {
	u.write("browser", fmt.Sprintf("#!/bin/sh\nexec %q \"$@\" '--host-resolver-rules=MAP * 127.0.0.1'\n", must(chromium.Find("", false))))
	return "--browser=" + filepath.Join(u.dir, "browser")
}

func TestATargetBeyondLoopbackNeedsConsent(t *testing.T) {
	t.Parallel()
	var contacts atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { contacts.Add(1) }))
	defer proxy.Close()
	// Even past the guard, there is no browser and no way out but the proxy.
	u := newUser(t)
	u.env = []string{"HTTP_PROXY=" + proxy.URL, "NO_PROXY=", "no_proxy="}
	u.explore("http://shop.test", "out", "--browser", "/no/such").expect(2, "shop.test is not on this machine", "destroy data", "--disposable")
	u.explore("http://shop.test", "out", "--browser", "/no/such", "--read-only").expect(2, "--disposable")
	u.explore("http://shop.test", "out", "--browser", "/no/such", "--disposable").expect(2, "/no/such")
	if contacts.Load() > 0 {
		t.Error("the target was contacted")
	}
}

func TestWritesStayWithTheApp(t *testing.T) {
	t.Parallel()
	api := newSite(t, map[string]string{"/orders": ""})
	host := strings.Replace(api.Listener.Addr().String(), "127.0.0.1", "api.shop.test", 1)
	app := newSite(t, map[string]string{"/": `<button onclick="fetch('http://` + host + `/orders', {method: 'POST', mode: 'no-cors'})">Order</button>`})
	u := newUser(t)
	browser := u.mapHosts()
	u.explore(app.URL, "blocked", browser, "--actions", "4").expect(2, "Blocked requests", "--allow "+host)
	u.explore(app.URL, "read-only", browser, "--actions", "4", "--allow", host, "--read-only").expect(0, "Write requests are blocked", "POST /orders")
	if s := u.summary("blocked"); len(api.requests()) > 0 || len(s.Findings) > 0 || s.Blocked[0].Host != host {
		t.Errorf("the API got %v, and the summary is %+v", api.requests(), s)
	}
	u.explore(app.URL, "allowed", browser, "--actions", "4", "--allow", host).expect(0)
	if len(api.requests()) == 0 {
		t.Error("an allowed host got no write")
	}
}

func TestAMistypedFilterStopsTheRunBeforeItActs(t *testing.T) {
	t.Parallel()
	app, u := newSite(t, sound), newUser(t)
	u.write("rummage.yaml", "filters:\n  - selector: a:contains(About)")
	u.explore(app.URL, "out").expect(2, "rummage.yaml:2: filters[0]", "not a CSS selector")
	if got := app.requests(); len(got) != 1 {
		t.Errorf("the app got %v", got)
	}
}
