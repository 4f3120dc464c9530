package guide

import (
	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

var (
	logOut = phrase.NewSet(`*logout, log out, *logoff, log off, *signout, sign out, sign off, log me out, sign me out, end session, lock screen,
		switch user, switch account, impersonate, log in as, login as, sign in as,
		abmelden, ausloggen, *déconnexion, déconnecter, cerrar sesión, desconectar, sair, terminar sessão, encerrar sessão, esci, disconnetti,
		uitloggen, afmelden, logga ut, logg ut, log ud, kirjaudu ulos, *wyloguj, odhlásit, çıkış yap, oturumu kapat, выйти, выход, вийти,
		*ログアウト, *サインアウト, *退出登录, *登出, *注销, *로그아웃`)
	logIn = phrase.NewSet(`login, log in, logon, log on, signin, sign in, sign on, anmelden, einloggen, connexion, se connecter,
		iniciar sesión, acceder, entrar, accedi, inloggen, aanmelden, logga in, logg inn, log ind, kirjaudu, *zaloguj, přihlásit, giriş yap,
		войти, вход, увійти, *ログイン, *サインイン, *登录, *登入, *로그인`)
	signUp = phrase.NewSet(`sign up, signup, register, registration, create account, create an account, create your account, join, get started,
		registrieren, konto erstellen, inscrire, inscription, créer un compte, registrarse, crear cuenta, registrati, registreren, регистрация, *登録, *注册`)
	removal = phrase.NewSet(`delete, deletion, remove, destroy, drop, erase, purge, wipe, truncate, trash, discard, clear, empty, reset, revoke, terminate, uninstall, del,
		löschen, entfernen, supprimer, effacer, eliminar, borrar, elimina, excluir, apagar, verwijderen, radera, usuń, удалить, *削除, *删除, *삭제`)
	// quitting is the whole label of a control that ends a desktop app.
	quitting = phrase.NewSet("quit, exit, beenden, quitter, salir, afsluiten")
	// renaming moves data away from the addresses by which it is known.
	renaming = phrase.NewSet("rename, umbenennen, renommer, renombrar, hernoemen")
	// ending is what, besides removal, takes an account or a key out of use.
	ending = phrase.NewSet(`deactivate, disable, close, suspend, leave, ban, block, lock, archive, transfer ownership, regenerate, rotate, roll, unlink,
		cancel account, cancel my account, deaktivieren, schließen, verlassen, kündigen, désactiver, fermer, quitter, desactivar, cerrar, *退会`)
	changing = phrase.NewSet(`change, edit, update, rename, save, set, enable, demote, role, ändern, bearbeiten, modifier, changer, cambiar, editar, wijzigen, изменить, *変更, *修改`)
	adding   = phrase.NewSet("add, create, new user, invite, hinzufügen, anlegen, ajouter, créer, añadir, crear, toevoegen")

	ownThings = phrase.NewSet(`account, profile, workspace, organization, organisation, org, tenant, my data, my user,
		konto, benutzerkonto, profil, compte, cuenta, perfil, conta, profilo, profiel, аккаунт, учетную запись, профиль, *アカウント, *退会, *账户, *帐户, *账号, *계정`)
	// teams are the run's own only when it leaves one; deleting one is ordinary.
	leaving     = phrase.NewSet("leave team, leave group, delete this team, delete my team, transfer ownership")
	promoting   = phrase.NewSet("make primary, as primary, set primary, make main, as main, primär, primäre, principale, principal")
	mail        = phrase.NewSet("*email, e mail, courriel, correo")
	leave       = phrase.NewSet("leave, verlassen, quitter, abandonar, verlaten")
	memberships = phrase.NewSet("org, orgs, *organization, *organisation, workspace, workspaces, teams, groups")
	keys        = phrase.NewSet(`api key, api keys, apikey, access key, access keys, secret key, ssh key, ssh keys, gpg key, gpg keys, email addresses, token, tokens, client secret, passkey, passkeys,
		sessions, other session, this session, current session, 2 fa, mfa, two factor, authenticator, recovery codes, password, passwort, mot de passe, contraseña`)
	aboutSelf = phrase.NewSet(`profile, my account, your account, account settings, account details, user settings, personal details, personal information, me,
		profil, mein konto, mon compte, mi cuenta, perfil, profilo, profiel, профиль, *プロフィール, *个人资料`)
	aboutUsers = phrase.NewSet(`user, users, usermanager, member, members, people, accounts, staff, team, admins, administrators,
		*benutzer, utilisateur, utilisateurs, usuario, usuarios, utenti, gebruikers, пользователи, *ユーザー, *用户`)
	identifying = phrase.NewSet(`user, username, userid, login, *email, e mail, mail, benutzername, identifiant, usuario, correo, courriel, логин`)
	oldPassword = phrase.NewSet("current, old, oldpass, oldpassword, existing, aktuelles, altes, actuel, ancien, actual, huidig, текущий, *現在, *当前")
	// accessRules are settings that decide who can log in.
	accessRules = phrase.NewSet(`authtype, auth type, auth backend, authentication backend, authentication method, authentication provider,
		access control, require two factor, require 2 fa, enforce sso, allowed ips, ip allowlist`)
	superuser   = phrase.NewSet("superuser, super user")
	secretNames = phrase.NewSet("*passw, pass, pwd, passphrase, secret, token, api key, apikey, mot de passe, contraseña, пароль")
)

func namesSecret(key string) bool { return secretNames.In(phrase.Of(key)) }

// wordsOf returns what names a control. Its classes count only where it has no
// label, as with an icon.
func wordsOf(w *ui.Widget) phrase.Text {
	if len(w.Label) > len("×") {
		return phrase.Of(w.Label, w.TestID, w.ID, w.Field)
	}
	return phrase.Of(w.Label, w.TestID, w.ID, w.Field, w.Class)
}

// Destructive reports whether a control looks as if it removes or renames something, or ends the app.
func Destructive(w *ui.Widget) bool {
	return w.Input == nil && (removal.In(wordsOf(w)) || removal.In(phrase.Of(w.Link)) || renaming.In(wordsOf(w)) || quitting.Is(phrase.Of(w.Label)))
}

// LogsOut reports whether a control looks as if it ends the session.
func LogsOut(w *ui.Widget) bool {
	return w.Input == nil && (logOut.In(wordsOf(w)) || logOut.In(phrase.Of(w.Link)))
}

// LogsIn reports whether a control's label is an offer to log in, and little more.
func LogsIn(w *ui.Widget) bool {
	const longest = len("Sign in with your email address")
	return w.Input == nil && len(w.Label) <= longest && logIn.In(phrase.Of(w.Label))
}

// SignsUp reports whether a control looks as if it makes a new account.
func SignsUp(w *ui.Widget) bool { return w.Input == nil && signUp.In(phrase.Of(w.Label)) }

// Alters reports whether a control's label says that it adds, changes or removes something.
func Alters(w *ui.Widget) bool {
	label := phrase.Of(w.Label)
	return removes(label) || changing.In(label) || adding.In(label)
}

// OnlyLogsIn reports whether a control's label is an offer to log in, alone or
// with one to sign up.
func OnlyLogsIn(w *ui.Widget) bool {
	return LogsIn(w) && (logIn.Is(phrase.Of(w.Label)) || SignsUp(w))
}

// NamesLogin reports whether a title or URL speaks of logging in.
func NamesLogin(s string) bool { return logIn.In(phrase.Of(s)) }
