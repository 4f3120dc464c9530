package chromium

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/secret"
	"github.com/rummage-test/rummage/ui"
)

const (
	// Frames nest three deep in the most tangled of real apps.
	maxFrameDepth = 4
	// A dead end is left within this many steps back, or not at all.
	maxRetreats = 5
	// This bounds the memory for addresses that hold a secret.
	maxUnredacted = 1000
)

// observe lets the app settle, and makes what it shows the latest observation.
func (d *Driver) observe(ctx context.Context, after ui.Verb) (ui.Outcome, error) {
	b := d.browsing
	for retreats := 0; ; retreats++ {
		v, r, err := d.settle(ctx, nil, true)
		if err != nil && !errors.Is(err, errPageScript) {
			return ui.Outcome{}, err
		}
		history := v.target.Send("Page.getNavigationHistory", nil)
		v.target.askForCoverage()
		var f frame
		var document request
		var popup bool
		b.locked(func() {
			if f, popup = *v.frame, slices.Index(b.windows, v.target) > 0; f.document != nil {
				document = *f.document
			}
			if err != nil {
				b.log(ui.Event{Kind: ui.Blocked, Message: err.Error(), Exchange: &ui.Exchange{Method: http.MethodGet, URL: f.url, Resource: "document"}})
			}
		})
		if f.failed || err != nil {
			r = &report{Observation: ui.Observation{Location: f.url}}
		}
		outcome, err := d.compose(ctx, v, r)
		if err != nil {
			return ui.Outcome{}, err
		}
		var past navigationHistory
		if err := b.await(ctx, history, &past); err != nil && !b.overtaken(err) {
			return ui.Outcome{}, err
		}
		canGoBack := after != ui.Restart && (popup || past.Current > 0)
		// The browser's error page, or a window that was opened for a download, is no state of the app.
		empty := r.Observation.Location == "about:blank" && len(d.places) == 0 && outcome.Text == ""
		if deadEnd := f.failed && document.status < http.StatusBadRequest || empty; deadEnd && canGoBack && retreats < maxRetreats {
			if err := d.back(ctx); err != nil {
				return ui.Outcome{}, err
			}
			continue
		}
		if after == ui.Restart {
			v.target.Send("Page.resetNavigationHistory", nil)
		}
		o := outcome.Observation
		o.Status = document.status
		if document.status == http.StatusNotModified {
			o.Status = http.StatusOK
		}
		if canGoBack {
			o.Verbs = append(o.Verbs, ui.Back)
		}
		if document.method != http.MethodPost && !strings.HasPrefix(o.Location, "about:") { // a reload would post again
			o.Verbs = append(o.Verbs, ui.Reload)
		}
		return outcome, nil
	}
}

// compose joins the report of a window's document with those of its frames.
func (d *Driver) compose(ctx context.Context, v *view, r *report) (ui.Outcome, error) {
	d.views = nil
	places, err := d.embedFrames(ctx, v, r, 1)
	if err != nil {
		return ui.Outcome{}, err
	}
	s, o := d.site, &r.Observation
	address := o.Location
	s.cleanObservation(o)
	if strings.Contains(o.Location, secret.Mask) {
		if len(d.unredacted) >= maxUnredacted {
			clear(d.unredacted)
		}
		d.unredacted[o.Location] = address
	}
	for i := range o.Widgets {
		if input := o.Widgets[i].Input; input != nil {
			places[i].typed = true
			for _, option := range input.Options {
				places[i].options = append(places[i].options, option.Value)
			}
		}
	}
	d.places, d.layered = places, o.Layer != ""
	d.browsing.locked(func() {
		for _, path := range r.Probes {
			d.browsing.log(ui.Event{Kind: ui.Markup, Message: path})
		}
	})
	return ui.Outcome{Observation: o, Text: s.clean(r.Text), Busy: r.Busy}, nil
}

// embedFrames adds to a report what its frames show, and returns the places of all its widgets.
func (d *Driver) embedFrames(ctx context.Context, v *view, r *report, depth int) ([]place, error) {
	d.views = append(d.views, v)
	places := make([]place, len(r.Observation.Widgets))
	for i := range places {
		places[i] = place{view: v, index: i}
	}
	added := 0
	for _, f := range r.Frames {
		if depth >= maxFrameDepth {
			break
		}
		child, err := v.child(ctx, f.Number)
		var inner *report
		if child != nil {
			_, inner, err = d.settle(ctx, child, true)
		}
		if err != nil && !d.browsing.overtaken(err) && !errors.Is(err, errPageScript) {
			return nil, err
		}
		if err != nil || child == nil {
			continue
		}
		innerPlaces, err := d.embedFrames(ctx, child, inner, depth+1)
		if err != nil {
			return nil, err
		}
		at := min(f.Before+added, len(places))
		if u, err := parseAddress(inner.Observation.Location); err == nil && u.Host != "" && !d.site.policy.IsTarget(u) {
			f.Name = confine.Origin(u) + "/" + f.Name
		}
		r.embed(inner, at, f.Name, f.Covered)
		places = slices.Insert(places, at, innerPlaces...)
		added += len(innerPlaces)
	}
	return places, nil
}

// embed puts the content of a frame before the widget at an index.
func (r *report) embed(inner *report, at int, name string, covered bool) {
	o, in := &r.Observation, &inner.Observation
	shift := func(reference *int, by int) {
		if *reference > 0 {
			*reference += by
		}
	}
	for i := range in.Widgets {
		w := &in.Widgets[i]
		if !strings.Contains(w.Frame, "://") { // the innermost other origin stays in front
			w.Frame = strings.TrimSuffix(name+">"+w.Frame, ">")
		}
		shift(&w.Form, len(o.Forms))
		shift(&w.List, len(o.Lists))
		if covered {
			w.Obstacle = ui.Covered
		}
	}
	for i := range in.Lists {
		shift(&in.Lists[i].List, len(o.Lists))
	}
	o.Widgets = slices.Insert(o.Widgets, at, in.Widgets...)
	o.Forms, o.Lists = append(o.Forms, in.Forms...), append(o.Lists, in.Lists...)
	for _, selector := range in.Present {
		if !slices.Contains(o.Present, selector) {
			o.Present = append(o.Present, selector)
		}
	}
	r.Text = strings.TrimSpace(r.Text + "\n" + inner.Text)
	r.Busy = r.Busy || inner.Busy
	r.Probes = append(r.Probes, inner.Probes...)
}

// cleanObservation redacts all that the app wrote. Roles, verbs and types are our
// own words, and stay even if a password is spelt the same.
func (s *site) cleanObservation(o *ui.Observation) {
	clean := func(texts ...*string) {
		for _, text := range texts {
			*text = s.clean(*text)
		}
	}
	o.Location = s.location(o.Location)
	clean(&o.Title, &o.Step)
	for i := range o.Headings {
		clean(&o.Headings[i])
	}
	for i := range o.Widgets {
		w := &o.Widgets[i]
		if w.Link != "" && w.Obstacle == "" && !s.explores(w.Link) && !strings.HasPrefix(w.Link, "data:") {
			w.Obstacle = ui.Outside
		}
		w.Link = s.location(w.Link)
		clean(&w.Label, &w.Scope, &w.TestID, &w.Field, &w.ID, &w.Class, &w.Context, &w.Frame, &w.Value, &w.ParentID, &w.ParentLabel)
		if in := w.Input; in != nil {
			clean(&in.Placeholder, &in.Complaint, &in.Pattern)
			for j := range in.Options {
				clean(&in.Options[j].Value, &in.Options[j].Label)
			}
		}
	}
	for i := range o.Forms {
		o.Forms[i].Link = s.location(o.Forms[i].Link)
		clean(&o.Forms[i].Complaint)
	}
	for i := range o.Lists {
		clean(&o.Lists[i].Scope, &o.Lists[i].ID, &o.Lists[i].Class)
	}
}
