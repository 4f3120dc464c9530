package store_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rummage-test/rummage/internal/store"
)

// likeStep returns about 500 bytes that, as a step does, name a few hashes out of
// a limited set.
func likeStep(seq int) store.Record {
	hash := func(n int) uint64 { return rand.New(rand.NewPCG(uint64(n), 1)).Uint64() }
	return store.Record{Kind: "step", Key: fmt.Sprintf("%d/%d", seq%4, seq/4), Body: fmt.Appendf(nil,
		`{"worker":%d,"seq":%d,"before":"%016x","after":"%016x","from":"%016x","to":"%016x","class":"click|navigation|link|/products/%d|",`+
			`"action":{"verb":"click","target":{"role":"link","label":"Product %[7]d","scope":"navigation:Main","link":"/products/%[7]d",`+
			`"path":"body>header>nav>ul>li>a","class":"nav-link product-link","context":"Product %[7]d, in stock and ready to ship"}},`+
			`"location":"/products/%[7]d?tab=description","wrote":false,"took":%d}`,
		seq%4, seq/4, hash(seq-4), hash(seq), hash(seq%50), hash(seq%47), seq%200, hash(seq)%1e7)}
}

// likeObservation returns about 15 KB of one of 20 pages, with a few values of its own.
func likeObservation(n int) []byte {
	page := rand.New(rand.NewPCG(uint64(n%20), 2))
	var data []byte
	for i := range 90 {
		label := uint32(i)
		switch {
		case i%30 == 0:
			label = uint32(n) * 2654435761
		case i > 40:
			label = page.Uint32()
		}
		data = fmt.Appendf(data, `{"role":"link","label":"Item %x","scope":"main","link":"/items/%[1]d","path":"main>section>table>tbody>tr>td>a",`+
			`"class":"item-link c%d","verbs":["click"],"list":1,"row":%d},`, label, i%7, i)
	}
	return data
}

func TestAStepWithANewObservationTakesUnderAKilobyteAndAHalf(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.db")
	st := open(t, path)
	const steps = 2000
	for seq := range steps {
		st.PutBlob(fmt.Sprintf("%032x", uint64(seq)*0x9e3779b97f4a7c15), likeObservation(seq))
		st.Append(likeStep(seq))
		if seq%10 == 9 { // what gathers for one commit at 100 steps a second
			check(t, st.Flush(t.Context()))
		}
	}
	check(t, st.Close())
	each := must(os.Stat(path)).Size() / steps
	t.Logf("%d bytes a step", each)
	if each > 1500 {
		t.Errorf("a step takes %d bytes", each)
	}
}

func TestStepsThatAreCommittedOneByOneAreCompressedAgainstEarlierOnes(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		st := open(t, location)
		const steps = 2*store.CommitsPerDictionary + 50
		var keys []string
		for seq := range steps {
			keys = append(keys, strconv.Itoa(seq))
			st.PutBlob(keys[seq], likeObservation(seq))
			st.Append(likeStep(seq))
			check(t, st.Flush(t.Context()))
		}
		sizes := must(st.Sizes(`SELECT length(data) FROM rummage_packs WHERE seq IS NOT NULL ORDER BY seq`))
		if first, last := sizes[0], sizes[steps-1]; last > first/2 {
			t.Errorf("the first step takes %d bytes, and the last %d", first, last)
		}
		other := open(t, location)
		records, blobs := drain(t, other.Follow()), must(other.Blobs(t.Context(), keys))
		if len(records) != steps {
			t.Fatalf("%d records", len(records))
		}
		for seq, r := range records {
			if !bytes.Equal(r.Body, likeStep(seq).Body) || !bytes.Equal(blobs[keys[seq]], likeObservation(seq)) {
				t.Fatalf("step %d has come back changed", seq)
			}
		}
		check(t, st.Exec(`DELETE FROM rummage_names WHERE name LIKE '2:~~%'`))
		_, err := open(t, location).Blob(t.Context(), keys[steps-1])
		wantError(t, err, "is damaged", "dictionary")
	})
}

func benchmarkBoth(b *testing.B, run func(*testing.B, *store.Store)) {
	b.Run("sqlite", func(b *testing.B) { run(b, open(b, filepath.Join(b.TempDir(), "run.db"))) })
	b.Run("postgres", func(b *testing.B) { run(b, open(b, must(postgres.NewStore()))) })
}

func BenchmarkClaimAndAppend(b *testing.B) {
	benchmarkBoth(b, func(b *testing.B, st *store.Store) {
		for seq := 0; b.Loop(); seq++ {
			record := likeStep(seq)
			record.Lease = strconv.Itoa(seq)
			must(st.Claim(b.Context(), record.Lease, 0))
			st.Append(record)
		}
	})
}

// BenchmarkFollow reads 100,000 steps that were committed ten at a time.
func BenchmarkFollow(b *testing.B) {
	benchmarkBoth(b, func(b *testing.B, st *store.Store) {
		for seq := range 100_000 {
			if st.Append(likeStep(seq)); seq%10 == 9 {
				check(b, st.Flush(b.Context()))
			}
		}
		for b.Loop() {
			for reader, read := st.Follow("step"), 0; read < 100_000; {
				read += len(must(reader.Next(b.Context())))
			}
		}
	})
}
