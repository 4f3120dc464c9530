package guide

import (
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

var (
	// dismissals are in order of preference. Accepting comes first: it closes the
	// banner at once and leaves no feature switched off.
	dismissals = []*phrase.Set{
		phrase.NewSet(`accept, accept all, accept cookies, accept all cookies, accept and close, accept and continue, i accept,
			allow, allow all, allow cookies, allow all cookies, agree, i agree, yes i agree, agree and continue, agree and close,
			akzeptieren, alle akzeptieren, cookies akzeptieren, alle cookies akzeptieren, zustimmen, einverstanden,
			accepter, tout accepter, accepter les cookies, j'accepte, aceptar, aceptar todo, aceptar todas, aceptar cookies, acepto,
			accetta, accetta tutti, accetto, aceitar, aceitar todos, accepteren, alles accepteren, akkoord, godkänn, akceptuję,
			принять, принять все, 同意する, すべて許可, 同意, 接受, 全部接受`),
		phrase.NewSet("ok, okay, got it, ok got it, i understand, understood, that's ok, that's fine, verstanden, compris, entendido"),
		phrase.NewSet("reject all, reject, decline, only necessary, necessary only, essential only, dismiss, close, ablehnen, alle ablehnen, tout refuser"),
	}
	aboutCookies = phrase.NewSet("*cookie, consent, gdpr, cmp, cc banner, cc window, onetrust, didomi, usercentrics, privacy choices, your privacy, privacy banner, куки, *クッキー")
)

// Consent returns the widget that closes a cookie banner, or -1.
func Consent(obs *ui.Observation) int {
	best, bestRank := -1, len(dismissals)
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		const longest = 40 // no dismissal is longer
		if w.Obstacle != "" || w.Input != nil || len(w.Label) > longest || w.Role != "button" && w.Role != "link" && w.Role != "generic" {
			continue
		}
		label := phrase.Of(w.Label)
		for rank := range bestRank {
			if dismissals[rank].Is(label) && inBanner(obs, i) {
				best, bestRank = i, rank
				break
			}
		}
	}
	return best
}

// inBanner looks for cookies in the names of a widget and of what is around it.
func inBanner(obs *ui.Observation, i int) bool {
	w := &obs.Widgets[i]
	if aboutCookies.In(phrase.Of(w.Label, w.ID, w.Class, w.TestID, w.Scope, w.ParentID, w.ParentLabel, w.Frame)) ||
		obs.Layer == "dialog" && aboutCookies.In(phrase.Of(obs.Headings...)) {
		return true
	}
	const reach = 3 // a banner's other buttons and its link to the policy
	for j := max(0, i-reach); j < min(len(obs.Widgets), i+reach+1); j++ {
		near := &obs.Widgets[j]
		if near.Obstacle != ui.Covered && near.Scope == w.Scope && near.ParentID == w.ParentID && near.Form == w.Form && aboutCookies.In(phrase.Of(near.Label)) {
			return true
		}
	}
	return false
}
