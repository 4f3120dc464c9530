package demo

import "strings"

// A Fault is one planted fault. It has one cause and one symptom.
type Fault struct {
	Name string
	// Recipe is the shortest way to it from the start page, and what goes wrong.
	Recipe string
	// Steps is the length of that way. A filled and submitted form is one step, and
	// opening the start page is none.
	Steps int
	// Mark occurs in the message or the URL of this fault's finding, and of no other.
	Mark string
}

// Matches reports whether a finding with this message and URL is about the fault.
func (f Fault) Matches(message, url string) bool {
	return strings.Contains(message, f.Mark) || strings.Contains(url, f.Mark)
}

// Faults lists what Options.Faults switches on, shallowest first.
var Faults = []Fault{
	{"sort", "Sort by Top rated: an uncaught TypeError.", 1, "'stars'"},
	{"search", "Search for text with a tag in it: the tag comes back as live markup.", 1, "/search"},
	{"returns", "Help, Returns policy: the link answers 404.", 2, "/help/returns"},
	{"stock", "Open a tea, Check store stock: an unhandled rejection.", 2, "'join'"},
	{"wrap", "Add a tea to the cart, Add gift wrap: its price shows as NaN.", 2, "NaN"},
	{"track", "Orders, track an unknown order: a database error shows on the page.", 2, "SQLSTATE"},
	{"guide", "Open a tea, Brewing guide, Show in Fahrenheit: an uncaught RangeError.", 3, "toFixed"},
	{"wishlist", "Open a tea, Save for later, and undo it: an error on the console.", 3, "Wishlist"},
	{"bulk", "Add a tea to the cart, then One more three times: status 500.", 4, "/cart/more"},
	{"express", "Add a tea, Checkout, address, Express delivery, Place order: status 500.", 5, "/checkout/place"},
}
