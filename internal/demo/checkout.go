package demo

import (
	"net/http"
	"net/mail"
	"slices"
	"strconv"
)

const firstOrder = 1001

var (
	stages        = []string{"address", "delivery", "review"}
	deliveryCents = map[string]int{"standard": 400, "express": 1200}
)

type order struct {
	Number   int
	Basket   basket
	Address  map[string]string
	Delivery string
}

// DeliveryCents is the price of delivery.
func (o order) DeliveryCents() int { return deliveryCents[o.Delivery] }

// Cents is the whole price.
func (o order) Cents() int { return o.Basket.Cents() + o.DeliveryCents() }

func (v *visitor) draft() order {
	number := firstOrder
	if len(v.orders) > 0 {
		number = v.orders[0].Number + 1
	}
	return order{number, v.basket, v.address.Values, v.delivery}
}

// missingBefore returns the page that the visitor must finish before a stage, if any.
func (v *visitor) missingBefore(stage string) string {
	switch {
	case len(v.basket.Lines) == 0:
		return "/cart"
	case stage != "address" && v.address.Values == nil:
		return "/checkout/address"
	case stage == "review" && v.delivery == "":
		return "/checkout/delivery"
	}
	return ""
}

func (s *shop) checkout(r *http.Request, v *visitor) view {
	stage := r.PathValue("stage")
	if !slices.Contains(stages, stage) {
		return redirect("/checkout/review")
	}
	if page := v.missingBefore(stage); page != "" {
		return redirect(page)
	}
	return view{Template: stage, Title: "Checkout", Data: v.draft()}
}

func (s *shop) address(r *http.Request, v *visitor) view {
	f := readForm(r, "name", "email", "street", "city")
	_, err := mail.ParseAddress(f.Values["email"])
	f.require("email", err == nil, "Please enter a mail address, such as name@example.com.")
	if len(f.Complaints) > 0 {
		v.rejected = f
		return redirect("/checkout/address")
	}
	v.address = f
	return redirect("/checkout/delivery")
}

func (s *shop) delivery(r *http.Request, v *visitor) view {
	f := readForm(r, "delivery")
	if _, ok := deliveryCents[f.Values["delivery"]]; !ok {
		f.Complaints["delivery"] = "Please choose a delivery."
		v.rejected = f
		return redirect("/checkout/delivery")
	}
	v.delivery = f.Values["delivery"]
	return redirect("/checkout/review")
}

func (s *shop) place(_ *http.Request, v *visitor) view {
	if page := v.missingBefore("review"); page != "" {
		return redirect(page)
	}
	if s.faults && v.delivery == "express" {
		return failed
	}
	placed := v.draft()
	v.orders = newestFirst(placed, v.orders)
	v.basket, v.address, v.delivery = basket{}, form{}, ""
	return redirect("/orders/" + strconv.Itoa(placed.Number))
}

func (v *visitor) findOrder(number string) int {
	return slices.IndexFunc(v.orders, func(o order) bool { return strconv.Itoa(o.Number) == number })
}

func (s *shop) orders(r *http.Request, v *visitor) view {
	number := typed(r, "number")
	if v.findOrder(number) >= 0 {
		return redirect("/orders/" + number)
	}
	return view{Template: "orders", Title: "Your orders", Data: map[string]any{"Orders": v.orders, "Unknown": number != ""}}
}

func (s *shop) order(r *http.Request, v *visitor) view {
	i := v.findOrder(r.PathValue("id"))
	if i < 0 {
		return redirect("/orders")
	}
	return view{Template: "order", Title: "Your order", Data: v.orders[i]}
}
