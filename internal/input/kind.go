package input

import (
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/phrase"
	"github.com/rummage-test/rummage/ui"
)

// A kind is the sort of value that a field asks for.
type kind int

const (
	// Free text.
	text kind = iota
	prose
	search
	identifier
	username
	fullName
	firstName
	lastName
	company
	street
	city
	region
	country
	coupon
	// Text with a format.
	password
	email
	link
	host
	phone
	postcode
	card
	expiry
	cvc
	iban
	oneTimeCode
	colour
	jsonText
	uuid
	query
	date
	birthday
	clock
	// Numbers.
	number
	quantity
	amount
	age
	year
	month
	port
	reference
	// Fields that are not typed in.
	choice
	picker
	radio
	checkbox
	slider
	file
)

func (k kind) free() bool    { return k <= coupon }
func (k kind) numeric() bool { return k >= number && k <= reference }
func (k kind) typed() bool   { return k < choice }

var byType = map[string]kind{
	"email": email, "url": link, "tel": phone, "password": password, "search": search, "color": colour,
	"date": date, "datetime-local": date, "month": date, "week": date, "time": clock,
	"range": slider, "file": file, "select": choice, "checkbox": checkbox, "radio": radio,
}

var byRole = map[string]kind{"checkbox": checkbox, "switch": checkbox, "radio": radio, "slider": slider, "file": file}

var byAutocomplete = map[string]kind{
	"name": fullName, "cc-name": fullName, "given-name": firstName, "family-name": lastName, "nickname": username,
	"username": username, "email": email, "tel": phone, "tel-national": phone, "url": link, "organization": company,
	"street-address": street, "address-line1": street, "address-level2": city, "address-level1": region,
	"country": country, "country-name": country, "postal-code": postcode, "cc-number": card, "cc-exp": expiry,
	"cc-csc": cvc, "cc-exp-month": month, "cc-exp-year": year, "bday": birthday, "one-time-code": oneTimeCode,
	"new-password": password, "current-password": password, "transaction-amount": amount,
}

// byWords is in order of precedence: "email address" is no street, and "card
// number" no plain number.
var byWords = []struct {
	kind  kind
	words *phrase.Set
}{
	{email, phrase.NewSet("*email, e mail, mail, correo, courriel, cc address, bcc, recipient, recipients, *メール, *邮箱, почта")},
	{search, phrase.NewSet("*search, q, find, filter, keyword, keywords, *suche, suchen, rechercher, recherche, buscar, zoeken, cerca, поиск, *検索, *搜索")},
	{link, phrase.NewSet("url, uri, website, web site, homepage, webhook, link, endpoint")},
	{host, phrase.NewSet("host, hostname, domain, server, smtp, proxy, ip, ipv")},
	{phone, phrase.NewSet("*phone, tel, mobile, fax, *telefon, teléfono, telefoon, sms, телефон, *電話, *电话")},
	{postcode, phrase.NewSet("zip, zipcode, postcode, post code, postal, plz, postleitzahl, cep, индекс, *郵便番号, *邮编")},
	{cvc, phrase.NewSet("cvc, cvv, csc, security code")},
	{expiry, phrase.NewSet("mm yy, mm yyyy, cc exp, card expiry, expiry")},
	{fullName, phrase.NewSet("cardholder, card holder, name on card, full name, fullname, real name, your name")},
	{card, phrase.NewSet("card number, cardnumber, credit card, card no, cc number, ccnum, kartennummer, tarjeta")},
	{iban, phrase.NewSet("iban")},
	{oneTimeCode, phrase.NewSet("otp, totp, verification code, one time, pin")},
	{coupon, phrase.NewSet("coupon, promo, voucher, discount code, gift code, invite code, gutschein, code, sku")},
	{birthday, phrase.NewSet("*birth, dob, *geburt, naissance, nacimiento")},
	{date, phrase.NewSet("date, *datum, fecha, deadline, due, yyyy, check in, check out, дата, *日付, *日期")},
	{clock, phrase.NewSet("time, hh mm, uhrzeit, heure, hora")},
	{colour, phrase.NewSet("color, colour, farbe, couleur")},
	{jsonText, phrase.NewSet("json")},
	{uuid, phrase.NewSet("uuid, guid")},
	{query, sqlWord},
	{username, phrase.NewSet("username, user name, user, userid, login, nickname, handle, benutzername, usuario, utilisateur")},
	{firstName, phrase.NewSet("first name, firstname, given name, forename, vorname, prénom, voornaam")},
	{lastName, phrase.NewSet("last name, lastname, surname, family name, nachname, apellido, apellidos, achternaam")},
	{company, phrase.NewSet("company, organization, organisation, firma, empresa, entreprise")},
	{city, phrase.NewSet("city, town, stadt, ort, ville, ciudad, город")},
	{region, phrase.NewSet("state, province, region, county")},
	{country, phrase.NewSet("country, land, pays, país")},
	{street, phrase.NewSet("street, address, straße, strasse, adresse, dirección, adres, адрес, *住所, *地址")},
	{quantity, phrase.NewSet("quantity, qty, count, number of, how many, guests, seats, copies, rows, *fields, columns, limit, anzahl, menge, cantidad, quantité")},
	{amount, phrase.NewSet("amount, price, cost, total, salary, budget, payment, balance, fee, betrag, preis, prix, montant, precio, importe")},
	{age, phrase.NewSet("age")},
	{year, phrase.NewSet("year, jahr, année")},
	{month, phrase.NewSet("month, monat, mois")},
	{port, phrase.NewSet("port")},
	{identifier, phrase.NewSet("slug, identifier, key, alias, namespace, tablename, table name, column, filename, file name, dbname, database, prefix, variable")},
	{reference, phrase.NewSet("account, account number, order number, order id, transaction id, invoice number, reference, tracking number")},
	{number, phrase.NewSet("number, num, size, width, height, weight, length, percent, rate, rating, score, duration, days, hours, minutes, stock, integer")},
}

// numericTypes stand beside the fields of generic record editors.
var numericTypes = phrase.NewSet("integer, int, bigint, real, float, double, decimal, numeric")

func classify(f *field) kind {
	if k, ok := byRole[f.Role]; ok {
		return k
	}
	if len(f.input.Options) > 0 {
		return choice
	}
	if f.Role == "combobox" && f.input.Type != "select" && (f.Input == nil || !slices.Contains(f.Verbs, ui.Type)) {
		return picker
	}
	if k, ok := byType[f.input.Type]; ok {
		if k == date && kindOfWords(f.words) == birthday {
			return birthday
		}
		return k
	}
	k := kindOfName(f)
	switch {
	case k == text && numericTypes.In(phrase.Of(f.Label, f.Context)):
		// A record's own id must be new, while other numbers often point to the first few records.
		if strings.HasPrefix(string(phrase.Of(f.Context)), "id ") {
			return reference
		}
		return quantity
	case f.input.Type == "number" && !k.numeric() && k != postcode && k != cvc && k != card && k != oneTimeCode:
		return number
	case f.input.Type == "textarea" || f.input.Type == "richtext":
		if k != jsonText && k != query && k != street && k != email && k != link && k != host {
			return prose
		}
	case k.free() && (f.input.InputMode == "numeric" || f.input.InputMode == "decimal"):
		return number
	}
	return k
}

// kindOfName trusts the label over the field's name, and both over its
// placeholder.
func kindOfName(f *field) kind {
	for token := range strings.FieldsSeq(f.input.Autocomplete) {
		if k, ok := byAutocomplete[token]; ok {
			return k
		}
	}
	if k, ok := byType[f.input.InputMode]; ok {
		return k
	}
	for _, name := range []string{f.Label, f.Field, f.TestID, f.ID, f.input.Placeholder} {
		if k := kindOfWords(phrase.Of(name)); k != text {
			return k
		}
	}
	if strings.Contains(f.input.Placeholder, "@") || mailAddress.MatchString(f.Value) {
		return email
	}
	if strings.HasPrefix(f.input.Placeholder, "http") || strings.HasPrefix(f.Value, "http") {
		return link
	}
	if f.Value == "null" || f.Value == "{}" || strings.HasPrefix(f.Value, `{"`) {
		return jsonText
	}
	if plainNumber.MatchString(f.Value) || plainNumber.MatchString(f.input.Placeholder) {
		return number
	}
	return text
}

func kindOfWords(words phrase.Text) kind {
	if words == "" {
		return text
	}
	for _, entry := range byWords {
		if entry.words.In(words) {
			return entry.kind
		}
	}
	return text
}
