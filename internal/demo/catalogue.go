package demo

import (
	"encoding/json"
	"html/template"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

type tea struct {
	ID                  int
	Name, Kind, Tasting string
	Cents, Celsius      int
	// Stars is 0 for a tea that nobody has rated.
	Stars float64
}

var teas = []tea{
	{1, "Morning Ridge", "black", "Malty and brisk, and good with milk.", 1150, 95, 4.6},
	{2, "Spring Rain", "green", "Sweet grass, with a clean finish.", 1400, 75, 4.8},
	{3, "Amber Hour", "oolong", "Roasted peach and warm honey.", 1825, 90, 4.7},
	{4, "Night Garden", "herbal", "Lavender and chamomile, with no caffeine.", 950, 100, 4.3},
	{5, "Silver Thread", "white", "Melon and hay, from young buds.", 2200, 80, 0},
	{6, "Red Earth", "rooibos", "Vanilla, cedar and dried cherry.", 875, 100, 4.4},
}

func findTea(id string) (tea, bool) {
	n, err := strconv.Atoi(id)
	if err != nil || n < 1 || n > len(teas) {
		return tea{}, false
	}
	return teas[n-1], true
}

func (s *shop) home(*http.Request, *visitor) view {
	return view{Template: "home", Title: "Loose-leaf tea", Data: teas}
}

// harmlessTag matches the escaped tags that the search fault brings back to life.
// None of them can load or run anything, so the fault is safe to serve.
var harmlessTag = regexp.MustCompile(`&lt;(/?(?:b|i|u|em|strong|[a-z]+-[a-z]+))&gt;`)

func (s *shop) search(r *http.Request, _ *visitor) view {
	query := typed(r, "q")
	var found []tea
	for _, t := range teas {
		if strings.Contains(strings.ToLower(t.Name+" "+t.Kind+" "+t.Tasting), strings.ToLower(query)) {
			found = append(found, t)
		}
	}
	shown := template.HTMLEscapeString(query)
	if s.faults {
		shown = harmlessTag.ReplaceAllString(shown, "<$1>")
	}
	return view{Template: "search", Title: "Search", Data: map[string]any{"Query": template.HTML(shown), "Teas": found}}
}

func (s *shop) tea(r *http.Request, v *visitor) view {
	t, ok := findTea(r.PathValue("id"))
	if !ok {
		return notFound
	}
	return view{Template: "tea", Title: t.Name, Data: map[string]any{"Tea": t, "Reviews": v.reviews[t.ID]}}
}

func (s *shop) review(r *http.Request, v *visitor) view {
	t, ok := findTea(r.PathValue("id"))
	if !ok {
		return notFound
	}
	if f := readForm(r, "author", "comment"); len(f.Complaints) > 0 {
		v.rejected = f
	} else {
		v.reviews[t.ID] = newestFirst(f, v.reviews[t.ID])
	}
	return redirect("/teas/" + strconv.Itoa(t.ID))
}

func (s *shop) stock(w http.ResponseWriter, r *http.Request) {
	t, ok := findTea(r.PathValue("id"))
	if !ok {
		http.NotFound(w, r)
		return
	}
	key := "stores"
	if s.faults {
		key = "shops"
	}
	stores := []string{"Harbour Street", "Old Market", "Station Square"}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string][]string{key: stores[t.ID%len(stores):]}) // As in render.
}
