package subject

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
)

type client struct{ http.Client }

func newClient() *client {
	jar, _ := cookiejar.New(nil) // It fails only for bad options.
	return &client{http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
}

// send gets a page, or posts a form to it if there is one.
func (c *client) send(ctx context.Context, page string, form url.Values) (string, error) {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, page, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s", page, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

var hiddenToken = regexp.MustCompile(`name=['"](token|sectok)['"] value=['"](\w*)`)

// logIn posts the login form at an address, and keeps the "remember me" cookies, which begin
// with prefix. The session cookie is left out, so each browser gets its own.
func (c *Copy) logIn(ctx context.Context, address string, form url.Values, prefix string) error {
	browser := newClient()
	page, err := browser.send(ctx, address, nil)
	if err != nil {
		return err
	}
	if token := hiddenToken.FindStringSubmatch(page); token != nil {
		form.Set(token[1], token[2])
	}
	if _, err := browser.send(ctx, address, form); err != nil {
		return err
	}
	site, err := url.Parse(c.URL)
	if err != nil {
		return err
	}
	for _, cookie := range browser.Jar.Cookies(site) {
		if strings.HasPrefix(cookie.Name, prefix) {
			c.Cookies = append(c.Cookies, cookie.Name+"="+cookie.Value)
		}
	}
	if c.Cookies == nil {
		return fmt.Errorf("logging in at %s set no cookie", address)
	}
	return nil
}
