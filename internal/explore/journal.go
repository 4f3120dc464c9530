package explore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/input"
	"github.com/rummage-test/rummage/internal/model"
	"github.com/rummage-test/rummage/internal/store"
)

// The kinds of record that exploring writes.
const (
	kindStep   = "step"
	kindAmend  = "amend"
	kindRule   = "rule"
	kindRecipe = "recipe"
	// A screenshot record says that a blob holds the picture of an observation.
	kindScreenshot = "screenshot"
)

func observationKey(hash string) string { return "observation/" + hash }
func screenshotKey(hash string) string  { return "screenshot/" + hash }

// A journal keeps the model and the store in step. This process's records go
// into both at once, and those of others are folded as they are read.
type journal struct {
	store    *store.Store
	model    *model.Model
	settings identity.Settings
	// own holds the numbers of this process's workers, as text.
	own sync.Map
	// pictured holds the hashes of the observations that have a screenshot.
	pictured sync.Map

	// mu is held while reading.
	mu      sync.Mutex
	reader  *store.Reader
	recipes []input.Recipe
	filler  *input.Filler
	lost    error
}

func openJournal(ctx context.Context, st *store.Store, settings identity.Settings) (*journal, error) {
	j := &journal{store: st, model: model.New(settings), settings: settings}
	j.reader = st.Follow(kindStep, kindAmend, kindRule, kindRecipe, kindScreenshot)
	// With all rules known first, the steps are folded once.
	return j, j.catchUp(ctx, st.Follow(kindRule), j.reader)
}

// Refresh folds what other processes have written since the last time.
func (j *journal) Refresh(ctx context.Context) error { return j.catchUp(ctx, j.reader) }

// catchUp folds what each reader has in turn. They read and decode meanwhile, on other cores.
func (j *journal) catchUp(ctx context.Context, readers ...*store.Reader) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.lost != nil {
		return j.lost
	}
	var reading errgroup.Group
	queues := make([]chan batch, len(readers))
	for i, reader := range readers {
		queues[i] = make(chan batch, batchesAhead)
		reading.Go(func() error {
			defer close(queues[i])
			return j.read(ctx, reader, queues[i])
		})
	}
	for _, queue := range queues {
		for b := range queue {
			// The reader has moved on, so these records are folded whatever becomes of ctx.
			if j.lost = cmp.Or(j.lost, b.damage); j.lost == nil {
				j.lost = j.fold(context.WithoutCancel(ctx), b)
			}
		}
	}
	return cmp.Or(j.lost, reading.Wait())
}

// batchesAhead keeps the reading core busy while the first batches bring most of the observations.
const batchesAhead = 8

// A batch is records, decoded.
type batch struct {
	steps      []model.Step
	amendments []model.Amendment
	rules      []identity.Rule
	recipes    []input.Recipe
	// damage is set if one of them could not be read.
	damage error
}

// read sends the log's new records until it has caught up.
func (j *journal) read(ctx context.Context, reader *store.Reader, batches chan<- batch) error {
	for {
		records, err := reader.Next(ctx)
		if err != nil || len(records) == 0 {
			return err
		}
		b := batch{steps: make([]model.Step, 0, len(records))}
		for _, r := range records {
			if err := j.decode(r, &b); err != nil {
				batches <- batch{damage: fmt.Errorf("%s is damaged: its %s record %q cannot be read: %w", j.store, r.Kind, r.Key, err)}
				return nil
			}
		}
		batches <- b
	}
}

func (j *journal) fold(ctx context.Context, b batch) error {
	if err := j.loadObservations(ctx, b); err != nil {
		return err
	}
	j.model.AddRules(b.rules...)
	for _, a := range b.amendments {
		j.model.Amend(a)
	}
	j.model.Add(b.steps...)
	if j.recipes = append(j.recipes, b.recipes...); j.filler != nil {
		for _, recipe := range j.recipes {
			j.filler.Adopt(recipe)
		}
		j.recipes = nil
	}
	return nil
}

// ourOwn spares the check for a name that is given twice, which our own records never have.
var ourOwn = jsontext.AllowDuplicateNames(true)

func decodeInto[T any](body []byte, list *[]T) error {
	*list = append(*list, *new(T))
	return fastjson.Unmarshal(body, &(*list)[len(*list)-1], ourOwn)
}

func (j *journal) decode(r store.Record, b *batch) error {
	switch r.Kind {
	case kindStep:
		worker, _, _ := strings.Cut(r.Key, "/")
		if _, own := j.own.Load(worker); !own {
			return decodeInto(r.Body, &b.steps)
		}
	case kindAmend:
		return decodeInto(r.Body, &b.amendments)
	case kindRule:
		return decodeInto(r.Body, &b.rules)
	case kindRecipe:
		return decodeInto(r.Body, &b.recipes)
	case kindScreenshot:
		j.pictured.Store(r.Key, true)
	}
	return nil
}

// observationsAtOnce bounds the memory of a fold at about 15 MB of JSON.
const observationsAtOnce = 1000

func (j *journal) loadObservations(ctx context.Context, b batch) error {
	for hashes := range slices.Chunk(j.model.Missing(b.steps, b.amendments), observationsAtOnce) {
		read, err := j.observationReader(ctx, hashes)
		if err != nil {
			return err
		}
		if err := j.model.ObserveAll(hashes, read); err != nil {
			return err
		}
	}
	return nil
}

// observationReader fetches stored observations, and returns a function that decodes one of them.
func (j *journal) observationReader(ctx context.Context, hashes []string) (func(hash string, into *identity.Noted) error, error) {
	keys := make([]string, len(hashes))
	for i, hash := range hashes {
		keys[i] = observationKey(hash)
	}
	blobs, err := j.store.Blobs(ctx, keys)
	return func(hash string, into *identity.Noted) error {
		if data := blobs[observationKey(hash)]; hashOf(data) != hash || fastjson.Unmarshal(data, into, ourOwn) != nil {
			return fmt.Errorf("%s is damaged: %s is missing or cannot be read", j.store, observationKey(hash))
		}
		return nil
	}, err
}

// Observations reads stored observations by their hashes.
func (j *journal) Observations(ctx context.Context, hashes []string) ([]identity.Noted, error) {
	read, err := j.observationReader(ctx, hashes)
	if err != nil {
		return nil, err
	}
	observations := make([]identity.Noted, len(hashes))
	var group errgroup.Group
	for i, hash := range hashes {
		group.Go(func() error { return read(hash, &observations[i]) })
	}
	return observations, group.Wait()
}

// followEvery is well within the second for which the store keeps a closed lease,
// so a worker learns of another's step before it could claim the same target.
const followEvery = 100 * time.Millisecond

// follow keeps the model and the leases up to date until ctx ends. A store that
// is lost for good stops the workers by itself.
func (j *journal) follow(ctx context.Context, t *targets) {
	ticker := time.NewTicker(followEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if held, err := j.store.Held(ctx); err == nil && j.Refresh(ctx) == nil {
			t.setHeld(held)
		}
	}
}

// finishWithin leaves time for the report, which is due 5 s after the deadline.
const finishWithin = 2 * time.Second

// finish commits this process's records and folds the others' last. It outlasts ctx by finishWithin.
func (j *journal) finish(ctx context.Context) error {
	try := func(ctx context.Context) error {
		if err := j.store.Flush(ctx); err != nil {
			return err
		}
		return j.Refresh(ctx)
	}
	if err := try(ctx); err == nil || ctx.Err() == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishWithin)
	defer cancel()
	return try(ctx)
}

// adoptRecipes gives a filler the stored recipes, and those that are yet to come.
func (j *journal) adoptRecipes(filler *input.Filler) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, recipe := range j.recipes {
		filler.Adopt(recipe)
	}
	j.filler, j.recipes = filler, nil
}

// encode renders plain data, which cannot fail.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// hashOf returns the hash of an encoded observation.
func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// observe stores an observation if it is new, and returns its hash.
func (j *journal) observe(obs identity.Noted) string {
	data := encode(obs)
	hash := hashOf(data)
	if !j.model.Has(hash) {
		j.store.PutBlob(observationKey(hash), data)
		j.model.Observe(hash, obs)
	}
	return hash
}

func stepKey(id model.StepID) string { return strconv.Itoa(id.Worker) + "/" + strconv.Itoa(id.Seq) }

func (j *journal) addStep(step model.Step, lease string) {
	j.model.Add(step)
	j.store.Append(store.Record{Kind: kindStep, Key: stepKey(step.StepID), Body: encode(step), Lease: lease})
}

func (j *journal) amend(a model.Amendment) {
	j.model.Amend(a)
	j.store.Append(store.Record{Kind: kindAmend, Key: stepKey(a.StepID) + "/" + strconv.Itoa(a.Generation), Body: encode(a)})
}

// propose offers rules to the store, and adopts whichever were there first.
func (j *journal) propose(ctx context.Context, rules []identity.Rule) error {
	if len(rules) == 0 {
		return nil
	}
	// The follower must not apply some of them first: states would be numbered by chance.
	j.mu.Lock()
	defer j.mu.Unlock()
	var winners []identity.Rule
	for _, rule := range rules {
		winner, err := j.store.Decide(ctx, store.Record{Kind: kindRule, Key: identity.Hash([]string{rule.Key()}), Body: encode(rule)})
		if err != nil {
			return err
		}
		if err := decodeInto(winner.Body, &winners); err != nil {
			return err
		}
	}
	j.model.AddRules(winners...)
	return nil
}

func (j *journal) addRecipe(recipe input.Recipe) {
	j.store.Append(store.Record{Kind: kindRecipe, Key: identity.Hash([]string{recipe.Key}), Body: encode(recipe)})
}

func (j *journal) addScreenshot(hash string, picture []byte) {
	j.pictured.Store(hash, true)
	j.store.PutBlob(screenshotKey(hash), picture)
	j.store.Append(store.Record{Kind: kindScreenshot, Key: hash, Body: []byte("{}")})
}

// PictureKey returns the store's key for a screenshot of one of the observations,
// or "" if none was taken.
func (j *journal) PictureKey(observations []string) string {
	for _, hash := range observations {
		if _, has := j.pictured.Load(hash); has {
			return screenshotKey(hash)
		}
	}
	return ""
}
