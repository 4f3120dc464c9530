package dynamic

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// The overview, an account's two tabs with and without transactions, the calendar,
// the open-account form and its result, three forms with and without an error, a
// receipt, the payees with and without an error, and a payee with and without its dialog.
const bankScreens = 1 + 3 + 1 + 2 + 6 + 1 + 2 + 2

type bank struct {
	*site
	accounts []*account
	payees   []named
}

type account struct {
	Number       int
	Balance      string
	Transactions []string
}

func newBank() http.Handler {
	b := &bank{site: newSite("bank.html"), payees: []named{name("City Water"), name("Northern Gas"), name("Alice"), name("Landlord")}}
	for range 3 {
		b.open()
	}
	for range 45 {
		b.book(b.accounts[0])
	}
	b.mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { b.show(w, page{Body: "overview", Data: b.shown()}) })
	b.mux.HandleFunc("/accounts/{number}", b.account)
	b.mux.HandleFunc("/calendar", b.calendar)
	b.mux.HandleFunc("/payees/{slug}", b.payee)
	b.mux.HandleFunc("/opened/{number}", func(w http.ResponseWriter, r *http.Request) {
		b.show(w, page{Body: "opened", Subject: r.PathValue("number")})
	})
	b.mux.HandleFunc("/receipt", func(w http.ResponseWriter, r *http.Request) {
		b.show(w, page{Body: "receipt", Subject: r.FormValue("ref")})
	})
	b.forms()
	return b
}

func (b *bank) forms() {
	view := func(body string) func() page { return func() page { return page{Body: body, Data: b.shown()} } }
	pay := func(*http.Request) string {
		b.book(b.accounts[0])
		return "/receipt?ref=" + random()
	}
	b.form("/open", view("open"), nil, func(*http.Request) string { return "/opened/" + strconv.Itoa(b.open().Number) })
	b.form("/transfer", view("transfer"), []string{"amount"}, pay)
	b.form("/billpay", view("billpay"), []string{"payee", "phone", "amount"}, pay)
	b.form("/profile", view("profile"), []string{"street", "phone"}, func(*http.Request) string { return "/" })
	b.form("/payees", func() page { return page{Body: "payees", Data: append(b.payees[:4:4], latest(b.payees[4:], 8)...)} },
		[]string{"name"}, func(r *http.Request) string {
			b.payees = append(b.payees, name(r.FormValue("name")))
			return "/payees/" + latest(b.payees, 1)[0].Slug
		})
}

func (b *bank) shown() []*account { return append(b.accounts[:2:2], latest(b.accounts[2:], 8)...) }

func (b *bank) open() *account {
	a := &account{Number: 12345 + 111*len(b.accounts), Balance: "$0.00"}
	b.accounts = append(b.accounts, a)
	return a
}

func (b *bank) book(a *account) {
	a.Transactions = append(a.Transactions, random())
	a.Balance = fmt.Sprintf("$%.2f", rand.Float64()*5000)
}

func (b *bank) account(w http.ResponseWriter, r *http.Request) {
	const perPage = 10
	for _, a := range b.accounts {
		if strconv.Itoa(a.Number) != r.PathValue("number") {
			continue
		}
		last := max(0, len(a.Transactions)-1) / perPage
		at, _ := strconv.Atoi(r.FormValue("page"))
		at = max(0, min(at, last))
		var pager []int
		for n := max(0, at-3); n <= min(last, at+3); n++ {
			pager = append(pager, n)
		}
		p := page{Body: "account", Subject: r.PathValue("number"), Data: map[string]any{
			"Rows": a.Transactions[at*perPage : min(len(a.Transactions), (at+1)*perPage)], "Pager": pager,
		}}
		if len(a.Transactions) == 0 {
			p.Screen = "account empty"
		}
		b.show(w, p)
		return
	}
	b.missing(w)
}

func (b *bank) calendar(w http.ResponseWriter, r *http.Request) {
	month, err := time.Parse("2006-01", r.FormValue("month"))
	if err != nil {
		month = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	var weeks [][]time.Time
	for day := month; day.Month() == month.Month(); day = day.AddDate(0, 0, 1) {
		if len(weeks) == 0 || day.Weekday() == time.Monday {
			weeks = append(weeks, nil)
		}
		weeks[len(weeks)-1] = append(weeks[len(weeks)-1], day)
	}
	b.show(w, page{Body: "calendar", Subject: month.Format("January 2006"), Data: map[string]any{
		"Weeks": weeks, "Around": []time.Time{month.AddDate(0, -1, 0), month.AddDate(0, 1, 0)},
	}})
}

func (b *bank) payee(w http.ResponseWriter, r *http.Request) {
	if payee, found := find(b.payees, r.PathValue("slug")); found {
		b.show(w, page{Body: "payee", Subject: payee.Name, Data: payee})
		return
	}
	b.missing(w)
}
