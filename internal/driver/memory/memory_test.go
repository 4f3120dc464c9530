package memory

import (
	"testing"

	"github.com/rummage-test/rummage/internal/driver/drivertest"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

func TestContract(t *testing.T) {
	screens := []Screen{
		{Fields: []Field{{Label: "Name"}, {Label: "Agree", Checkbox: true}}, Buttons: []Button{
			{Label: "Greet", Says: "Hello, {Name}"}, {Label: "Locked", Disabled: true}, {Label: "Next", To: []int{1}},
			{Label: "Fail", Events: []ui.Event{{Kind: ui.Exception, Message: "planted"}}},
		}},
		{Buttons: []Button{{Label: "Previous", To: []int{0}}}},
	}
	drivertest.Run(t, func(_ *testing.T, vault *secret.Vault) ui.Driver { return New(&App{Screens: screens, Vault: vault}) })
}
