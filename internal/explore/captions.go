package explore

import (
	"cmp"
	"context"
	"slices"

	"github.com/rummage-test/rummage/internal/identity"
)

// A Caption is what a person would call an observation.
type Caption struct {
	// Title is its first heading, or else its title, that is not the whole app's.
	Title string
	// Layer is "dialog" or "menu" while one is open.
	Layer string
}

// Captions returns a caption for each of the observations with these hashes.
func (j *journal) Captions(ctx context.Context, hashes []string) ([]Caption, error) {
	var captions []Caption
	var choices [][]string
	routes, routesWith := map[string]bool{}, map[string]map[string]bool{}
	for some := range slices.Chunk(hashes, observationsAtOnce) {
		observations, err := j.Observations(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, obs := range observations {
			titles, route := append(obs.Headings, obs.Title), identity.Route(obs.Location)
			for _, title := range titles {
				if routesWith[title] == nil {
					routesWith[title] = map[string]bool{}
				}
				routesWith[title][route], routes[route] = true, true
			}
			captions, choices = append(captions, Caption{cmp.Or(cmp.Or(titles...), obs.Location), obs.Layer}), append(choices, titles)
		}
	}
	// A banner's heading is on most routes.
	own := func(title string) bool { return title != "" && 2*len(routesWith[title]) <= len(routes) }
	for i, titles := range choices {
		if at := slices.IndexFunc(titles, own); at >= 0 {
			captions[i].Title = titles[at]
		}
	}
	return captions, nil
}
