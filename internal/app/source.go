package app

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// maxBurst bounds what is read from a source at once. An app that writes more
// during one step loses the start of it.
const maxBurst = 1 << 20

// A source is a place where the app writes.
type source interface {
	label() string
	// read returns what was written since the last call.
	read() []byte
}

// A stream is a process's output.
type stream struct {
	name string
	mu   sync.Mutex
	// data is the latest output, of which the last unread bytes are new.
	data   []byte
	unread int
}

func (s *stream) label() string { return s.name }

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data = append(s.data, p...)
	s.data = s.data[max(0, len(s.data)-maxBurst):]
	s.unread = min(s.unread+len(p), len(s.data))
	return len(p), nil
}

func (s *stream) read() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	data := slices.Clone(s.data[len(s.data)-s.unread:])
	s.unread = 0
	return data
}

// last returns the latest output, read or not.
func (s *stream) last() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.data)
}

// A logFile may not exist yet, and may be emptied or replaced at any time.
type logFile struct {
	path   string
	seen   os.FileInfo
	offset int64
}

// newLogFile skips what the file holds already.
func newLogFile(path string) *logFile {
	f := &logFile{path: path}
	if info, err := os.Stat(path); err == nil {
		f.seen, f.offset = info, info.Size()
	}
	return f
}

func (f *logFile) label() string { return filepath.Base(f.path) }

func (f *logFile) read() []byte {
	info, err := os.Stat(f.path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if f.seen == nil || !os.SameFile(f.seen, info) || info.Size() < f.offset {
		f.offset = 0
	}
	f.seen = info
	if info.Size() == f.offset {
		return nil
	}
	file, err := os.Open(f.path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start := max(f.offset, info.Size()-maxBurst)
	data, _ := io.ReadAll(io.NewSectionReader(file, start, info.Size()-start)) // The rest is read next time.
	f.offset = start + int64(len(data))
	return data
}
