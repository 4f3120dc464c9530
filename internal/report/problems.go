package report

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rummage-test/rummage/internal/store"
)

// problemsKind is the kind of the store's records of how each process ended.
const problemsKind = "problems"

// StoreProblems keeps a process's problems in the store, or that it tested the app
// with none. A process that had nothing left to do says neither.
func (s *Summary) StoreProblems(st *store.Store) {
	if s.Actions > 0 || len(s.Problems) > 0 {
		body, _ := json.Marshal(s.Problems) // Strings always encode.
		st.Append(store.Record{Kind: problemsKind, Key: rand.Text(), Body: body})
	}
}

// StoredProblems returns the problems of a run's processes, unless one of them
// tested the app and had none.
func StoredProblems(ctx context.Context, st *store.Store) (all []string, _ error) {
	for reader := st.Follow(problemsKind); ; {
		records, err := reader.Next(ctx)
		if err != nil || len(records) == 0 {
			slices.Sort(all)
			return slices.Compact(all), err
		}
		for _, record := range records {
			var problems []string
			if err := json.Unmarshal(record.Body, &problems); err != nil {
				return nil, fmt.Errorf("the store's record of problems %s is damaged: %w", record.Key, err)
			}
			if len(problems) == 0 {
				return nil, nil
			}
			all = append(all, problems...)
		}
	}
}
