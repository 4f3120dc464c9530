package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/rummage-test/rummage/extend"
)

// As many as Go's own client follows.
const maxRedirects = 10

type httpPlayer struct {
	base   *url.URL
	client *http.Client
}

// http returns a player with its own connection and cookies. Requests and
// redirects stay on the target's origin.
func (d dialer) http(_ context.Context, target string, _ map[string]string) (extend.Player, error) {
	base, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	jar, err := cookiejar.New(nil)
	p := &httpPlayer{base: base}
	p.client = &http.Client{Jar: jar, Transport: d.transport(), CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !p.own(next.URL) || len(via) >= maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	return p, err
}

func (p *httpPlayer) own(u *url.URL) bool { return u.Scheme == p.base.Scheme && u.Host == p.base.Host }

func (p *httpPlayer) request(ctx context.Context, m extend.Message) (*http.Request, error) {
	if m.Method == "" {
		return nil, errors.New("an HTTP target needs `request: METHOD /path`")
	}
	u, err := p.base.Parse(m.Path)
	if err != nil {
		return nil, err
	}
	if !p.own(u) {
		return nil, fmt.Errorf("%s is not the target's host", u.Host)
	}
	// A target such as http://host/api is the root of every path.
	if root := strings.TrimSuffix(p.base.EscapedPath(), "/"); root != "" && !strings.HasPrefix(m.Path, root+"/") && !strings.HasPrefix(m.Path, u.Scheme+"://") {
		if u, err = p.base.Parse(root + "/" + strings.TrimPrefix(m.Path, "/")); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, m.Method, u.String(), bytes.NewReader(m.Body))
	if err != nil {
		return nil, err
	}
	for name, value := range m.Headers {
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(m.Headers["host"], request.Host) // Go's client passes over the header.
	return request, nil
}

func (p *httpPlayer) Send(ctx context.Context, m extend.Message) (*extend.Message, error) {
	request, err := p.request(ctx, m)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", extend.ErrBadMessage, err)
	}
	response, err := p.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the URL, whose query may hold a token
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply := &extend.Message{Status: response.StatusCode, Headers: make(map[string]string, len(response.Header))}
	for name, values := range response.Header {
		reply.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	if reply.Body, err = io.ReadAll(io.LimitReader(response.Body, maxMessage+1)); len(reply.Body) > maxMessage {
		return nil, tooLarge{}
	}
	return reply, err
}

func (p *httpPlayer) Receive(context.Context) (extend.Message, error) {
	return extend.Message{}, errors.ErrUnsupported
}

func (p *httpPlayer) Close() error {
	p.client.CloseIdleConnections()
	return nil
}
