package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/app"
)

type tcpPlayer struct {
	net.Conn
	lines *bufio.Scanner
	eol   string
}

// tcp connects to tcp://host:port or tls://host:port. A message is a line.
// Sent lines end in CR LF, or in LF alone if the target ends in ?eol=lf.
func (d dialer) tcp(ctx context.Context, target string, _ map[string]string) (extend.Player, error) {
	u, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	conn, err := app.Dial(ctx, "tcp", u.Host)
	if err != nil {
		return nil, err
	}
	if u.Scheme == "tls" {
		secured := tls.Client(conn, &tls.Config{ServerName: u.Hostname(), InsecureSkipVerify: d.insecure})
		if err := secured.HandshakeContext(ctx); err != nil {
			_ = conn.Close() // the handshake's error says more
			return nil, err
		}
		conn = secured
	}
	p := &tcpPlayer{conn, bufio.NewScanner(conn), "\r\n"}
	p.lines.Buffer(nil, maxMessage)
	if u.Query().Get("eol") == "lf" {
		p.eol = "\n"
	}
	return p, nil
}

func (p *tcpPlayer) Send(ctx context.Context, m extend.Message) (*extend.Message, error) {
	data := m.Body
	switch {
	case m.Method != "":
		return nil, fmt.Errorf("%w: a request needs an HTTP target", extend.ErrBadMessage)
	case m.Binary:
	case bytes.ContainsAny(data, "\r\n"):
		return nil, fmt.Errorf("%w: the line holds a line break, which would make two commands of it", extend.ErrBadMessage)
	default:
		data = append(slices.Clip(data), p.eol...)
	}
	deadline, _ := ctx.Deadline()
	if err := p.SetWriteDeadline(deadline); err != nil {
		return nil, err
	}
	_, err := p.Write(data)
	return nil, err
}

func (p *tcpPlayer) Receive(context.Context) (extend.Message, error) {
	switch {
	case p.lines.Scan():
		return extend.Message{Body: bytes.Clone(p.lines.Bytes())}, nil
	case errors.Is(p.lines.Err(), bufio.ErrTooLong):
		return extend.Message{}, tooLarge{}
	}
	return extend.Message{}, cmp.Or(p.lines.Err(), io.EOF)
}
