package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
)

// At a browser's pace a pack holds a step or two, which resemble those in the packs
// before it. So a process now and then stores its latest text as a dictionary, and
// compresses the next packs against that. They take less than half the room. A
// pack's frame names its dictionary, whose own pack has none.

const (
	// dictionaryKind sets dictionaries apart from blobs and records.
	dictionaryKind = "~~"
	// This holds some twenty observations. Three times as much saves only a tenth more.
	dictionaryBytes = 256 << 10
	// That is 40 s or more, after which a dictionary has repaid its 25 kB many times.
	commitsPerDictionary = 400
	// Each process of a fleet has one dictionary in use, and a decoder for it takes
	// about half a megabyte. One that has lain unused this long was for an earlier dictionary.
	maxDecoders     = 512
	decoderLifetime = 30 * time.Second
)

func newEncoder(options ...zstd.EOption) *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, append(options, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(packBytes))...) // The options are valid.
	return e
}

func newDecoder(options ...zstd.DOption) *zstd.Decoder {
	d, _ := zstd.NewReader(nil, append(options, zstd.WithDecoderMaxMemory(2*MaxBody))...) // The options are valid.
	return d
}

// A packer is what writeQueue compresses with.
type packer struct {
	encoder *zstd.Encoder
	// latest is the text that the next dictionary is the end of.
	latest  []byte
	commits int
}

// remember takes in a batch that is committed, and reports whether a new dictionary is due.
func (p *packer) remember(batch []entry) bool {
	for _, e := range batch {
		// A picture resembles nothing.
		if e.record != nil && len(e.record.Body) < dictionaryBytes && utf8.Valid(e.record.Body) {
			if len(p.latest) > 2*dictionaryBytes {
				p.latest = slices.Delete(p.latest, 0, len(p.latest)-dictionaryBytes)
			}
			p.latest = append(p.latest, e.record.Body...)
		}
	}
	p.commits++
	return p.commits%commitsPerDictionary == 0 && len(p.latest) >= dictionaryBytes
}

func dictionaryKey(id uint32) string { return strconv.FormatUint(uint64(id), 10) }

// renewDictionary commits a dictionary, and uses it from then on. If its id proves taken, the old one stays.
func (s *Store) renewDictionary() error {
	p := &s.packer
	id, text := 1+rand.Uint32N(math.MaxInt32), slices.Clone(p.latest[len(p.latest)-dictionaryBytes:])
	won := 0
	err := s.write(s.life, func(ctx context.Context) error {
		return s.transact(ctx, func(tx *sql.Tx) (err error) {
			won, err = s.insert(ctx, tx, newEncoder(), []Record{{Kind: dictionaryKind, Key: dictionaryKey(id), Body: text}}, insertBlobs)
			return err
		})
	})
	if err == nil && won > 0 {
		p.encoder = newEncoder(zstd.WithEncoderDictRaw(id, text))
	}
	return err
}

// decoders has one for each dictionary that was needed lately.
type decoders struct {
	mu   sync.Mutex
	byID map[uint32]*keptDecoder
}

type keptDecoder struct {
	*zstd.Decoder
	used time.Time
}

// add keeps a decoder. It drops those that are out of use and, if there is still no room, the least recently used.
func (d *decoders) add(id uint32, decoder *zstd.Decoder, now time.Time) {
	maps.DeleteFunc(d.byID, func(_ uint32, k *keptDecoder) bool { return now.Sub(k.used) > decoderLifetime })
	if len(d.byID) == maxDecoders {
		delete(d.byID, slices.MinFunc(slices.Collect(maps.Keys(d.byID)), func(a, b uint32) int { return d.byID[a].used.Compare(d.byID[b].used) }))
	}
	if d.byID == nil {
		d.byID = map[uint32]*keptDecoder{}
	}
	d.byID[id] = &keptDecoder{decoder, now}
}

var plainDecoder = sync.OnceValue(func() *zstd.Decoder { return newDecoder() })

// insideDictionary marks the context in which a dictionary is being read.
type insideDictionary struct{}

// decoder returns the one for a dictionary, or with the id 0 for none.
func (s *Store) decoder(ctx context.Context, id uint32) (*zstd.Decoder, error) {
	// If damage has given a dictionary's pack a dictionary, decoding it fails.
	if id == 0 || ctx.Value(insideDictionary{}) != nil {
		return plainDecoder(), nil
	}
	d := &s.decoders
	d.mu.Lock()
	defer d.mu.Unlock()
	if kept := d.byID[id]; kept != nil {
		kept.used = time.Now()
		return kept.Decoder, nil
	}
	key := dictionaryKey(id)
	texts, err := s.lookUp(context.WithValue(ctx, insideDictionary{}, true), dictionaryKind, []string{key})
	if err != nil {
		return nil, err
	}
	if texts[key] == nil {
		return nil, s.damaged(fmt.Errorf("its dictionary %s is missing", key))
	}
	decoder := newDecoder(zstd.WithDecoderDictRaw(id, texts[key]), zstd.WithDecoderConcurrency(1))
	d.add(id, decoder, time.Now())
	return decoder, nil
}
