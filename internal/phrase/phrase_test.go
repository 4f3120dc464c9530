package phrase

import "testing"

func TestOf(t *testing.T) {
	for in, want := range map[string]Text{
		"Log Out": "log out", "/user/logOut?x=1": "user log out x 1", "Déconnexion!": "deconnexion", "line2_address": "line 2 address", " -- ": "",
	} {
		if got := Of(in); got != want {
			t.Errorf("Of(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestSet(t *testing.T) {
	set := NewSet("log out, *passw, *ログアウト")
	for in, want := range map[string]bool{
		"Please log out now": true, "oldPasswort": true, "今すぐログアウトする": true, "blog outline": false, "log outer": false, "": false,
	} {
		if got := set.In(Of(in)); got != want {
			t.Errorf("In(%q) = %v", in, got)
		}
	}
	if !set.Is(Of("LOG OUT")) || set.Is(Of("log out now")) {
		t.Error("Is must match whole texts only")
	}
}

func TestCut(t *testing.T) {
	for in, want := range map[string]string{"": "", "abc": "abc", "abcd": "abc…", "日本語": "日本語", "日本語です": "日本語…", "ab cd": "ab…"} {
		if got := Cut(in, 3); got != want {
			t.Errorf("Cut(%q, 3) = %q, want %q", in, got, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	if got, want := Printable("a\x1b[2J\tb\r\n\u202ec"), "a\uFFFD[2J\tb\n\uFFFDc"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
