package coverage

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rummage-test/rummage/internal/coverage/jacoco"
	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/store"
	"github.com/rummage-test/rummage/internal/usage"
	"github.com/rummage-test/rummage/internal/wait"
)

const (
	// Others' coverage arrives as soon as their states do.
	shareEvery  = 250 * time.Millisecond
	defaultPoll = time.Second
	// A run may outlast its time by 5 s, and replays may have taken 2 of them.
	lastPollPatience = 2 * time.Second
)

// Config is what a recorder needs to know of a run.
type Config struct {
	Settings
	Store *store.Store
	Began time.Time
	// Desktop says that the client is a Java app, and no browser.
	Desktop bool
	// SequenceActions is the length of a sequence. Without it, each restart begins one.
	SequenceActions int
	// Size returns the model's figures.
	Size func() Size
	// Trees returns the processes to measure with their descendants, by name.
	Trees func() map[string][]int
	// Dir is where commands run.
	Dir      string
	Insecure bool
	Redact   func(string) string
	// Notice is told at once when a source fails.
	Notice func(string)
}

// Size is how much of the GUI is known.
type Size struct{ States, Transitions, Unvisited int }

// A Recorder takes one process's samples. It is safe for concurrent use.
type Recorder struct {
	Config
	id       string
	records  atomic.Int64
	sources  []*source
	measures []Measure
	others   *store.Reader
	gauge    gauge
	// gaugeEnd reads the gauge once more, before the first worker's tab or app takes its figures with it.
	gaugeEnd func()

	// life ends the work in the background.
	life    context.Context
	end     func()
	running sync.WaitGroup
	closers []func()

	mu sync.Mutex
	// taps has one for each server and instance.
	taps map[string]*tap
	rows [][]int64
}

// A tap is a probe with the source that it feeds.
type tap struct {
	source *source
	probe  Probe
	// background is set if it is not asked after each action.
	background bool
}

// Open reads what the store holds so far, and starts recording. The caller must Close the result.
func Open(ctx context.Context, config Config) (*Recorder, error) {
	r := &Recorder{Config: config, id: rand.Text(), others: config.Store.Follow(kindCode), taps: map[string]*tap{}}
	if r.Client && !r.Desktop {
		r.sources = append(r.sources, &source{name: Browser})
	}
	if r.JaCoCo != "" || r.Client && r.Desktop {
		meter, err := jacoco.NewMeter(ctx, r.Classes)
		if err != nil {
			return nil, err
		}
		r.sources, r.closers = append(r.sources, &source{name: Java, meter: meter}), append(r.closers, meter.Close)
	}
	if r.JaCoCo != "" {
		probe, disconnect := agentProbe(r.JaCoCo)
		r.taps[Java], r.closers = &tap{source: r.source(Java), probe: probe}, append(r.closers, disconnect)
	}
	for _, server := range r.Servers {
		r.sources = append(r.sources, &source{name: server.name()})
	}
	for _, s := range r.sources {
		r.measures = append(r.measures, s.measures()...)
	}
	r.life, r.end = context.WithCancel(context.WithoutCancel(ctx))
	r.gaugeEnd = sync.OnceFunc(func() { r.gauge.read(&r.Config) })
	r.catchUp(ctx)
	r.every(usage.Interval, func() { r.gauge.read(&r.Config) })
	r.every(shareEvery, func() { r.catchUp(r.life); r.flush() })
	return r, nil
}

// every does some work now, and again after each pause until the recorder is closed.
func (r *Recorder) every(pause time.Duration, work func()) {
	r.running.Go(func() {
		for {
			if work(); wait.For(r.life, pause) != nil {
				return
			}
		}
	})
}

func (r *Recorder) source(name string) *source {
	for _, s := range r.sources {
		if s.name == name {
			return s
		}
	}
	return nil
}

// tapsFor returns the servers' taps to ask after an action on an instance, and starts polling the others.
func (r *Recorder) tapsFor(target string) (taps []*tap) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if agent := r.taps[Java]; agent != nil {
		taps = append(taps, agent)
	}
	for _, server := range r.Servers {
		if u, err := url.Parse(target); err == nil && strings.HasPrefix(server.URL, "/") {
			server.URL = u.Scheme + "://" + u.Host + server.URL
		}
		key := server.name() + " " + server.URL
		if r.taps[key] == nil {
			t := &tap{r.source(server.name()), r.serverProbe(server), !server.EachAction}
			if r.taps[key] = t; t.background {
				r.every(cmp.Or(server.Every, defaultPoll), func() { r.poll(r.life, t) })
			}
		}
		if server.EachAction {
			taps = append(taps, r.taps[key])
		}
	}
	return taps
}

func (r *Recorder) poll(ctx context.Context, t *tap) {
	reading, _ := r.ask(ctx, t)
	if t.background && reading.Files != nil {
		var own lines.Ledger
		own.Add(reading.Files)
		t.source.mu.Lock()
		defer t.source.mu.Unlock()
		t.source.polled = own.Covered
	}
}

// ask takes a reading, shares what is new in it, and returns how much code ran for the first time.
func (r *Recorder) ask(ctx context.Context, t *tap) (Reading, int) {
	reading, err := t.probe(ctx)
	if err != nil {
		if ctx.Err() == nil {
			r.tell(t.source, "failed", "it could not always be read: "+err.Error())
		}
		return Reading{}, 0
	}
	if len(reading.Unlisted) > 0 {
		r.tell(t.source, "unlisted", "minified scripts with no source map are left out, such as "+reading.Unlisted[0].Name)
	}
	if meter := t.source.meter; meter != nil {
		if class := meter.Mismatch(reading.Classes); class != "" {
			r.tell(t.source, "mismatch", "classes that ran from another build than the one measured count as not run, such as "+class)
		}
	}
	fresh, news := t.source.add(reading)
	if news.Classes != nil {
		r.append(kindCode, codeRecord{Format: format, Source: t.source.name, Reading: Reading{Classes: news.Classes}})
	}
	for _, file := range news.Files { // All of an app might not fit one record.
		r.append(kindCode, codeRecord{Format: format, Source: t.source.name, Reading: Reading{Files: []lines.File{file}}})
	}
	return reading, fresh
}

// tell reports the first problem of each kind that a source has.
func (r *Recorder) tell(s *source, kind, problem string) {
	s.mu.Lock()
	told := s.told[kind]
	if s.told == nil {
		s.told = map[string]bool{}
	}
	s.told[kind] = true
	s.mu.Unlock()
	if told {
		return
	}
	r.append(kindCode, codeRecord{Format: format, Source: s.name, Note: r.Redact(problem)})
	if kind == "failed" {
		r.Notice(fmt.Sprintf("The run goes on, but the coverage of %s may be short, as %s", s.name, problem))
	}
}

func (r *Recorder) append(kind string, body any) {
	data, _ := json.Marshal(body) // It is plain data.
	r.Store.Append(store.Record{Kind: kind, Key: fmt.Sprint(r.id, "/", r.records.Add(1)), Body: data})
}

// catchUp merges what other processes have covered. A store that is lost ends the run elsewhere.
func (r *Recorder) catchUp(ctx context.Context) {
	if len(r.sources) == 0 {
		return
	}
	_ = drain(ctx, r.others, func(record store.Record) error {
		var code codeRecord
		if !strings.HasPrefix(record.Key, r.id) && json.Unmarshal(record.Body, &code) == nil && r.source(code.Source) != nil {
			r.source(code.Source).add(code.Reading)
		}
		return nil
	})
}

// row returns a sample without the model's figures.
func (r *Recorder) row(worker, sequence int, stretches map[*source]*stretch) []int64 {
	row := make([]int64, fixedFields, fixedFields+3*len(r.measures))
	row[fieldAt], row[fieldWorker], row[fieldSequence] = time.Now().UnixMilli(), int64(worker), int64(sequence)
	for _, s := range r.sources {
		counts, err := s.counts(cmp.Or(stretches[s], new(stretch)))
		if err != nil {
			r.tell(s, "failed", "it could not be counted: "+err.Error())
		}
		for _, c := range counts {
			row = append(row, int64(c.Covered), int64(c.Total), int64(c.Sequence))
		}
	}
	return row
}

// keep completes a row, and queues it.
func (r *Recorder) keep(row []int64) {
	size := r.Size()
	row[fieldStates], row[fieldTransitions], row[fieldUnvisited] = int64(size.States), int64(size.Transitions), int64(size.Unvisited)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rows = append(r.rows, row)
}

func (r *Recorder) flush() {
	r.mu.Lock()
	rows := r.rows
	r.rows = nil
	r.mu.Unlock()
	if rows != nil {
		r.append(kindSamples, batch{format, r.Began.UnixMilli(), r.measures, r.gauge.latest(), rows})
	}
}

// Close takes a last sample. The drivers must be closed, and the app still up.
func (r *Recorder) Close() {
	r.end()
	r.running.Wait()
	r.flush()
	ctx, cancel := context.WithTimeout(context.Background(), lastPollPatience)
	defer cancel()
	for _, t := range r.taps {
		r.running.Go(func() {
			if r.poll(ctx, t); ctx.Err() != nil {
				r.tell(t.source, "late", fmt.Sprintf("the last poll took more than %s, so the run's last moments are missing", lastPollPatience))
			}
		})
	}
	r.catchUp(ctx)
	r.gaugeEnd()
	r.running.Wait()
	if java := r.source(Java); java != nil {
		r.ask(context.Background(), &tap{source: java, probe: java.javaLines})
	}
	r.keep(r.row(noWorker, 0, nil))
	r.flush()
	for _, release := range r.closers {
		release()
	}
}
