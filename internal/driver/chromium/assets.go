package chromium

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

// Development servers send static files with nothing that lets a browser keep them,
// so each page would fetch its icons, styles and scripts anew. While exploring they
// are fetched once for each driver.

const (
	// Sizes are of base64 text. A larger file is cheaper to fetch than to pass through the pipe.
	largestAsset   = 1 << 20
	assetCacheSize = 16 << 20
)

var staticFile = regexp.MustCompile(`(?i)^[^?]*\.(png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|otf|css|m?js)($|\?)`)

// An assetCache holds answers as the arguments of Fetch.fulfillRequest.
type assetCache struct {
	mu      sync.Mutex
	answers map[string]args
	size    int
}

func (c *assetCache) get(address string) args {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answers[address]
}

func (c *assetCache) put(address string, answer args, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += size + len(address); c.answers == nil || c.size > assetCacheSize {
		c.answers, c.size = map[string]args{}, size
	}
	c.answers[address] = answer
}

func (s *site) isAsset(e *fetch.EventRequestPaused) bool {
	resource := resourceOf(e.ResourceType)
	return !s.options.Stock && e.Request.Method == http.MethodGet && resource != "document" && resource != "api" && resource != "other" &&
		staticFile.MatchString(e.Request.URL)
}

// onAssetResponse keeps a file whose server has no opinion on caching, and lets the browser keep it too.
func (t *target) onAssetResponse(e *fetch.EventRequestPaused) {
	pass := func() { t.Send("Fetch.continueRequest", args{"requestId": e.RequestID}) }
	headers := network.Headers{}
	for _, h := range e.ResponseHeaders {
		headers[h.Name] = h.Value
	}
	opinion := header(headers, "Cache-Control") + header(headers, "Expires") + header(headers, "Set-Cookie")
	if e.ResponseStatusCode != http.StatusOK || opinion != "" || len(header(headers, "Content-Length")) > len("999999") {
		pass()
		return
	}
	call := t.Send("Fetch.getResponseBody", args{"requestId": e.RequestID})
	go func() {
		var body responseBody
		if call.Result(&body) != nil || !body.Encoded {
			pass()
			return
		}
		kept := slices.DeleteFunc(e.ResponseHeaders, func(h *fetch.HeaderEntry) bool {
			return slices.Contains([]string{"content-encoding", "content-length", "transfer-encoding", "date"}, strings.ToLower(h.Name))
		})
		answer := args{"responseCode": http.StatusOK, "body": body.Text, "responseHeaders": append(kept, &fetch.HeaderEntry{Name: "Cache-Control", Value: "max-age=86400"})}
		if len(body.Text) <= largestAsset {
			t.browsing.assets.put(e.Request.URL, answer, len(body.Text))
		}
		t.Send("Fetch.fulfillRequest", with(answer, "requestId", e.RequestID))
	}()
}

type responseBody struct {
	Text    string `json:"body"`
	Encoded bool   `json:"base64Encoded"`
}
