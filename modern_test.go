package rummage_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/porttest"
)

type plot struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	Area string `json:"area"`
}

// plotAPI is the back end of testdata/modern, on a port of its own.
type plotAPI struct {
	password, token string

	mu     sync.Mutex
	plots  []plot
	logins int
}

func (api *plotAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	api.mu.Lock()
	defer api.mu.Unlock()
	w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	w.Header().Set("Content-Type", "application/json")
	status, body := api.answer(r)
	if message, ok := body.(string); ok {
		body = map[string]string{"error": message}
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (api *plotAPI) answer(r *http.Request) (int, any) {
	var sent struct{ Password, Name, Area string }
	_ = json.NewDecoder(r.Body).Decode(&sent)
	area, err := strconv.ParseFloat(sent.Area, 64)
	switch {
	case r.Method == http.MethodOptions:
	case r.URL.Path == "/token" && sent.Password == api.password:
		api.logins++
		return http.StatusOK, map[string]string{"token": api.token}
	case r.Header.Get("Authorization") != "Bearer "+api.token:
		return http.StatusUnauthorized, "Incorrect email or password"
	case r.Method == http.MethodDelete:
		api.plots = slices.DeleteFunc(api.plots, func(p plot) bool { return r.URL.Path == fmt.Sprint("/plots/", p.ID) })
	case r.Method == http.MethodGet:
	case strings.TrimSpace(sent.Name) == "" || err != nil:
		return http.StatusUnprocessableEntity, "Name and area are required"
	case area < 0:
		return http.StatusInternalServerError, "The plot was not saved"
	default:
		api.plots = append(api.plots, plot{ID: 1 + len(api.plots), Name: sent.Name})
	}
	return http.StatusOK, api.plots
}

// spotter counts the planted faults as they go by, so that the test can stop early.
type spotter struct {
	seen func(text string)
}

func (s spotter) Check(_ context.Context, step extend.Step) ([]extend.Fault, error) {
	for _, e := range step.After.Events {
		if s.seen(e.Message); e.Exchange != nil {
			s.seen(strconv.Itoa(e.Exchange.Status))
		}
	}
	return nil, nil
}

func TestModernApp(t *testing.T) {
	api := &plotAPI{password: rand.Text(), token: rand.Text(), plots: []plot{{ID: 1, Name: "North"}}}
	server := httptest.NewServer(api)
	defer server.Close()
	port := porttest.Free(t)
	t.Setenv("VITE_API", server.URL)

	planted := []string{"kilograms", "dispatchSeeds", "500"} // behind the select, the wizard and the dialog
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var mu sync.Mutex
	unseen := slices.Clone(planted)
	seen := func(text string) {
		mu.Lock()
		defer mu.Unlock()
		unseen = slices.DeleteFunc(unseen, func(fault string) bool { return strings.Contains(text, fault) })
	}
	options := rummage.Options{
		Target: fmt.Sprintf("http://127.0.0.1:%d/", port), Out: t.TempDir(), Offline: true, Time: 6 * time.Minute, Workers: 2, Seed: 1,
		Start:      fmt.Sprintf("node_modules/.bin/vite testdata/modern --host 127.0.0.1 --port %d --strictPort", port),
		NewOracles: []func() extend.Oracle{func() extend.Oracle { return spotter{seen} }},
		Progress: func(p rummage.Progress) {
			mu.Lock()
			defer mu.Unlock()
			if len(unseen) == 0 && len(p.Findings) >= len(planted) {
				stop()
			}
		},
	}
	options.Login.User, options.Login.Password = "ann@example.com", api.password
	result, err := rummage.Explore(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	missing := slices.Clone(planted)
	for _, finding := range result.Findings {
		t.Log(finding.Oracle, finding.Message)
		i := slices.IndexFunc(missing, func(fault string) bool { return strings.Contains(finding.Message, fault) })
		if i < 0 {
			t.Errorf("false or repeated finding: %s: %s", finding.Oracle, finding.Message)
			continue
		}
		missing = slices.Delete(missing, i, i+1)
	}
	if len(missing) > 0 {
		t.Errorf("missed %q in %d actions", missing, result.Actions)
	}
	if server.Close(); api.logins != 1 {
		t.Errorf("logged in %d times, want once", api.logins)
	}
}
