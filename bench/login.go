package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/rummage-test/rummage/bench/subject"
	"github.com/rummage-test/rummage/bench/tool"
)

func init() {
	register(suite{
		name: "login", about: "logs in from flags alone, writes data and leaves the account as it was",
		seconds: 30, apps: "dokuwiki,phpliteadmin", tools: "rummage", run: loginSuite,
	})
}

var (
	ownAccount = regexp.MustCompile(`(?m)^` + subject.User + `:.*$`)
	// A line of the wiki's change log has the time, address, kind, page and user.
	ownEdit     = regexp.MustCompile(`(?m)^\d+\t\S+\t[CEe]\t\S+\t` + subject.User + `\t`)
	rowInserted = regexp.MustCompile(`[1-9]\d* row\(s\) inserted`)
)

// A watchedLogin runs Rummage with a user name in place of cookies, behind a
// proxy that counts what the app saw.
type watchedLogin struct {
	tool.Rummage
	logins, writes atomic.Int64
	accountKept    bool
}

func loginSuite(ctx context.Context, b *bench) error {
	if err := os.Setenv("RUMMAGE_PASSWORD", subject.Password); err != nil {
		return err
	}
	defer func() { _ = os.Unsetenv("RUMMAGE_PASSWORD") }()
	t := newTable("Logged in from flags", "app", "seed", "actions", "lines", "logins", "pages saved or rows inserted", "account unchanged")
	defer t.print()
	var failures []error
	for _, seed := range b.seeds {
		for _, app := range b.apps {
			w := &watchedLogin{Rummage: b.rummage.With("--user", subject.User)}
			one, err := b.trial(ctx, app, "rummage", w, seed)
			if err != nil {
				return err
			}
			t.row(app.Name, seed, one.Actions, len(one.lines), w.logins.Load(), w.writes.Load(), w.accountKept)
			if w.logins.Load() == 0 || w.writes.Load() == 0 || !w.accountKept {
				failures = append(failures, fmt.Errorf("%s, seed %d: Rummage must log in, write, and leave its account alone", app.Name, seed))
			}
		}
	}
	return errors.Join(failures...)
}

// Run explores through the proxy.
func (w *watchedLogin) Run(ctx context.Context, job tool.Job) (tool.Result, error) {
	app := *job.App
	target, err := url.Parse(app.URL)
	if err != nil {
		return tool.Result{}, err
	}
	front := httptest.NewServer(w.proxy(&url.URL{Scheme: target.Scheme, Host: target.Host}))
	defer front.Close()
	app.URL, app.Cookies, job.App = front.URL+target.Path, nil, &app
	account := func() string {
		return ownAccount.FindString(app.ReadFile("conf/users.auth.php")) + app.ReadFile("phpliteadmin.config.php")
	}
	before := account()
	result, err := w.Rummage.Run(ctx, job)
	w.accountKept = before != "" && account() == before
	w.writes.Add(int64(len(ownEdit.FindAllString(app.ReadFile("data/meta/_dokuwiki.changes"), -1))))
	return result, err
}

func (w *watchedLogin) proxy(app *url.URL) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(app)
	proxy.ErrorHandler = func(out http.ResponseWriter, _ *http.Request, _ error) { out.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(r *http.Response) error {
		if strings.HasPrefix(r.Header.Get("Content-Type"), "text/html") && rowInserted.Match(peek(&r.Body)) {
			w.writes.Add(1)
		}
		return nil
	}
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		r.Header.Del("Accept-Encoding")
		if r.Method == http.MethodPost && bytes.Contains(peek(&r.Body), []byte(subject.Password)) {
			w.logins.Add(1)
		}
		proxy.ServeHTTP(out, r)
	})
}

// peek reads a body and puts it back. One that breaks off is passed on as far as it came.
func peek(body *io.ReadCloser) []byte {
	data, _ := io.ReadAll(*body)
	_ = (*body).Close()
	*body = io.NopCloser(bytes.NewReader(data))
	return data
}
