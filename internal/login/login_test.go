package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/rummage-test/rummage/internal/driver/chromium"
	"github.com/rummage-test/rummage/internal/driver/chromium/chromiumtest"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/ui"
)

var ann = Settings{Account: Account{User: "ann", Password: password}}

// A run is a login with the browser that it uses.
type run struct {
	*testing.T
	login   *Login
	browser *chromium.Browser
}

var (
	sharedVault   = secret.NewVault()
	sharedBrowser = sync.OnceValues(func() (*chromium.Browser, error) {
		return chromium.Launch(context.Background(), chromium.Options{Vault: sharedVault, Offline: true})
	})
)

// start uses the shared browser, unless the login needs options or another password.
func start(t *testing.T, target string, s Settings) run {
	vault := sharedVault
	if len(s.Hosts)+len(s.Steps) > 0 || s.Password == wrongPassword {
		vault = secret.NewVault()
	}
	l, err := New(s, target, vault)
	if err != nil {
		t.Fatal(err)
	}
	if vault != sharedVault {
		return run{t, l, chromiumtest.Launch(t, chromium.Options{Vault: vault, LoginHosts: l.Hosts(), Selectors: l.Selectors()})}
	}
	browser, err := sharedBrowser()
	if err != nil {
		t.Fatal(err)
	}
	return run{t, l, browser}
}

// A tab is a driver with its latest outcome.
type tab struct {
	*testing.T
	ui.Driver
	ui.Outcome
}

func (r run) tab(worker int) *tab {
	d, err := r.login.NewDriver(r.Context(), r.browser, worker)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = d.Close() })
	return &tab{T: r.T, Driver: d}
}

func (t *tab) do(action ui.Action) *tab {
	t.Helper()
	var err error
	if t.Outcome, err = t.Do(t.Context(), action); err != nil {
		t.Fatal(err)
	}
	return t
}

func (t *tab) restart() *tab { t.Helper(); return t.do(ui.Action{Verb: ui.Restart}) }

func (t *tab) click(label string) *tab {
	t.Helper()
	i := slices.IndexFunc(t.Observation.Widgets, func(w ui.Widget) bool { return w.Label == label })
	if i < 0 {
		t.Fatalf("no %s in %q", label, t.Text)
	}
	return t.do(ui.Action{Verb: ui.Click, Target: t.Observation.Target(i)})
}

func (t *tab) shows(text string, relogin bool) *tab {
	t.Helper()
	if !strings.Contains(t.Text, text) || t.Has(ui.Relogin) != relogin {
		t.Fatalf("shows %q with relogin %v, want %q and %v", t.Text, t.Has(ui.Relogin), text, relogin)
	}
	return t
}

func (t *tab) fails(want string) {
	t.Helper()
	_, err := t.Do(t.Context(), ui.Action{Verb: ui.Restart})
	var failure *Error
	if !errors.As(err, &failure) || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an Error with %q", err, want)
	}
}

func TestFindsTheForm(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*app){
		"beside sign-up and search": func(a *app) {
			a.form = `<form><input name=q aria-label=Search></form><form method=post action=/join>` + userField + passwordField + `<button>Sign up</button></form>` + plainForm
		},
		"password only": func(a *app) {
			a.form = `<form method=post action=/login><input type=hidden name=user value=ann>` + passwordField + `</form>`
		},
		"two steps": func(a *app) {
			a.form = `<h1>Sign in</h1><form action=/next>` + userField + `<button>Next</button></form>`
			a.mux.HandleFunc("/next", func(w http.ResponseWriter, r *http.Request) {
				show(w, `<form method=post action=/login?user=`+r.FormValue("user")+`>`+passwordField+`<button type=button>Show</button><button>Go</button></form>`)
			})
		},
		"behind a banner and a link": func(a *app) {
			a.public = `<a href=/login>Log in</a><div id=cookies style="position:fixed;inset:0;background:#fff"><button onclick="parentNode.remove()">Accept all</button></div>`
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, change)
			start(t, a.URL, ann).tab(0).restart().shows("Hello ann", false)
			a.expect(t, 1, 0)
		})
	}
}

func TestOneLoginServesEveryWorker(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(a *app) {
		a.form = strings.Replace(plainForm, "<button>", "<label><input type=checkbox name=remember>Remember me</label><button>", 1)
	})
	r := start(t, a.URL, Settings{Account: Account{Password: password}, Accounts: []Account{{User: "ann"}, {User: "bob"}}})
	var all sync.WaitGroup
	for worker, user := range []string{"ann", "bob", "ann"} {
		tab := r.tab(worker)
		all.Go(func() { tab.restart().restart().shows("Hello "+user, false) })
	}
	all.Wait()
	a.expect(t, 2, 0)
	if !a.remembered {
		t.Error("Remember me was not checked")
	}
}

func TestLostSessionIsRestored(t *testing.T) {
	t.Parallel()
	for name, public := range map[string]string{"redirect": "", "public pages": `<a href=/notes>Notes</a> <a href=/login>Log in</a>`} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, func(a *app) { a.public = public })
			r := start(t, a.URL, ann)
			first, second := r.tab(0).restart(), r.tab(1).restart()
			a.expire()
			first.click("Notes").shows("Hello ann", true).click("Notes").shows("Hello ann", false)
			second.restart().shows("Hello ann", false)
			a.expect(t, 2, 0)
		})
	}
}

func TestALoginLinkAloneIsNoLoss(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	start(t, a.URL, ann).tab(0).restart().click("Help").click("Help").shows("Help", false)
	a.expect(t, 1, 0)
}

func TestTargetIsTheLoginPage(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	start(t, a.URL+"/login", ann).tab(0).restart().restart().shows("Hello ann", false)
	a.expect(t, 1, 0)
}

func TestAPasswordThatConfirmsIsNoLogin(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(a *app) {
		a.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
			if _, ok := a.user(w, r); !ok {
				http.SetCookie(w, &http.Cookie{Name: "return_to", Value: "%2Fsettings%2F12", Path: "/", HttpOnly: true})
				http.Redirect(w, r, "/login", http.StatusFound)
				return
			}
			show(w, `You are at /settings/12 <form method=post action=/end>`+passwordField+`<button>Confirm deletion</button></form>`)
		})
		a.mux.HandleFunc("POST /end", func(http.ResponseWriter, *http.Request) { t.Error("the account was deleted") })
	})
	start(t, a.URL, ann).tab(0).restart().shows("You are at /settings/12", false)
	a.expect(t, 1, 0)
}

func TestWrongPasswordStopsAfterTwoTries(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*app){
		"form again": nil,
		"sent to a public page": func(a *app) {
			a.public = `<a href=/login>Log in</a>`
			a.mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
				a.rejections++
				http.Redirect(w, r, "/", http.StatusSeeOther)
			})
		},
		"bare error page": func(a *app) {
			a.mux.HandleFunc("POST /login", func(w http.ResponseWriter, _ *http.Request) {
				a.rejections++
				show(w, `Wrong password. <a href=/>Back</a>`)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, change)
			r := start(t, a.URL, Settings{Account: Account{User: "ann", Password: wrongPassword}})
			r.tab(0).fails("two tries")
			r.tab(1).fails("cannot log in as ann")
			a.expect(t, 0, 2)
		})
	}
}

func TestAFleetStopsAfterTwoTries(t *testing.T) {
	t.Parallel()
	a, path := newApp(t, nil), filepath.Join(t.TempDir(), "run.db")
	var tabs []*tab
	for range 2 {
		st, err := store.Open(t.Context(), path, "run")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = st.Close() })
		r := start(t, a.URL, Settings{Account: Account{User: "ann", Password: wrongPassword}})
		if err := r.login.Share(t.Context(), st); err != nil {
			t.Fatal(err)
		}
		tabs = append(tabs, r.tab(0))
	}
	var all sync.WaitGroup
	for _, tab := range tabs {
		all.Go(func() { tab.fails("two tries") })
	}
	all.Wait()
	a.expect(t, 0, 2)
}

func TestCodesAreUsedOnce(t *testing.T) {
	t.Parallel()
	used := map[string]bool{}
	a := newApp(t, func(a *app) {
		a.mux.HandleFunc("POST /login", func(w http.ResponseWriter, _ *http.Request) {
			show(w, `<form method=post action=/code?user=ann><label>Code <input name=code></label><button>Verify</button></form>`)
		})
		a.mux.HandleFunc("POST /code", func(w http.ResponseWriter, r *http.Request) {
			code := r.FormValue("code")
			if ok, _ := totp.ValidateCustom(code, totpSecret, time.Now(), totpOptions); a.admit(w, r, ok && !used[code]) {
				http.Redirect(w, r, "/", http.StatusSeeOther)
			}
			used[code] = true
		})
	})
	tab := start(t, a.URL, Settings{Account: Account{User: "ann", Password: password, TOTP: totpURL}}).tab(0).restart()
	a.expire()
	tab.restart().shows("Hello ann", false)
	a.expect(t, 2, 0)
	start(t, a.URL, ann).tab(0).fails("login.totp")
}

func TestRotatingTokens(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(a *app) { a.rotates = true })
	r := start(t, a.URL, ann)
	first, second := r.tab(0).restart(), r.tab(1).restart()
	for range 3 {
		first.restart().click("Notes").shows("Hello ann", false)
		second.restart().click("Notes").shows("Hello ann", false)
	}
	_ = second.Close()
	r.tab(2).restart().shows("Hello ann", false)
	if a.expire(); a.logins > 3 {
		t.Errorf("%d logins for two workers and a replay", a.logins)
	}
}

func TestTokenKeptByScript(t *testing.T) {
	t.Parallel()
	for store, logins := range map[string]int{"localStorage": 1, "sessionStorage": 1, "window": 3} {
		t.Run(store, func(t *testing.T) {
			a := newApp(t, func(a *app) {
				a.mux.HandleFunc("POST /token", func(w http.ResponseWriter, _ *http.Request) {
					a.logins++
					_, _ = fmt.Fprint(w, a.issue("ann"))
				})
				a.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
					show(w, `<div id=root>`+userField+passwordField+`<button onclick="send()">Log in</button></div><script>
						const draw = () => { if (`+store+`.token) root.innerHTML = "<h1>Hello ann</h1><button>Notes</button>" }
						const send = async () => { `+store+`.token = await (await fetch("/token", {method: "POST"})).text(); draw() }
						draw()</script>`)
				})
			})
			start(t, a.URL, ann).tab(0).restart().restart().shows("Hello ann", false)
			a.expect(t, logins, 0)
		})
	}
}

func TestExplicitSteps(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(a *app) {
		a.public = "<p>Nothing here</p>"
		a.form = `<form method=post action=/login><input id=a name=user><input id=b name=password><button>Onward</button></form>`
	})
	s := ann
	s.URL, s.Check = "/login", guide.Condition{Text: "Hello"}
	s.Steps = []guide.Step{{Do: "type", Selector: "#a", Value: "corp/{user}"}, {Do: "type", Selector: "#b", Value: "{password}"}, {Text: "Onward"}}
	tab := start(t, a.URL, s).tab(0).restart()
	a.expire()
	tab.restart().shows("Hello corp/ann", false)
}

func TestGivenSessions(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	token := a.issue("ann")
	state := filepath.Join(t.TempDir(), "state.json")
	text := "\ufeff" + `{"cookies": [{"name": "sid", "value": "` + token + `", "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": true, "secure": false, "sameSite": "Lax"}],` + "\r\n" + `"origins": []}`
	if err := os.WriteFile(state, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, account := range map[string]Account{
		"cookie":          {Cookies: map[string]string{"sid": token}},
		"header":          {Headers: map[string]string{"X-Token": token}},
		"storage state":   {Session: state},
		"command, header": {Command: "echo X-Token: " + token},
		"command, cookie": {Command: "echo Cookie: sid=" + token},
		"command, state":  {Command: "cat " + filepath.Base(state)},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, a.URL, Settings{Account: account, Dir: filepath.Dir(state)})
			r.tab(0).restart().shows("Hello ann", false)
		})
	}
	tab := start(t, a.URL, Settings{Account: Account{Session: state}}).tab(0).restart()
	a.expire()
	tab.fails("rummage login")
	start(t, a.URL, Settings{Account: Account{Command: "echo no such user >&2; exit 3"}}).tab(0).fails("no such user")
}

func TestBasicAuth(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(a *app) {
		a.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
			if user, given, _ := r.BasicAuth(); given == password {
				show(w, "Hello "+user)
				return
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="app"`)
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		})
	})
	start(t, a.URL, Settings{Account: Account{BasicAuth: "bob:" + password}}).tab(0).restart().shows("Hello bob", false)
	start(t, a.URL, ann).tab(0).restart().shows("Hello ann", false)
	start(t, a.URL, Settings{Account: Account{BasicAuth: "bob:" + wrongPassword}}).tab(0).fails("401")
}

func TestCredentialsGoOnlyToLoginHosts(t *testing.T) {
	t.Parallel()
	var posts atomic.Int32
	var a *app
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			http.Redirect(w, r, a.URL+"/callback?user="+r.FormValue("user"), http.StatusSeeOther)
			return
		}
		show(w, plainForm)
	}))
	defer provider.Close()
	a = newApp(t, func(a *app) {
		a.mux.Handle("GET /login", http.RedirectHandler(provider.URL, http.StatusFound))
		a.mux.HandleFunc("/elsewhere", func(w http.ResponseWriter, _ *http.Request) {
			show(w, strings.Replace(plainForm, "/login", provider.URL, 1))
		})
		a.mux.HandleFunc("/callback", func(w http.ResponseWriter, r *http.Request) {
			a.admit(w, r, true)
			http.Redirect(w, r, "/", http.StatusFound)
		})
	})
	start(t, a.URL, ann).tab(0).fails("login.hosts")
	start(t, a.URL+"/elsewhere", ann).tab(0).fails("login.hosts")
	if posts.Load() != 0 {
		t.Fatal("the password went to a host that was not named")
	}
	s := ann
	s.Hosts = []string{provider.Listener.Addr().String()}
	tab := start(t, a.URL, s).tab(0).restart().shows("Hello ann", false)
	a.expire()
	tab.click("Notes").shows("Hello ann", true)
}

func TestWrongSettings(t *testing.T) {
	notJSON := filepath.Join(t.TempDir(), "state.json")
	if err := os.WriteFile(notJSON, []byte("{\n\"cookies\": oops}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, account := range map[string]Account{
		"RUMMAGE_PASSWORD":   {User: "ann"},
		"base32":             {User: "ann", Password: password, TOTP: "1!"},
		"user:password":      {BasicAuth: "ann"},
		"state.json: line 2": {Session: notJSON},
		"HTTP does not":      {Headers: map[string]string{"A b": "c"}},
	} {
		if _, err := New(Settings{Account: account}, "http://localhost", secret.NewVault()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
