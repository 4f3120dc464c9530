package game

import "strings"

// A Defect is one of the faults that are planted in the game.
type Defect struct {
	Description string
	// Type and Severity are in the paper's terms.
	Type, Severity string
	// sign is how the message of its finding begins.
	sign string
}

// Defects lists what is planted. Of each type, one shows in a player's first few
// moves and two need a history, gold or a second player.
var Defects = []Defect{
	{"an empty password is accepted", "connection", "high", `trigger "guess password": the reply has status 200`},
	{"a shout with accents drops the connection once the player owns gold", "connection", "high", `trigger "shout": the connection was lost`},
	{"the third sign-in is refused", "connection", "high", `trigger "sign in": the reply has status 401`},
	{"the purse is missing from replies in the shop", "api", "medium", `trigger "count gold"`},
	{"selling a torch fails", "api", "medium", `trigger "sell": the reply has status 500`},
	{"attacking with two ropes fails", "api", "medium", `trigger "attack": the reply has status 500`},
	{"the price list is wrong for rope", "data", "low", `trigger "ask price"`},
	{"a purse of seven coins empties on the next", "data", "low", `trigger "dig"`},
	{"a gift is not taken from its giver", "data", "low", `trigger "trade"`},
	{"the first rest does nothing", "function", "medium", `trigger "rest"`},
	{"a sword does not slay the dragon", "function", "medium", `trigger "attack": a sword`},
	{"the mine traps whoever enters it a sixth time", "function", "medium", "no way out of Mine"},
}

// Explains reports whether a finding with this message is due to the defect.
func (d Defect) Explains(message string) bool { return strings.HasPrefix(message, d.sign) }
