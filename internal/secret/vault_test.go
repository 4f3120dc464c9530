package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func inJSON(s string) string {
	data, _ := json.Marshal(s)
	return string(data[1 : len(data)-1])
}

func TestEveryEncodingIsRedacted(t *testing.T) {
	encodings := map[string]func(string) string{
		"plain": func(s string) string { return s }, "query": url.QueryEscape, "path": url.PathEscape, "html": html.EscapeString, "json": inJSON,
		"twice":  func(s string) string { return url.QueryEscape(url.PathEscape(s)) },
		"nested": func(s string) string { return url.PathEscape(inJSON(s)) },
		"base64": func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
		"hex":    func(s string) string { return hex.EncodeToString([]byte(s)) },
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[A-Z][a-z0-9 &<>"'/+%é😀\\]{6,20}[0-9]`).Draw(t, "value")
		v := NewVault()
		v.Set("password", value)
		for name, encode := range encodings {
			if got := v.Redact("( " + encode(value) + " )"); got != "( "+Mask+" )" {
				t.Fatalf("%s: %q", name, got)
			}
		}
		user := rapid.StringMatching(`[a-z]{1,9}:`).Draw(t, "user")
		if got := v.Redact(encodings["base64"](user + value)); !strings.Contains(got, Mask) {
			t.Fatalf("inside longer base64: %q", got)
		}
	})
}

func TestRedact(t *testing.T) {
	v := NewVault()
	v.Set("password", "correct-Horse-9")
	v.Hide("admin")
	v.Hide("act")
	v.Hide("")
	for text, want := range map[string]string{
		"cut at correct-Ho…":                                                      "cut at [redacted]…",
		"that is correct":                                                         "that is correct",
		"word=admin, /admin/users, sysadmin":                                      "word=[redacted], /admin/users, sysadmin",
		"/cb?access_token=abc&page=2":                                             "/cb?access_token=[redacted]&page=2",
		"/cb#id_token=abc":                                                        "/cb#id_token=[redacted]",
		"/a?code=DE&b=1&code=0123456789abcdefg":                                   "/a?code=DE&b=1&code=[redacted]",
		"/a;jsessionid=9?action=edit":                                             "/a;jsessionid=[redacted]",
		`{"refreshToken": "a\"b", "name": "Ada"}`:                                 `{"refreshToken": "[redacted]", "name": "Ada"}`,
		"/in?next=%2Freset%3Ftoken%3Dabc123&a=1":                                  "/in?next=%2Freset%3Ftoken%3D[redacted]&a=1",
		`{"to":"/r?a=1\u0026token=abc123","b":1}`:                                 `{"to":"/r?a=1\u0026token=[redacted]","b":1}`,
		`{"a":"no token=","b":1}`:                                                 `{"a":"no token=","b":1}`,
		"app --db-password hunter2 --token --port 80":                             "app --db-password [redacted] --token --port 80",
		"PORT=3000 DB_PASSWORD=hunter2 npm start":                                 "PORT=3000 DB_PASSWORD=[redacted] npm start",
		`--start 'DB_PASS=a1 SECRET_KEY="b 2" app --token=c3'`:                    `--start 'DB_PASS=[redacted] SECRET_KEY="[redacted]" app --token=[redacted]'`,
		"_csrf=a1&_wpnonce=b2&title=c":                                            "_csrf=[redacted]&_wpnonce=[redacted]&title=c",
		"form-data; name=\"token\"\r\n\r\n7fe1\r\nform-data; name=\"a\"\r\n\r\nb": "form-data; name=\"token\"\r\n\r\n[redacted]\r\nform-data; name=\"a\"\r\n\r\nb",
		`<input name="_csrf" type="hidden" value="a1"><input name=q value=b>`:     `<input name="_csrf" type="hidden" value="[redacted]"><input name=q value=b>`,
		`{ user: 'ada', apiKey: 'k3j4h5g6f7d8k3j4h5' }`:                           `{ user: 'ada', apiKey: '[redacted]' }`,
		`var secret = "k3j4h5g6f7d8k3j4h5";`:                                      `var secret = "[redacted]";`,
		`<meta name="csrf-token" content="a1">`:                                   `<meta name="csrf-token" content="[redacted]">`,
		`<script>x={csrfToken: 'k3j4h5g6f7d8k3j4h5',token: 'x'}`:                  `<script>x={csrfToken: '[redacted]',token: 'x'}`,
		`<input value="a1" name="csrf_token"><meta content=b2 name=csrf-token>`:   `<input value="[redacted]" name="csrf_token"><meta content=[redacted] name=csrf-token>`,
		"/a?annonce=42&nonce=b&my_nonce=c":                                        "/a?annonce=42&nonce=[redacted]&my_nonce=[redacted]",
		"postgres://ada:pw@db/x":                                                  "postgres://ada:[redacted]@db/x",
		"sent eyJhbGciOiJub25lIn0.eyJzdWIiOjF9.c2ln.":                             "sent [redacted].",
	} {
		if got := v.Redact(text); got != want || v.Redact(got) != got {
			t.Errorf("Redact(%q) = %q and then %q, want %q", text, got, v.Redact(got), want)
		}
	}
}

func TestOneTimeCodesAreHiddenOnceUsed(t *testing.T) {
	v := NewVault()
	v.Func("code", func() (string, error) { return "492817", nil })
	if code, err := v.Value("code"); err != nil || v.Redact(code) != Mask {
		t.Errorf("code = %q, %v", v.Redact(code), err)
	}
	if _, err := v.Value("other"); err == nil || !strings.Contains(err.Error(), `"other"`) {
		t.Errorf("error = %v", err)
	}
}

func TestOnlyRecentValuesAreForgotten(t *testing.T) {
	v := NewVault()
	v.HideRecent("Kept-1")
	v.Hide("Kept-1")
	for i := range 3 * recentLimit {
		v.HideRecent(fmt.Sprintf("S%05d", i))
	}
	if got := v.Redact("Kept-1 S00000 S02999"); got != "[redacted] S00000 [redacted]" {
		t.Errorf("got %q", got)
	}
}

func TestLooksRandom(t *testing.T) {
	for value, want := range map[string]bool{
		"%2Fuser%2Fsettings": false, "http://localhost:3000/issues/12?page=2": false, "/k3j4H5g6/f7d8Qx+A": true, "/reset/k3j4h5g6f7d8": true,
		"dark": false, "en-GB": false, "2030-01-02": false, "Europe/Amsterdam": false, "k3j4h5g6f7d8": true, "QWERTYUIOPASDFGHJKLZXC": true,
	} {
		if LooksRandom(value) != want {
			t.Errorf("LooksRandom(%q) = %v", value, !want)
		}
	}
}
