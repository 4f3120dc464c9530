package finding

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/store"
)

// The kinds of record.
const (
	kindFinding  = "finding"
	kindSighting = "sighting"
	kindVerdict  = "verdict"
)

// Enough sightings that one of them is likely to have a short route.
const maxSightings = 8

// Options configure a Collector. One that only reads a run needs none.
type Options struct {
	// Target and Origin are copied into each trace, and must hold no secret.
	Target    string
	Origin    map[string]string
	NewOracle func() extend.Oracle
	// Baseline marks findings as accepted. It may be nil.
	Baseline *Baseline
}

// A Collector holds the findings of a whole run. All that it knows it has read
// from the store, so every process sees the same. It is safe for concurrent use.
type Collector struct {
	store   *store.Store
	options Options
	blamer  *blamer

	syncing sync.Mutex
	reader  *store.Reader

	mu      sync.Mutex
	entries map[string]*entry
	order   []*entry
	// trails holds, by finding, the shortest way to it that this process has taken.
	trails map[string][]Step
}

type entry struct {
	Finding
	rounds int
	// causes are the findings of which this one has been seen as a symptom.
	causes []string
	// weight is that of the lead from which a log finding has its trace.
	weight float64
}

type sighting struct {
	ID       string
	Step     StepID
	Symptoms []string `json:",omitempty"`
	Lead     *lead    `json:",omitempty"`
}

// A lead is a sighting of a log entry whose step is a likelier cause than those before.
type lead struct {
	Weight   float64
	Evidence Evidence
	Trace    *Trace
}

type verdict struct {
	ID       string
	Verdict  Verdict
	Evidence Evidence
	Trace    *Trace
}

// NewCollector returns a collector that knows nothing until Sync.
func NewCollector(st *store.Store, options Options) *Collector {
	return &Collector{
		store: st, options: options, blamer: newBlamer(), reader: st.Follow(kindFinding, kindSighting, kindVerdict),
		entries: map[string]*entry{}, trails: map[string][]Step{},
	}
}

func (c *Collector) report(at StepID, fault extend.Fault, step extend.Step, asked trigger, trail []Step) {
	s := sighting{ID: oracle.ID(fault.Signature), Step: at}
	for _, symptom := range fault.Symptoms {
		s.Symptoms = append(s.Symptoms, oracle.ID(symptom.Signature))
	}
	c.mu.Lock()
	shortest, known := c.trails[s.ID]
	if !known || len(trail) < len(shortest) {
		c.trails[s.ID] = append([]Step{}, trail...)
	}
	c.mu.Unlock()
	if !known {
		c.append(kindFinding, s.ID, c.newFinding(fault, step, trail))
	}
	if fault.Oracle == oracle.Log && fault.Event != nil {
		if weight := c.blamer.weigh(s.ID, asked, fault.Event); weight > 0 {
			f := c.newFinding(fault, step, trail)
			s.Lead = &lead{weight, f.Evidence, f.Trace}
		}
	}
	c.append(kindSighting, fmt.Sprintf("%d/%d/%s", at.Worker, at.Seq, s.ID), s)
}

func (c *Collector) append(kind, key string, value any) {
	body, _ := json.Marshal(value) // Plain data, which cannot fail.
	c.store.Append(store.Record{Kind: kind, Key: key, Body: body})
}

// Sync commits what this process has found, and reads what any process has.
func (c *Collector) Sync(ctx context.Context) error {
	if err := c.store.Flush(ctx); err != nil {
		return err
	}
	return c.Load(ctx)
}

// Load reads what has been committed since the last call.
func (c *Collector) Load(ctx context.Context) error {
	c.syncing.Lock()
	defer c.syncing.Unlock()
	for {
		records, err := c.reader.Next(ctx)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			if err := c.fold(record); err != nil {
				return fmt.Errorf("the store's %s %s is damaged: %w", record.Kind, record.Key, err)
			}
		}
	}
}

func (c *Collector) fold(record store.Record) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch record.Kind {
	case kindFinding:
		var f Finding
		if err := json.Unmarshal(record.Body, &f); err != nil {
			return err
		}
		// The id becomes a folder's name.
		if f.Trace == nil || f.ID != oracle.ID(f.Signature) {
			return fmt.Errorf("it lacks a trace, or has the wrong id %q", f.ID)
		}
		e := c.entry(f.ID)
		f.Count, f.Sightings = e.Count, e.Sightings
		e.Finding = f
		c.order = append(c.order, e)
	case kindSighting:
		var s sighting
		if err := json.Unmarshal(record.Body, &s); err != nil {
			return err
		}
		c.count(s)
	case kindVerdict:
		var v verdict
		if err := json.Unmarshal(record.Body, &v); err != nil || v.Trace == nil {
			return err
		}
		e := c.entry(v.ID)
		e.Verdict, e.Evidence, e.Trace = v.Verdict, v.Evidence, v.Trace
		e.rounds++
	}
	return nil
}

func (c *Collector) entry(id string) *entry {
	if c.entries[id] == nil {
		c.entries[id] = new(entry)
	}
	return c.entries[id]
}

func (c *Collector) count(s sighting) {
	e := c.entry(s.ID)
	e.Count++
	if l := s.Lead; l != nil && l.Trace != nil && l.Weight > e.weight && e.Hits == 0 {
		// Replays that followed another lead say nothing of this one.
		e.weight, e.Evidence, e.Trace, e.Verdict = l.Weight, l.Evidence, l.Trace, Verdict{}
		e.Sightings = slices.Concat([]StepID{s.Step}, e.Sightings[:min(len(e.Sightings), maxSightings-1)])
	} else if len(e.Sightings) < maxSightings {
		e.Sightings = append(e.Sightings, s.Step)
	}
	for _, id := range s.Symptoms {
		if symptom := c.entry(id); !slices.Contains(symptom.causes, s.ID) && !slices.Contains(e.causes, id) {
			symptom.causes = append(symptom.causes, s.ID)
		}
	}
}

// Findings returns the findings in the order in which they were first seen. It
// leaves out those that proved to be symptoms of others, or caused by exploring.
func (c *Collector) Findings() []Finding {
	return c.list(func(e *entry) bool {
		return e.refuted() || c.heldUp(e) || c.explained(e, e.Oracle == oracle.Log || e.Tries > 0)
	})
}

// heldUp reports whether a request may only have waited behind another that hung.
// The culprit is the first to time out, and any other needs a replay to count.
func (c *Collector) heldUp(e *entry) bool {
	return e.Oracle == oracle.Hang && e.Hits == 0 &&
		e != c.order[slices.IndexFunc(c.order, func(other *entry) bool { return other.Oracle == oracle.Hang })]
}

// Suspects is Findings with those that a replay may yet bring back.
func (c *Collector) Suspects() []Finding {
	return c.list(func(e *entry) bool { return c.explained(e, e.Tries > 0) })
}

func (c *Collector) list(hidden func(*entry) bool) []Finding {
	c.mu.Lock()
	defer c.mu.Unlock()
	var findings []Finding
	for _, e := range c.order {
		if f := e.Finding; !hidden(e) {
			f.Status, f.Accepted, f.Count = f.status(), c.options.Baseline.Accepts(f.ID), max(f.Count, 1)
			findings = append(findings, f)
		}
	}
	return findings
}

// explained reports whether a finding is only another's symptom that came alone:
// a log line that reached another worker, or the second of two wrong totals.
// With needsHit, only a replay or a lone step that shows it alone makes it a finding of its own.
func (c *Collector) explained(e *entry, needsHit bool) bool {
	return slices.ContainsFunc(e.causes, func(id string) bool {
		cause := c.entries[id]
		return !cause.refuted() && (cause.Oracle == e.Oracle || needsHit && e.Hits == 0 && e.weight < certain)
	})
}

// Trail returns the shortest way to a finding that a worker of this process
// took, or nil if none met it.
func (c *Collector) Trail(id string) []Step {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.trails[id]
}

// A claim on a finding belongs to a process, not to one of its workers.
const noWorker = -1

// Claim reports whether this process is now the only one that may replay a finding.
func (c *Collector) Claim(ctx context.Context, id string) (bool, error) {
	won, err := c.store.Claim(ctx, "finding "+id, noWorker)
	if err != nil || !won {
		return false, err
	}
	return true, c.Load(ctx)
}

// Release gives up a claim.
func (c *Collector) Release(id string) { c.store.Release("finding " + id) }

// Update stores a claimed finding's verdict, evidence and trace. Pictures, if
// there are any, replace those that it has.
func (c *Collector) Update(ctx context.Context, f *Finding, pictures [][]byte) error {
	if pictures != nil {
		f.Pictures = nil
	}
	for _, picture := range pictures {
		key := ""
		if picture != nil {
			key = fmt.Sprintf("picture %x", sha256.Sum256(picture))
			c.store.PutBlob(key, picture)
		}
		f.Pictures = append(f.Pictures, key)
	}
	c.mu.Lock()
	round := c.entry(f.ID).rounds
	c.mu.Unlock()
	c.append(kindVerdict, fmt.Sprintf("%s/%d", f.ID, round), verdict{f.ID, f.Verdict, f.Evidence, f.Trace})
	return c.Sync(ctx)
}
