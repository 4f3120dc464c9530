package input

import (
	"slices"
	"strconv"

	"github.com/rummage-test/rummage/ui"
)

// The variants that every form with something to type has.
const (
	Valid = "valid"
	Empty = "empty"
)

const (
	// maxWrong lets a form of four fields have every flaw in every field.
	maxWrong = 20
	// maxChoices covers lists of sizes, plans and payment methods. Longer ones
	// hold data, such as countries, and are sampled.
	maxChoices = 6
	// pickerChoices stands in for the number of options that a closed picker hides.
	pickerChoices = 4
	// everyField stands in a variant for all the fields that can have its flaw.
	everyField = "*"
)

// Variants names the ways to fill a form, counted as in ui.Widget.Form:
//
//	valid                 values that the app should accept
//	valid:N               the same, with the Nth option of every choice
//	empty                 nothing in any field
//	wrong:FIELD:FLAW      valid but for one field; FIELD * is all that can have the flaw
//	wrong:FIELD           the same with any flaw, in a form too big to try each
func Variants(obs *ui.Observation, form int) []string {
	fields := fieldsOf(obs, form)
	variants := []string{Valid}
	choices := 0
	for i := range fields {
		choices = max(choices, fields[i].choices())
	}
	for n := 1; choices > 1 && n <= min(choices, maxChoices); n++ {
		variants = append(variants, Valid+":"+strconv.Itoa(n))
	}
	if slices.ContainsFunc(fields, func(f field) bool { return f.kind.typed() || f.kind == file }) {
		variants = append(variants, Empty)
	}
	return append(variants, wrongVariants(fields)...)
}

func (f *field) choices() int {
	switch f.kind {
	case picker:
		return pickerChoices
	case checkbox, slider:
		return 2
	case file:
		return len(formatsFor(f))
	}
	return max(len(f.radios), len(realOptions(f)))
}

func wrongVariants(fields []field) []string {
	var each, shared, numbers, others []string
	for i := range fields {
		f := &fields[i]
		flaws := flawsOf(f)
		if len(flaws) == 0 || f.twin() {
			continue
		}
		for _, how := range flaws {
			variant := "wrong:" + f.name + ":" + string(how)
			each = append(each, variant)
			if f.kind.numeric() {
				numbers = append(numbers, variant)
			}
			if all := "wrong:" + everyField + ":" + string(how); how != malformed && how != blank && !slices.Contains(shared, all) {
				shared = append(shared, all)
			}
		}
		if !f.kind.numeric() {
			others = append(others, "wrong:"+f.name)
		}
	}
	if len(each) <= maxWrong {
		return each
	}
	// Numbers keep their own variants: the app's arithmetic needs the others valid.
	few := slices.Concat(shared, numbers[:min(len(numbers), maxWrong/2)], others)
	return few[:min(len(few), maxWrong)]
}
