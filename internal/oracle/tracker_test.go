package oracle

import "testing"

func TestTrackersAreToldByWholeWords(t *testing.T) {
	for address, want := range map[string]bool{
		"api.timetracker.io/entries": false, "a.test/api/tracks": false, "biometrics.test/scan": false, "a.test/sentrybox": false,
		"a.test/v1/track": true, "metrics.a.test/": true, "www.google-analytics.com/j": true, "www.googletagmanager.com/a": true, "api.segment.io/v1/t": true,
	} {
		if IsTracker("https://"+address) != want {
			t.Errorf("IsTracker(%s) = %v", address, !want)
		}
	}
}
