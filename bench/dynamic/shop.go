package dynamic

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
)

// The home page with its menu shut and open, a category, a product, the cart empty
// and full, the payment form with and without an error, an order, the customer's
// page, its two address forms with and without an error, and a missing page.
const shopScreens = 2 + 1 + 1 + 2 + 2 + 1 + 1 + 4 + 1

type shop struct {
	*site
	products  []named
	cart      []named
	orders    []int
	addresses map[string]string
}

func newShop() http.Handler {
	s := &shop{site: newSite("shop.html"), orders: []int{1001}, addresses: map[string]string{"billing": "Mill Lane", "shipping": "High Street"}}
	for _, colour := range []string{"Red", "Green", "Blue", "Grey", "Black"} {
		for _, thing := range []string{"satchel", "backpack", "wallet", "suitcase", "belt", "purse"} {
			s.products = append(s.products, name(colour+" "+thing))
		}
	}
	s.mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { s.show(w, page{Body: "home", Data: s.offers(3)}) })
	s.mux.HandleFunc("/category", func(w http.ResponseWriter, r *http.Request) {
		s.show(w, page{Body: "category", Subject: r.FormValue("page"), Data: s.offers(2 + rand.IntN(8))})
	})
	s.mux.HandleFunc("/products/{slug}", s.product)
	s.mux.HandleFunc("/cart", s.showCart)
	s.mux.HandleFunc("/orders/{number}", func(w http.ResponseWriter, r *http.Request) {
		s.show(w, page{Body: "order", Subject: r.PathValue("number")})
	})
	s.mux.HandleFunc("/customer", func(w http.ResponseWriter, _ *http.Request) {
		s.show(w, page{Body: "customer", Data: map[string]any{"Addresses": s.addresses, "Orders": latest(s.orders, 8)}})
	})
	s.forms()
	return s
}

func (s *shop) forms() {
	s.form("/payment", func() page { return page{Body: "payment", Subject: strconv.Itoa(1001 + len(s.orders)), Data: price()} },
		[]string{"holder", "card"}, func(*http.Request) string {
			s.cart, s.orders = nil, append(s.orders, 1001+len(s.orders))
			return "/orders/" + strconv.Itoa(latest(s.orders, 1)[0])
		})
	for kind := range s.addresses {
		s.form("/customer/"+kind, func() page { return page{Body: "address", Screen: kind, Subject: s.addresses[kind]} },
			[]string{"street"}, func(r *http.Request) string {
				s.addresses[kind] = name(r.FormValue("street")).Name
				return "/customer"
			})
	}
}

func price() string { return fmt.Sprintf("$%.2f", rand.Float64()*200) }

type priced struct {
	named
	Price string
}

// offers returns n products, others each time.
func (s *shop) offers(n int) (offers []priced) {
	for _, i := range rand.Perm(len(s.products))[:n] {
		offers = append(offers, priced{s.products[i], price()})
	}
	return offers
}

func (s *shop) product(w http.ResponseWriter, r *http.Request) {
	product, found := find(s.products, r.PathValue("slug"))
	switch {
	case !found:
		s.missing(w)
	case r.Method == http.MethodPost:
		s.cart = append(latest(s.cart, 5), product)
		http.Redirect(w, r, "/cart", http.StatusSeeOther)
	default:
		s.show(w, page{Body: "product", Subject: product.Name, Data: priced{product, price()}})
	}
}

func (s *shop) showCart(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		s.cart = slices.DeleteFunc(s.cart, func(n named) bool { return n.Slug == r.FormValue("remove") })
		http.Redirect(w, r, "/cart", http.StatusSeeOther)
		return
	}
	p := page{Body: "cart", Subject: price(), Data: s.cart}
	if len(s.cart) == 0 {
		p.Screen = "cart empty"
	}
	s.show(w, p)
}
