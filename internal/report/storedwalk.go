package report

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/rummage-test/rummage/internal/store"
)

// walkKind is the kind of the store's records of walks, one for each process.
const walkKind = "walk"

type storedWalk struct {
	Summary
	DOT     string   `json:"dot"`
	Moments []Moment `json:"moments"`
}

// StoreWalk keeps the summary of a process's walk in the store. Findings are there already.
func (s Summary) StoreWalk(st *store.Store, process int) {
	s.Findings = nil
	body, _ := json.Marshal(storedWalk{s, s.Walk.DOT, s.Walk.Moments}) // Plain data, which cannot fail.
	st.Append(store.Record{Kind: walkKind, Key: strconv.Itoa(process), Body: body})
}

// AddWalks replaces the summary's figures with those of the store's walks, if it
// has any. Of several processes it sums the counts, and keeps each transition's
// worst latencies and the first one's drawing and moments.
func (s *Summary) AddWalks(ctx context.Context, st *store.Store) error {
	for reader := st.Follow(walkKind); ; {
		records, err := reader.Next(ctx)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			var one storedWalk
			if err := json.Unmarshal(record.Body, &one); err != nil || one.Walk == nil || one.Format != Format {
				return fmt.Errorf("the store's walk %s is damaged, or of another version", record.Key)
			}
			if s.Walk == nil {
				one.Findings, one.Walk.DOT, one.Walk.Moments = s.Findings, one.DOT, one.Moments
				*s = one.Summary
			} else {
				s.addWalk(&one.Summary)
			}
		}
	}
}

func (s *Summary) addWalk(other *Summary) {
	s.Actions, s.Workers, s.States = s.Actions+other.Actions, s.Workers+other.Workers, max(s.States, other.States)
	s.Walk.Cases, s.Walk.Covered = append(s.Walk.Cases, other.Walk.Cases...), 0
	for i := range s.Walk.Transitions {
		t := &s.Walk.Transitions[i]
		if i < len(other.Walk.Transitions) && other.Walk.Transitions[i].Name == t.Name {
			more := other.Walk.Transitions[i]
			t.Taken, t.Refused, t.Faults = t.Taken+more.Taken, t.Refused+more.Refused, t.Faults+more.Faults
			if t.Latency == nil || more.Latency != nil && more.Latency.P90 > t.Latency.P90 {
				t.Latency = more.Latency
			}
		}
		s.Walk.Covered += min(1, t.Taken)
	}
	s.TotalActions, s.Transitions, s.Unvisited = s.Actions, s.Walk.Covered, len(s.Walk.Transitions)-s.Walk.Covered
}
