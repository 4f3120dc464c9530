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
