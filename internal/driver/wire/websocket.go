package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"github.com/rummage-test/rummage/extend"
)

type socketPlayer struct{ conn *websocket.Conn }

// webSocket connects to a ws:// or wss:// target. A message is a text or a
// binary frame, and pings are answered.
func (d dialer) webSocket(ctx context.Context, target string, headers map[string]string) (extend.Player, error) {
	options := &websocket.DialOptions{Host: headers["host"], HTTPHeader: http.Header{}, HTTPClient: &http.Client{
		Transport:     d.transport(),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for name, value := range headers {
		if name == "sec-websocket-protocol" {
			options.Subprotocols = strings.Split(strings.ReplaceAll(value, " ", ""), ",")
		} else {
			options.HTTPHeader.Set(name, value)
		}
	}
	conn, _, err := websocket.Dial(ctx, target, options) //nolint:bodyclose // the connection owns the body
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(maxMessage)
	return socketPlayer{conn}, nil
}

func (p socketPlayer) Send(ctx context.Context, m extend.Message) (*extend.Message, error) {
	if m.Method != "" {
		return nil, fmt.Errorf("%w: a request needs an HTTP target", extend.ErrBadMessage)
	}
	kind := websocket.MessageText
	if m.Binary {
		kind = websocket.MessageBinary
	}
	return nil, p.conn.Write(ctx, kind, m.Body)
}

func (p socketPlayer) Receive(ctx context.Context) (extend.Message, error) {
	kind, body, err := p.conn.Read(ctx)
	if errors.Is(err, websocket.ErrMessageTooBig) {
		err = tooLarge{}
	}
	return extend.Message{Body: body, Binary: kind == websocket.MessageBinary}, err
}

func (p socketPlayer) Close() error { return p.conn.CloseNow() }
