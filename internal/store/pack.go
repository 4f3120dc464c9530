package store

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
)

// A pack is a Zstandard frame around records, each as its kind, key and body with
// a length before each. Records resemble their neighbours far more than they
// repeat themselves, so they are compressed together.

const (
	// Reading one blob unpacks its whole pack, which at this size takes under 1 ms.
	packBytes = 1 << 20
	// MaxBody is the size limit of a record or blob, and far above any screenshot.
	MaxBody = 64 << 20
	// Longer keys are indexed by their hash, since PostgreSQL limits an index's entries.
	longestName = 200
)

func pack(encoder *zstd.Encoder, records []Record) []byte {
	size := 0
	for _, r := range records {
		size += r.size()
	}
	raw := make([]byte, 0, size)
	for _, r := range records {
		raw = appendField(appendField(appendField(raw, r.Kind), r.Key), r.Body)
	}
	return encoder.EncodeAll(raw, nil)
}

func appendField[T string | []byte](raw []byte, field T) []byte {
	return append(binary.AppendUvarint(raw, uint64(len(field))), field...)
}

// unpack calls visit with each record's fields, which share one array.
func (s *Store) unpack(ctx context.Context, data []byte, visit func(kind, key, body []byte)) error {
	var header zstd.Header
	if err := header.Decode(data); err != nil {
		return s.damaged(err)
	}
	decoder, err := s.decoder(ctx, header.DictionaryID)
	if err != nil {
		return err
	}
	raw, err := decoder.DecodeAll(data, nil)
	if err != nil {
		return s.damaged(err)
	}
	for len(raw) > 0 {
		var fields [3][]byte
		for i := range fields {
			length, n := binary.Uvarint(raw)
			if n <= 0 || length > uint64(len(raw)-n) {
				return s.damaged(errors.New("a record is cut short"))
			}
			end := n + int(length)
			fields[i], raw = raw[n:end:end], raw[end:]
		}
		visit(fields[0], fields[1], fields[2])
	}
	return nil
}

func (s *Store) damaged(err error) error {
	return refuse("the run %q in the store %s is damaged: %w\nRestore it from a copy, or start another run", s.name, s, err)
}

// nameOf returns the text under which a kind and key, of any bytes and length,
// are indexed.
func nameOf(kind, key string) string {
	name := strconv.Itoa(len(kind)) + ":" + kind + key
	if isPlain(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return "#" + base64.RawStdEncoding.EncodeToString(sum[:])
}

func isPlain(text string) bool {
	return len(text) <= longestName && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}
