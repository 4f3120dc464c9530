package oracle

import (
	"net/url"
	"regexp"

	"github.com/rummage-test/rummage/ui"
)

// tracker matches the words and vendors of analytics and error reporting, each
// whole. "tracks" and "tracker" are left out, as apps have things of those names.
var tracker = regexp.MustCompile(`(?i)(^|[/._-])(analytics?|telemetry|metrics?|track|tracking|beacons?|collect|rum|pixel|envelope|stats|ingest|vitals|logs?|` +
	`doubleclick|(google)?tagmanager|googleanalytics|sentry|segment\.(io|com)|mixpanel|amplitude|posthog|hotjar|datadog(hq)?|nr-data|bugsnag|rollbar|plausible|matomo|clarity\.ms|intercom|cloudflareinsights)([/._:-]|$)`)

// IsTracker reports whether an address looks like analytics or error reporting,
// without which an app still works.
func IsTracker(address string) bool {
	u, err := url.Parse(address)
	return err == nil && tracker.MatchString(u.Host+u.Path)
}

// tracks reports whether a request to another host is for analytics. A read of "stats" may be the app's data.
func tracks(x *ui.Exchange) bool {
	return x.Resource != "document" && (x.Resource != "api" || x.Writes()) && IsTracker(x.URL)
}
