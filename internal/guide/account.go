package guide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

const (
	logsOut        = "it logs out; `permit: [logout]` allows that"
	logsInAgain    = "it would replace the run's session; `permit: [logout]` allows that"
	changesAccount = "it may change the run's own account; `permit: [account]` allows that"
)

// A page is an observation as the rules about the run's own account see it.
type page struct {
	obs      *ui.Observation
	settings *Settings
	// accounts has the run's user names, also as they are observed if they hold a password, as with admin and admin.
	accounts []string
	// signedIn is also set with no login in the config, if the page offers to log out.
	signedIn bool
	// topic holds the words of the location and headings.
	topic phrase.Text
	// aboutUsers is set where the topic is users, and listsOwn if the run's own may be among them.
	aboutUsers, listsOwn bool
	// editsOwn is set where a user is being edited, and that is the run's own.
	editsOwn bool
	// rowSizes counts the controls by list and row, where the topic is users.
	rowSizes map[[2]int]int
}

// protect gives the reason, if any, for which each widget is left alone by default.
func protect(obs *ui.Observation, s *Settings) []string {
	reasons := make([]string, len(obs.Widgets))
	p := page{obs: obs, settings: s, signedIn: s.SignedIn, topic: phrase.Of(append([]string{obs.Location}, obs.Headings...)...)}
	for _, name := range s.Accounts {
		if p.accounts = append(p.accounts, name); s.Vault != nil {
			p.accounts = append(p.accounts, s.Vault.Redact(name))
		}
	}
	if p.aboutUsers = aboutUsers.In(p.topic); p.aboutUsers {
		p.listsOwn, p.rowSizes = p.hidesRows(), map[[2]int]int{}
		for i := range obs.Widgets {
			p.rowSizes[[2]int{obs.Widgets[i].List, obs.Widgets[i].Row}]++
		}
	}
	for i := range obs.Widgets {
		if w := &obs.Widgets[i]; LogsOut(w) || p.sendsLogout(w) || listsLogout(w) {
			p.signedIn = true
			if !s.permits(PermitLogout) {
				reasons[i] = logsOut
			}
		}
		p.listsOwn = p.listsOwn || p.inOwnRow(&obs.Widgets[i])
	}
	forms := make([]string, len(obs.Forms)+1)
	for form := range obs.Forms {
		shape := p.shapeOf(form + 1)
		forms[form+1] = p.judgeForm(shape, form+1)
		p.editsOwn = p.editsOwn || p.aboutUsers && shape.namesOwn
	}
	for i := range obs.Widgets {
		w := &obs.Widgets[i]
		if w.Submits || input.Takes(w) {
			reasons[i] = cmp.Or(reasons[i], forms[w.Form])
		}
		if reasons[i] == "" && !s.permits(PermitAccount) && p.harms(w) {
			reasons[i] = changesAccount
		}
	}
	return reasons
}

func (p *page) sendsLogout(w *ui.Widget) bool {
	return w.Submits && w.Form > 0 && logOut.In(phrase.Of(p.obs.Forms[w.Form-1].Link)) && !LogsIn(w)
}

// listsLogout recognises a menu in the form of a select.
func listsLogout(w *ui.Widget) bool {
	const longestMenu = 30
	return w.Input != nil && len(w.Input.Options) <= longestMenu &&
		slices.ContainsFunc(w.Input.Options, func(o ui.Option) bool { return logOut.Is(phrase.Of(o.Label)) })
}

var everybody = phrase.NewSet("all, everyone, alle, tous, tout, todos")

var mine = phrase.NewSet("my, your, mein, meine, meinen, mon, mi, minha, mio, mijn, мой")

// harms reports whether a control, by itself, may end or change the run's account.
func (p *page) harms(w *ui.Widget) bool {
	words := wordsOf(w)
	if p.signedIn && p.inOwnRow(w) {
		return w.Role != "link" || removes(words) || removes(phrase.Of(w.Link)) || changing.In(words) && w.Link == ""
	}
	if p.signedIn && p.listsOwn && (selectsAll(w, words) || everybody.In(words) && removes(words)) {
		return true
	}
	if w.Input != nil && w.Role != "checkbox" && w.Role != "switch" {
		return false
	}
	if p.signedIn && (p.removesTopic(w) || p.swapsMail(w)) {
		return true
	}
	// A row of a table of accounts is somebody else's, or a bank's.
	if w.Context != "" && w.List > 0 && p.obs.Lists[w.List-1].Kind == "table" && !mine.In(words) {
		return p.signedIn && removes(words) && (keys.In(words) || keys.In(p.topic))
	}
	if removes(words) && ownThings.In(words) && !harmless.In(words) || leaving.In(words) {
		return p.signedIn || mine.In(words)
	}
	return p.signedIn && p.harmsInContext(w, words)
}

// selectsAll reports whether a widget may tick every row. The one in a table's head often has no name.
func selectsAll(w *ui.Widget, words phrase.Text) bool {
	return w.Role == "checkbox" && (everybody.In(words) || w.Label == "" && w.Context == "" || strings.Contains(w.Path, "thead>"))
}

// removesTopic reports whether a control says only "Delete" or "Leave", on a page
// about the run's own user, its keys or what it is a member of.
func (p *page) removesTopic(w *ui.Widget) bool {
	label := phrase.Of(w.Label)
	if !removal.Is(label) && !ending.Is(label) || declining.Is(label) {
		return false
	}
	if leave.Is(label) {
		return w.Role != "link" && p.obs.Layer == "" && (p.aboutUsers || memberships.In(p.topic))
	}
	path, _, _ := strings.Cut(p.obs.Location, "?")
	return p.editsOwn && w.List == 0 || keys.In(phrase.Of(append([]string{path}, p.obs.Headings...)...))
}

// swapsMail reports whether a control makes another of the account's mail addresses its main one.
func (p *page) swapsMail(w *ui.Widget) bool {
	return promoting.In(phrase.Of(w.Label)) && (mail.In(p.topic) || mail.In(phrase.Of(destination(p.obs, w))) || strings.Contains(w.Context, "@"))
}

// harmless are things of an account's that can go while it stays.
var harmless = phrase.NewSet("photo, picture, image, avatar, menu, dialog, panel, filter, filters, search")

func removes(words phrase.Text) bool { return removal.In(words) || ending.In(words) }

var (
	declining = phrase.NewSet("cancel, no, back, close, keep, abbrechen, annuler, cancelar")
	ownPaths  = phrase.NewSet(`account delete, account close, account deactivate, account destroy, delete account, close account, deleteaccount,
		profile delete, delete profile, me delete, workspace delete, delete workspace, workspace leave`)
)

// harmsInContext judges a control whose label does not say what it acts on.
func (p *page) harmsInContext(w *ui.Widget, words phrase.Text) bool {
	if declining.Is(phrase.Of(w.Label)) {
		return false
	}
	if ownPaths.In(phrase.Of(destination(p.obs, w))) {
		return true
	}
	around := phrase.Of(w.Scope, w.ParentLabel, w.ParentID)
	if p.obs.Layer == "dialog" {
		// Every button of a dialog that asks "Delete your account?" may be the yes.
		around = phrase.Of(append([]string{w.Scope, w.ParentID}, p.obs.Headings...)...)
		if removes(around) && (ownThings.In(around) && !harmless.In(around) || keys.In(around)) {
			return true
		}
	}
	if w.Role == "switch" || w.Role == "checkbox" {
		return secondFactor.In(words)
	}
	return removes(words) && (keys.In(words) || w.Link == "" && (keys.In(around) || keys.In(p.topic) && w.List > 0))
}

var secondFactor = phrase.NewSet("2 fa, mfa, two factor, two step")

// inOwnRow reports whether a widget is in the run's own row of a list of users.
func (p *page) inOwnRow(w *ui.Widget) bool {
	if w.Context == "" || !p.aboutUsers || strings.HasPrefix(w.Scope, "navigation") || strings.HasPrefix(w.Scope, "banner") {
		return false
	}
	// A table that lays out the whole page has rows too.
	const mostControls = 12
	if p.rowSizes[[2]int{w.List, w.Row}] > mostControls {
		return false
	}
	row := phrase.Of(w.Context)
	return strings.Contains(strings.ToLower(w.Context), "(you)") ||
		slices.ContainsFunc(p.accounts, func(name string) bool { return row.Has(phrase.Of(name)) })
}

// hidesRows reports whether a list with checkboxes has rows that were not read, of which one may be the run's own.
func (p *page) hidesRows() bool {
	read := map[int]int{}
	for i := range p.obs.Widgets {
		if w := &p.obs.Widgets[i]; w.List > 0 && w.Role == "checkbox" {
			read[w.List] = max(read[w.List], w.Row+1)
		}
	}
	for list, rows := range read {
		if rows < p.obs.Lists[list-1].Rows {
			return true
		}
	}
	return false
}

// A shape is what a form holds, as far as accounts go.
type shape struct {
	passwords, texts int
	asksOldPassword  bool
	// identifies is set if it has a field for a user name or mail address, and
	// namesOwn if such a field holds the run's own.
	identifies, prefilled, namesOwn bool
	setsAccess                      bool
	logsIn, signsUp, adds           bool
}

func (p *page) shapeOf(form int) shape {
	var s shape
	for i := range p.obs.Widgets {
		w := &p.obs.Widgets[i]
		if w.Form != form {
			continue
		}
		words := phrase.Of(w.Label, w.Field, w.ID)
		switch {
		case w.Submits:
			s.logsIn, s.signsUp, s.adds = s.logsIn || LogsIn(w), s.signsUp || SignsUp(w), s.adds || adding.In(phrase.Of(w.Label))
		case w.Input == nil:
		case w.Input.Type == "password":
			s.passwords++
			s.asksOldPassword = s.asksOldPassword || oldPassword.In(words)
		default:
			// A checkbox makes one user a superuser, while any other field says who is.
			s.setsAccess = s.setsAccess || accessRules.In(words) || w.Role != "checkbox" && superuser.In(words)
			if w.Role != "textbox" {
				continue
			}
			s.texts++
			if w.Input.Type == "email" || identifying.In(words) {
				s.identifies, s.prefilled = true, s.prefilled || w.Value != ""
				s.namesOwn = s.namesOwn || slices.ContainsFunc(p.accounts, func(name string) bool { return strings.EqualFold(name, w.Value) })
			}
		}
	}
	return s
}

// judgeForm gives the reason, if any, for which a form is never sent.
func (p *page) judgeForm(s shape, form int) string {
	if s.passwords > 0 && (s.logsIn || s.signsUp) && !s.asksOldPassword {
		// Signing up mostly logs in, too. A guess at a lone password counts
		// against the run's own account.
		if p.settings.SignedIn && !p.settings.permits(PermitLogout) {
			return logsInAgain
		}
		return ""
	}
	if p.settings.permits(PermitAccount) {
		return ""
	}
	if s.asksOldPassword || p.signedIn && p.changesOwn(s, form) {
		return changesAccount
	}
	return ""
}

func (p *page) changesOwn(s shape, form int) bool {
	self := aboutSelf.In(p.topic) || aboutSelf.In(phrase.Of(p.obs.Forms[form-1].Link))
	switch {
	case s.setsAccess:
		return true
	case s.namesOwn:
		// A checkout or a contact form may be filled in with the user's address.
		return self || s.passwords > 0 || p.aboutUsers || settingsPage.In(p.topic)
	case s.passwords > 0:
		// A password with no name beside it is the user's own, new or to confirm.
		return s.texts == 0 || self || s.prefilled && !s.adds && len(p.settings.Accounts) == 0
	}
	return s.identifies && !s.adds && self
}

var settingsPage = phrase.NewSet("settings, account, preferences, einstellungen, konto, paramètres, compte, ajustes, cuenta")
