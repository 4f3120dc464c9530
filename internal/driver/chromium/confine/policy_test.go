package confine

import (
	"net/url"
	"strings"
	"testing"
)

func TestJudge(t *testing.T) {
	p, err := New("https://App.test:443/start", Rules{Allow: []string{"API.test:8443", "*.cdn.test", "http://10.1.1.1"}, LoginHosts: []string{"sso.test"}})
	if err != nil {
		t.Fatal(err)
	}
	for request, want := range map[string]string{
		"PAGE https://app.test/a": "", "PAGE http://app.test/": "outside", "PAGE https://app.test.other.test/": "outside",
		"PAGE http://localhost:9/": "outside", "PAGE https://a.cdn.test/": "", "PAGE https://badcdn.test/": "outside",
		"PAGE https://sso.test/": "outside", "PAGE file:///etc/hosts": "not a web address",
		"POST https://app.test:9000/": "", "POST http://127.0.0.9:1/": "", "POST http://[::1]/": "", "POST https://api.test:8443/": "",
		"POST https://api.test/": "--allow api.test", "POST https://sso.test/": "a write", "POST http://10.1.1.1:81/": "",
		"GET wss://other.test/": "WebSocket", "GET wss://app.test/": "", "GET https://other.test/": "resolve", "GET http://192.0.2.1/": "",
		"GET http://10.1.1.2/": "private", "GET http://169.254.1.1/": "private", "GET http://[::ffff:192.168.0.1]/": "private",
		"GET http://[fd00::1]/": "private", "GET http://0.0.0.0/": "private", "GET http://100.64.0.1/": "private",
	} {
		method, address, _ := strings.Cut(request, " ")
		u, _ := url.Parse(address)
		got, resolve := p.Judge(Request{URL: u, Method: strings.Replace(method, "PAGE", "GET", 1), Page: method == "PAGE"})
		if resolve {
			got = "resolve"
		}
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: %q, want %q", request, got, want)
		}
	}
}

func TestBadHostsAreRefused(t *testing.T) {
	for _, host := range []string{"", "*", "a;b", "a b", "host:port"} {
		if _, err := New("http://localhost", Rules{Allow: []string{host}}); err == nil || !strings.Contains(err.Error(), "is not a host") {
			t.Errorf("%q: error = %v", host, err)
		}
	}
	if _, err := New("localhost:3000", Rules{}); err == nil {
		t.Error("a target with no scheme was accepted")
	}
}
