package html

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/rummage-test/rummage/internal/driver/chromium/confine"
	"github.com/rummage-test/rummage/internal/explore"
	"github.com/rummage-test/rummage/internal/offer"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/ui"
)

// A gap is a part of the app that was not reached, for one reason.
type gap struct {
	Title string `json:"title"`
	Why   string `json:"why"`
	// Config is what would help, in rummage.yaml. Advice leads up to it.
	Advice string `json:"advice"`
	Config string `json:"config"`
	// Count is that of the actions or requests, and Examples are some of them.
	Count    int       `json:"count"`
	Unit     string    `json:"unit"`
	Examples []example `json:"examples"`
}

type example struct {
	Name string `json:"name"`
	// State is the index of one where it was left, or -1. Count is the number of such states.
	State int `json:"state"`
	Count int `json:"count"`
}

// Enough to see what kind of thing is missing. Each state lists all of its own.
const maxExamples = 30

// A cause is a reason for leaving an action, with the filter or host behind it.
type cause struct{ reason, detail string }

// leftovers holds untried actions by cause and name.
type leftovers map[cause]map[string]*example

var (
	linkedHost  = regexp.MustCompile(`^https?://([^/\s"?#]+)`)
	allowedHost = regexp.MustCompile(`; --allow (\S+) permits it$`)
	permit      = regexp.MustCompile("^(.*); `(permit: .*)` allows that$")
)

func (l leftovers) add(left explore.Leftover, state int) {
	c := cause{left.Reason, left.Detail}
	if l[c] == nil {
		l[c] = map[string]*example{}
	}
	if l[c][left.Action] == nil {
		l[c][left.Action] = &example{Name: left.Action, State: state}
	}
	l[c][left.Action].Count++
}

// nameOutsideLinks lists the links that leave the app by their addresses, which a class's name masks.
func (s *surveyor) nameOutsideLinks(ctx context.Context, left leftovers) error {
	outside := cause{explore.Blocked, offer.Outside}
	var states []int
	for _, e := range left[outside] {
		states = append(states, e.State)
	}
	slices.Sort(states)
	states = slices.Compact(states)
	hashes := make([]string, min(len(states), maxExamples))
	for i := range hashes {
		hashes[i] = s.states[states[i]].Observations[0]
	}
	observations, err := s.Run.Observations(ctx, hashes)
	if err != nil {
		return err
	}
	links := map[string]*example{}
	for i, obs := range observations {
		for _, w := range obs.Widgets {
			if w.Obstacle == ui.Outside && links[w.Link] == nil {
				links[w.Link] = &example{Name: w.Link, State: states[i], Count: 1}
			}
		}
	}
	if len(links) > 0 {
		left[outside] = links
	}
	return nil
}

func (l leftovers) gaps(s *report.Summary) (gaps []gap) {
	for c, byName := range l {
		g := gap{Unit: "action"}
		// What few states offer comes first: the rest is menus, and has been tried elsewhere.
		for _, e := range slices.SortedFunc(maps.Values(byName), func(a, b *example) int {
			return cmp.Or(a.Count-b.Count, a.State-b.State, strings.Compare(a.Name, b.Name))
		}) {
			if g.Count += e.Count; len(g.Examples) < maxExamples {
				g.Examples = append(g.Examples, *e)
			}
		}
		g.explain(c, s)
		gaps = append(gaps, g)
	}
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Why, b.Why)) })
	return gaps
}

func (g *gap) explain(c cause, s *report.Summary) {
	switch permitted := permit.FindStringSubmatch(c.detail); {
	case c.reason == explore.OutOfTime:
		g.Title, g.Why = "Not tried yet", "The run ended before these actions had their turn."
		g.Advice, g.Config = "Go on with --resume, or give the next run more time:", fmt.Sprintf("time: %.0fm", max(2, math.Ceil(2*s.Seconds/60)))
		if s.StopReason == explore.StopActions {
			g.Advice, g.Config = "Go on with --resume, or give the next run more actions:", "actions: "+strconv.Itoa(2*s.TotalActions)
		}
	case c.reason == explore.Unreachable:
		g.Title, g.Why = "Out of reach", "The control could not be hit, the way to it stopped working, or it ended the app elsewhere."
		g.Advice, g.Config = "If it needs data that the run used up, restore the data now and then:", "reset: POST /test/reset\nsequence-actions: 200"
	case c.reason == explore.Blocked:
		g.Title, g.Unit, g.Why = "Links out of the app", "link", "These lead to another host, or to another program."
		var hosts []string
		target, _ := url.Parse(s.Target)
		for _, e := range g.Examples {
			if match := linkedHost.FindStringSubmatch(e.Name); match != nil && site(match[1]) == site(cmp.Or(target, &url.URL{}).Host) && !slices.Contains(hosts, match[1]) {
				hosts = append(hosts, match[1])
			}
		}
		// Another party's host is never suggested.
		if g.allow(hosts...); len(hosts) == 0 {
			g.allow("HOST")
		}
	case permitted != nil:
		g.Title, g.Why = "Left alone by default", "Not used, since "+permitted[1]+"."
		g.Advice, g.Config = "To use them all the same:", permitted[2]
	default:
		g.Title, g.Why = "Filtered", "Not used: "+c.detail+"."
		g.Advice, g.Config = "To use them, take that entry out of the list, or empty it:", "filters: []"
	}
}

// site returns the domain that a host's owner has registered, or "" for this machine.
func site(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	if name == "localhost" || net.ParseIP(name).IsLoopback() {
		return ""
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(name)
	if err != nil || net.ParseIP(name) != nil {
		return name
	}
	return domain
}

func (g *gap) allow(hosts ...string) {
	for i, host := range hosts {
		hosts[i] = strconv.Quote(host)
	}
	if len(hosts) > 0 {
		g.Advice, g.Config = "Name a host only if it is part of the app and its data may be lost:", "allow: ["+strings.Join(hosts, ", ")+"]"
	}
}

// blockedGaps explains the requests that Rummage refused, host by host.
func blockedGaps(blocked []report.Blocked) (gaps []gap) {
	for _, b := range blocked {
		title := "Blocked requests to " + cmp.Or(b.Host, "the app")
		at := slices.IndexFunc(gaps, func(g gap) bool { return g.Title == title })
		if at < 0 {
			at, gaps = len(gaps), append(gaps, gap{Title: title, Unit: "request"})
		}
		g, one := &gaps[at], example{Name: b.Example, State: -1}
		g.Why, g.Count = strings.TrimSpace(g.Why+" Refused as "+allowedHost.ReplaceAllString(b.Rule, "")+"."), g.Count+b.Count
		if !slices.Contains(g.Examples, one) {
			g.Examples = append(g.Examples, one)
		}
		if match := allowedHost.FindStringSubmatch(b.Rule); match != nil {
			g.allow(match[1])
		} else if b.Rule == confine.ReadOnly {
			g.Advice, g.Config = "If the app's data may be lost:", "read-only: false"
		}
	}
	return gaps
}
