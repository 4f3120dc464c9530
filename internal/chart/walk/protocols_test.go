package walk_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/extend"
)

func TestLinesWithHandshakeHeartbeatAndUnsolicitedMessages(t *testing.T) {
	t.Parallel()
	target, _ := serveLines(t, func(conn net.Conn, lines *bufio.Scanner) {
		_, _ = fmt.Fprint(conn, "HELLO 42\r\n")
		answers := map[string]string{"HI 42": "OK", "ASK": "noise\nPING a.b", "PONG a.b": "ANSWER", "BEAT": "TICK", "BYE": "ERR closing"}
		for lines.Scan() {
			if _, _ = fmt.Fprintln(conn, answers[lines.Text()]); lines.Text() == "BYE" {
				return
			}
		}
	})
	file := files(t, "initial: A\ntransitions: [A: ask, A: idle, A: again]", `
connect:
  - await: ^HELLO (?P<code>\d+)
  - {send: "HI ${code}", await: OK}
heartbeat: {every: 5ms, send: BEAT}
unsolicited: [{match: ^PING (.*), send: "PONG ${match[1]}"}]
errors: ^ERR
triggers:
  ask: {send: ASK, await: ANSWER, expect: reply.lines.includes('noise')}
  idle: {await: TICK}
  again: [{send: BYE, closes: true}, {reconnect: true}]`)
	clean(t, run(t, options{}, chartOptions{File: file, Target: target, Players: 5}), "coverage")
}

func TestAServerThatGoesDownIsOneFinding(t *testing.T) {
	t.Parallel()
	listeners := make(chan net.Listener, 1)
	target, listener := serveLines(t, func(_ net.Conn, lines *bufio.Scanner) {
		if lines.Scan() {
			listener := <-listeners
			_ = listener.Close()
			listeners <- listener
		}
	})
	listeners <- listener
	file := files(t, "initial: A\ntransitions: [A: x, A: y]", "triggers: {x: {send: x, await: .}, y: {send: y, await: .}}")
	r, err := try(t, options{}, chartOptions{File: file, Target: target, Players: 5})
	if !errors.Is(err, rummage.ErrUntested) || r.StopReason != "target-lost" || len(r.Findings) != 1 || r.Findings[0].Message != "the server went down" {
		t.Errorf("%v: %+v", err, r)
	}
}

func TestWebSocketFramesAndBarriers(t *testing.T) {
	t.Parallel()
	target, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil || r.Header.Get("X-Team") != "red" {
			return
		}
		for kind, data, err := conn.Read(r.Context()); err == nil; kind, data, err = conn.Read(r.Context()) {
			if kind == websocket.MessageBinary {
				slices.Reverse(data)
			}
			_ = conn.Write(r.Context(), websocket.MessageText, []byte("not JSON"))
			_ = conn.Write(r.Context(), kind, data)
		}
	})
	file := files(t, "initial: A\ntransitions: [A: bytes, A: meet]", `
headers: {X-Team: red}
triggers:
  bytes: {binary: "01 ff", when: reply.binary, expect: "reply.bytes.join() === '255,1'"}
  meet:
    - {barrier: {name: table, size: 3, share: player.number}, within: 1s}
    - json: {op: sit, with: "${party}", at: "seat ${seat}"}
      when: reply.json.op === 'sit'
      expect: [new Set(reply.json.with).size === 3, "reply.json.with[seat] === player.number", "reply.json.at === 'seat ' + seat"]`)
	r := run(t, options{}, chartOptions{File: file, Target: strings.Replace(target, "http", "ws", 1)})
	clean(t, r, "coverage")
	same(t, r.Workers, "3")
}

// A shouter is a protocol of our own that answers in capitals, without a network.
type shouter struct{}

func (shouter) Send(_ context.Context, m extend.Message) (*extend.Message, error) {
	return &extend.Message{Body: bytes.ToUpper(m.Body)}, nil
}

func (shouter) Receive(context.Context) (extend.Message, error) {
	return extend.Message{}, errors.ErrUnsupported
}

func (shouter) Close() error { return nil }

func TestAProtocolPlugsInAndNeedsConsentBeyondThisMachine(t *testing.T) {
	t.Parallel()
	c := chartOptions{
		File:      files(t, "initial: A\ntransitions: [A: x]", "target: shout://far.example\ntriggers: {x: {send: hi, expect: reply.text === 'HI'}}"),
		Protocols: map[string]extend.Dial{"shout": func(context.Context, string, map[string]string) (extend.Player, error) { return shouter{}, nil }},
	}
	if _, err := try(t, options{}, c); err == nil || !strings.Contains(err.Error(), "--disposable") {
		t.Errorf("got %v", err)
	}
	clean(t, run(t, options{Disposable: true}, c), "coverage")
}

func TestTLSIsVerifiedUnlessInsecure(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for scheme, event := range map[string]string{"https": "{request: GET /, status: 404}", "tls": "[{send: nonsense, await: 400 Bad, closes: true}, {reconnect: true}]"} {
		c := chartOptions{File: files(t, "initial: A\ntransitions: [A: x]", "triggers: {x: "+event+"}"), Target: scheme + "://" + server.Listener.Addr().String()}
		if _, err := try(t, options{}, c); err == nil || !strings.Contains(err.Error(), "--insecure") {
			t.Errorf("%s: got %v", scheme, err)
		}
		clean(t, run(t, options{Insecure: true}, c), "coverage")
	}
}

func TestAnySpaceEndsARequestsMethod(t *testing.T) {
	t.Parallel()
	target, log := serve(t, nil)
	file := files(t, "initial: A\nfinal: C\ntransitions: [A -> B: a, B -> C: b]", "triggers: {a: {request: \"GET\u00a0/a\"}, b: {request: \"GET\\t/b\"}}")
	clean(t, run(t, options{}, chartOptions{File: file, Target: target, Until: []string{"final"}}), "final")
	same(t, strings.TrimSpace(log.String()), "a b")
}

func TestAHostAndAListOfSubprotocolsAreSent(t *testing.T) {
	t.Parallel()
	target, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/host" {
			fmt.Fprint(w, r.Host)
		} else if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"v2"}}); err == nil {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(r.Host+" "+conn.Subprotocol()))
			_, _, _ = conn.Read(r.Context())
		}
	})
	for target, trigger := range map[string]string{
		target:                                   "{request: GET /host, expect: reply.text === 'shop.localhost'}",
		strings.Replace(target, "http", "ws", 1): "{await: ^shop.localhost v2$}",
	} {
		file := files(t, "initial: A\nfinal: B\ntransitions: [A -> B: a]", "headers: {Host: shop.localhost, Sec-WebSocket-Protocol: 'v1, v2'}\ntriggers: {a: "+trigger+"}")
		clean(t, run(t, options{}, chartOptions{File: file, Target: target, Until: []string{"final"}}), "final")
	}
}

func TestWhatIsPastALimitIsRefusedAndIsNoFinding(t *testing.T) {
	t.Parallel()
	huge := bytes.Repeat([]byte("x"), 8<<20+1)
	target, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/huge" {
			_, _ = w.Write(huge)
		} else if conn, err := websocket.Accept(w, r, nil); err == nil {
			_ = conn.Write(r.Context(), websocket.MessageText, huge)
		}
	})
	for scheme, event := range map[string]string{"http": "{request: GET /huge}", "ws": "{await: x}", "tcp": `[{send: GET /huge HTTP/1.0}, {send: "", await: never}]`} {
		c := chartOptions{File: files(t, "initial: A\ntransitions: [A: x]", "triggers: {x: "+event+"}"), Target: strings.Replace(target, "http", scheme, 1)}
		if r, err := try(t, options{}, c); err == nil || !strings.Contains(err.Error(), "limit of 8 MB") || len(r.Findings) > 0 {
			t.Errorf("%s: got %v", scheme, err)
		}
	}
	values := "[" + strings.Repeat("1, ", 100) + "1]"
	c := chartOptions{File: files(t, "initial: A\ntransitions:\n- A: x, y", "keywords: {a: "+values+", b: "+values+"}\ntriggers: {x: {each: a}, y: {each: b}}"), Target: target}
	if _, err := try(t, options{}, c); err == nil || !strings.Contains(err.Error(), "more than 10000 ways") {
		t.Errorf("keywords of 101 × 101 values gave %v", err)
	}
}
