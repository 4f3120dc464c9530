package login

import (
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// A form is one stage of logging in. It holds widget indexes, -1 for none.
type form struct {
	user, password, remember, button int
	// code is the field for a one-time code, or its boxes if it has one a digit.
	code []int
	// labelled is set if the page itself calls the form a login.
	labelled bool
}

var (
	userWords     = phrase.NewSet("*user, login, *email, e mail, mail, account, identifier, name, u, *benutzer, identifiant, utilisateur, usuario, correo, логин, *ユーザー, *用户")
	codeWords     = phrase.NewSet("otp, totp, 2 fa, mfa, one time, two factor, authenticator, verification, authentication code, security code, passcode")
	looseCode     = phrase.NewSet("code, token, código")
	rememberWords = phrase.NewSet("*remember, stay signed, stay logged, keep me, trust this, angemeldet bleiben, souvenir, recordar, recuérdame, onthoud, запомнить")
	onwardWords   = phrase.NewSet("next, continue, submit, verify, unlock, enter, go, ok, weiter, suivant, continuer, siguiente, continuar")
	sidelineWords = phrase.NewSet("forgot, reset, show, hide, toggle, cancel, back, resend, with google, with github, with microsoft, with apple, sso, passkey, magic link")
)

// findForm returns the likeliest stage of a login on the page. With underway
// set, a login has begun, and a lone field for a name or a code is taken for its
// next stage.
func findForm(obs *ui.Observation, underway bool) (best form, found bool) {
	bestScore := 0
	for number := range len(obs.Forms) + 1 {
		if f, score := readForm(obs, number, underway); score > bestScore {
			best, bestScore = f, score
		}
	}
	return best, bestScore > 0
}

func readForm(obs *ui.Observation, number int, underway bool) (form, int) {
	f := form{user: -1, password: -1, remember: -1, button: buttonOf(obs, number)}
	texts, passwords := f.readFields(obs, number, underway)
	const maxTexts = 3 // a name, and perhaps a server and a database
	if f.button >= 0 {
		button := &obs.Widgets[f.button]
		// A password may also be asked for to delete the account, and must never be typed there.
		if f.labelled = guide.LogsIn(button); !f.labelled && (guide.SignsUp(button) || guide.Alters(button)) {
			return f, 0
		}
	}
	if passwords > 1 || texts > maxTexts || passwords == 1 && !f.labelled && obs.Widgets[f.password].Input.Autocomplete == "new-password" {
		return f, 0
	}
	score := 0
	if f.labelled {
		score = 2
	}
	f.labelled = f.labelled || aboutLogin(obs)
	switch {
	case f.password >= 0:
		return f, score + 4
	case len(f.code) > 0:
		return f, score + 3
	case f.user < 0 || texts > 1:
		return f, 0
	case score > 0 || obs.Widgets[f.user].Input.Autocomplete == "username":
		return f, score + 1
	case (f.labelled || underway) && f.button >= 0 && onwardWords.In(phrase.Of(obs.Widgets[f.button].Label)):
		return f, 1
	}
	return f, 0
}

func (f *form) readFields(obs *ui.Observation, number int, underway bool) (texts, passwords int) {
	userRank := 0
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		if w.Form != number || w.Obstacle != "" || w.Role != "textbox" && w.Role != "checkbox" {
			continue
		}
		words := phrase.Of(w.Label, w.Field, w.ID)
		switch {
		case w.Role == "checkbox":
			if rememberWords.In(words) {
				f.remember = i
			}
		case w.Input == nil || w.Input.Type == "search":
		case w.Input.Autocomplete == "one-time-code" || codeWords.In(words) ||
			underway && w.Input.Type != "password" && (looseCode.In(words) || w.Input.MaxLength == 1):
			f.code = append(f.code, i)
		case w.Input.Type == "password":
			f.password = i
			passwords++
		default:
			texts++
			if rank := rankAsUser(w, words, f.password < 0); rank >= userRank && rank > 0 {
				f.user, userRank = i, rank
			}
		}
	}
	if f.password < 0 && userRank < 2 {
		f.user = -1
	}
	return texts, passwords
}

func rankAsUser(w *ui.Widget, words phrase.Text, beforePassword bool) int {
	switch {
	case strings.Contains(w.Input.Autocomplete, "username"):
		return 4
	case !beforePassword:
		return 0
	case w.Input.Type == "email" || words.Has("username") || words.Has("user"):
		return 3
	case userWords.In(words) || userWords.In(phrase.Of(w.Input.Placeholder)):
		return 2
	}
	return 1
}

// buttonOf returns the button that sends a form onwards, or -1.
func buttonOf(obs *ui.Observation, number int) int {
	best, bestRank := -1, 0
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		if w.Form != number || w.Obstacle == ui.Covered || !w.Submits && w.Role != "button" {
			continue
		}
		label, rank := phrase.Of(w.Label), 0
		if w.Submits {
			rank++
		}
		if guide.LogsIn(w) || number > 0 && onwardWords.In(label) {
			rank += 2
		}
		if rank > bestRank && !sidelineWords.In(label) {
			best, bestRank = i, rank
		}
	}
	return best
}

// aboutLogin reports whether the page's address, title or heading names a login.
func aboutLogin(obs *ui.Observation) bool {
	return guide.NamesLogin(obs.Location) || guide.NamesLogin(obs.Title) || slices.ContainsFunc(obs.Headings, guide.NamesLogin)
}

// stage names what a form asks for, to tell when it is asked for again.
func (f *form) stage() string {
	switch {
	case f.password >= 0:
		return "password"
	case len(f.code) > 0:
		return "one-time code"
	}
	return "user name"
}

var accountMenu = phrase.NewSet("account, my account, user, user menu, profile, menu, konto, compte, cuenta")

// wayIn returns a control that may lead to the login form and is not among
// those tried, or -1.
func wayIn(obs *ui.Observation, tried map[ui.Locator]bool) int {
	for _, likely := range []func(*ui.Widget) bool{
		guide.LogsIn,
		func(w *ui.Widget) bool { return guide.NamesLogin(w.Link) },
		func(w *ui.Widget) bool { return w.Input == nil && accountMenu.Is(phrase.Of(w.Label)) },
	} {
		for i := range obs.Widgets {
			if w := &obs.Widgets[i]; !tried[w.Locator] && (w.Obstacle == "" || w.Obstacle == ui.Outside) && likely(w) {
				return i
			}
		}
	}
	return -1
}
