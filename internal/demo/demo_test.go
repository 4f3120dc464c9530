package demo_test

import (
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/rummage-test/rummage/internal/demo"
	"github.com/rummage-test/rummage/ui"
)

func serve(t *testing.T, faults bool) string {
	server := httptest.NewServer(demo.Handler(demo.Options{Faults: faults}))
	t.Cleanup(server.Close)
	return server.URL
}

// visit makes requests such as "POST /cart/add tea=1" as a new visitor, and
// returns the last answer with its status in front.
func visit(t *testing.T, origin string, requests ...string) (answer string) {
	t.Helper()
	jar, _ := cookiejar.New(nil)
	client := http.Client{Jar: jar}
	for _, request := range requests {
		parts := strings.SplitN(request+" ", " ", 3)
		r, err := http.NewRequest(parts[0], origin+parts[1], strings.NewReader(strings.TrimSpace(parts[2])))
		if err != nil {
			t.Fatal(err)
		}
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := client.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		answer = response.Status + "\n" + string(body)
	}
	return answer
}

const (
	add     = "POST /cart/add tea=1"
	more    = "POST /cart/more tea=1"
	address = "POST /checkout/address name=A&email=a@example.com&street=B&city=C"
	place   = "POST /checkout/place"
)

func TestServerFaults(t *testing.T) {
	faulty, sound := serve(t, true), serve(t, false)
	for _, c := range []struct {
		name, broken, mended string
		requests             []string
	}{
		{"search", ui.MarkupProbe, "&lt;rummage-probe&gt;", []string{"GET /search?q=" + url.QueryEscape(ui.MarkupProbe)}},
		{"returns", "404 Not Found", "thirty days", []string{"GET /help/returns"}},
		{"wrap", "$NaN", "$2.50", []string{add, "POST /cart/wrap wrap=on"}},
		{"track", "SQLSTATE", "no order with", []string{"GET /orders?number=7"}},
		{"bulk", "500 Internal", "$41.40", []string{add, more, more, more}},
		{"express", "500 Internal", "$23.50", []string{add, address, "POST /checkout/delivery delivery=express", place}},
	} {
		if got := visit(t, faulty, c.requests...); !strings.Contains(got, c.broken) {
			t.Errorf("%s: no %q with faults on in:\n%s", c.name, c.broken, got)
		}
		if got := visit(t, sound, c.requests...); strings.Contains(got, c.broken) || !strings.Contains(got, c.mended) {
			t.Errorf("%s: want %q and no %q with faults off in:\n%s", c.name, c.mended, c.broken, got)
		}
	}
}

func TestVisitorsAreApart(t *testing.T) {
	origin := serve(t, true)
	if got := visit(t, origin, add, address, "POST /checkout/delivery delivery=standard", place, add, "GET /orders"); !strings.Contains(got, "Order 1001") {
		t.Errorf("the order is not listed:\n%s", got)
	}
	if got := visit(t, origin, "GET /cart"); !strings.Contains(got, "cart is empty") {
		t.Errorf("a new visitor has a cart:\n%s", got)
	}
}

func TestSearchFaultRunsNoScript(t *testing.T) {
	got := visit(t, serve(t, true), "GET /search?q="+url.QueryEscape(`<script>x</script><b onclick="x">`))
	if strings.Contains(got, "<script>") || strings.Contains(got, "<b onclick") {
		t.Errorf("script came back live:\n%s", got)
	}
}

func TestSoundShopTakesAnyInputInAnyOrder(t *testing.T) {
	origin := serve(t, false)
	rng := rand.New(rand.NewPCG(1, 2))
	values := []string{"", "1", "2", "-1", "on", "express", "a@example.com", "%FF%00", url.QueryEscape(ui.MarkupProbe), strings.Repeat("%C3%A9", 400)}
	requests := []string{
		add, address, place, "POST /cart/more tea=?", "POST /cart/less tea=?", "POST /cart/remove tea=?", "POST /cart/wrap wrap=?",
		"POST /checkout/address name=?&email=?&street=?&city=?", "POST /checkout/delivery delivery=?", "POST /checkout/delivery delivery=standard",
		"POST /teas/1/reviews author=?&comment=?", "GET /checkout/review", "GET /checkout/delivery", "GET /orders/1001", "GET /orders", "GET /",
	}
	for range 150 {
		walk := []string{add}
		for range rng.IntN(10) {
			request := requests[rng.IntN(len(requests))]
			for strings.Contains(request, "?") {
				request = strings.Replace(request, "?", values[rng.IntN(len(values))], 1)
			}
			walk = append(walk, request)
		}
		if got := visit(t, origin, walk...); !strings.HasPrefix(got, "200") || strings.Contains(got, ui.MarkupProbe) || strings.Contains(got, "NaN") {
			t.Fatalf("after %q:\n%s", walk, got)
		}
	}
}
