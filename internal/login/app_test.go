package login

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

const (
	password      = "c4nary-Pa55-x9Qw"
	wrongPassword = "not-the-one"
	totpSecret    = "JBSWY3DPEHPK3PXP"
	totpURL       = "otpauth://totp/app?period=3&secret=" + totpSecret

	passwordField = `<label>Password <input type=password name=password></label>`
	userField     = `<label>Email <input name=user></label>`
	plainForm     = `<form method=post action=/login>` + userField + passwordField + `<button>Sign in</button></form>`
	inside        = `<a href=/notes>Notes</a> <a href=/help>Help</a> <a href=/logout>Log out</a>`
)

var totpOptions = totp.ValidateOpts{Period: 3, Skew: 10, Digits: otp.DigitsSix}

// An app lets anybody in who has the password. Tests vary its pages.
type app struct {
	*httptest.Server
	mux *http.ServeMux
	// form is the login page, and public what a visitor sees elsewhere. Without
	// one, visitors are sent to the login page.
	form, public string
	// rotates replaces the session's token at each request.
	rotates bool

	mu                 sync.Mutex
	sessions           map[string]string
	logins, rejections int
	remembered         bool
}

func newApp(t *testing.T, change func(*app)) *app {
	a := &app{mux: http.NewServeMux(), form: plainForm, sessions: map[string]string{}}
	base := http.NewServeMux()
	base.HandleFunc("GET /favicon.ico", func(http.ResponseWriter, *http.Request) {})
	base.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) { show(w, a.form) })
	base.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if a.admit(w, r, r.FormValue("password") == password) {
			http.Redirect(w, r, "/", http.StatusSeeOther)
		}
	})
	base.HandleFunc("/", a.page)
	if change != nil {
		change(a)
	}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		w.Header().Set("Cache-Control", "no-store")
		if _, pattern := a.mux.Handler(r); pattern != "" {
			a.mux.ServeHTTP(w, r)
		} else {
			base.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(a.Close)
	return a
}

func show(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "text/html")
	_, _ = fmt.Fprint(w, "<!doctype html><body>", body)
}

func (a *app) issue(user string) string {
	token := rand.Text()
	a.sessions[token] = user
	return token
}

func (a *app) admit(w http.ResponseWriter, r *http.Request, ok bool) bool {
	if !ok {
		a.rejections++
		show(w, "<p>That is incorrect.</p>"+a.form)
		return false
	}
	a.logins++
	a.remembered = r.FormValue("remember") != ""
	http.SetCookie(w, &http.Cookie{Name: "sid", Value: a.issue(r.FormValue("user")), Path: "/", HttpOnly: true})
	return true
}

func (a *app) user(w http.ResponseWriter, r *http.Request) (string, bool) {
	token := r.Header.Get("X-Token")
	if cookie, err := r.Cookie("sid"); err == nil {
		token = cookie.Value
	}
	user, ok := a.sessions[token]
	if ok && a.rotates {
		delete(a.sessions, token)
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: a.issue(user), Path: "/", HttpOnly: true})
	}
	return user, ok
}

func (a *app) page(w http.ResponseWriter, r *http.Request) {
	switch user, ok := a.user(w, r); {
	case ok && r.URL.Path == "/help":
		show(w, `<h1>Help</h1><a href=/login>Log in</a>`)
	case ok:
		show(w, "<h1>Hello "+user+"</h1>"+inside)
	case a.public != "":
		show(w, a.public)
	default:
		http.Redirect(w, r, "/login", http.StatusFound)
	}
}

func (a *app) expire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	clear(a.sessions)
}

func (a *app) expect(t *testing.T, logins, rejections int) {
	t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.logins != logins || a.rejections != rejections {
		t.Errorf("%d logins and %d rejections, want %d and %d", a.logins, a.rejections, logins, rejections)
	}
}
