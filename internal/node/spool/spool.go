// Package spool is a bounded folder of replays that wait for the lobby. It leaves
// their content and their delivery to the node.
package spool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const suffix = ".replay"

// Limits bound a spool. Past either, its oldest files go.
type Limits struct {
	Files int
	Bytes int64
}

// DefaultLimits hold an hour's matches of a busy node.
var DefaultLimits = Limits{Files: 50_000, Bytes: 1 << 30}

// ID names a file. Later files have higher ones.
type ID uint64

// Spool is safe for concurrent use. A file is held by whoever added or took it,
// until they call Remove or Retry.
type Spool struct {
	dir    string
	limits Limits

	mu      sync.Mutex
	last    ID
	kept    []ID // oldest first
	sizes   map[ID]int64
	bytes   int64
	waiting []ID // those that nobody holds, in turn
}

// Open makes the folder, or finds what an earlier start left in it.
func Open(dir string, limits Limits) (*Spool, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the folder for replays: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("read the folder for replays: %w", err)
	}
	s := &Spool{dir: dir, limits: limits, sizes: map[ID]int64{}}
	for _, entry := range entries { // sorted by name, and so by id
		n, _ := strconv.ParseUint(strings.TrimSuffix(entry.Name(), suffix), 10, 63)
		if info, err := entry.Info(); err == nil && entry.Name() == filepath.Base(s.path(ID(n))) {
			s.last = ID(n)
			s.note(s.last, info.Size())
		}
	}
	s.waiting = slices.Clone(s.kept)
	return s, nil
}

func (s *Spool) path(id ID) string { return filepath.Join(s.dir, fmt.Sprintf("%019d%s", id, suffix)) }

func (s *Spool) note(id ID, size int64) {
	s.kept, s.sizes[id] = append(s.kept, id), size
	s.bytes += size
}

// Add writes a file, and says how many old ones had to go. It does not wait for the
// disk, since most files are delivered and removed at once.
func (s *Spool) Add(content []byte) (id ID, dropped int, err error) {
	s.mu.Lock()
	s.last++
	id = s.last
	for ; len(s.kept) > 0 && (len(s.kept) >= s.limits.Files || s.bytes+int64(len(content)) > s.limits.Bytes); dropped++ {
		s.remove(s.kept[0])
	}
	s.note(id, int64(len(content)))
	s.mu.Unlock()
	if err = os.WriteFile(s.path(id), content, 0o600); err != nil {
		s.Remove(id)
	}
	return id, dropped, err
}

// Retry puts a file at the back of the line, and makes sure that it is on disk.
func (s *Spool) Retry(id ID) error {
	s.mu.Lock()
	_, kept := s.sizes[id]
	s.mu.Unlock()
	if !kept {
		return nil
	}
	file, err := os.OpenFile(s.path(id), os.O_WRONLY, 0)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, id)
	return err
}

// Take returns the file whose turn it is, or false if none waits.
func (s *Spool) Take() (id ID, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		return 0, false
	}
	id, s.waiting = s.waiting[0], s.waiting[1:]
	return id, true
}

// Read returns a file's content, which a crash may have cut short.
func (s *Spool) Read(id ID) ([]byte, error) { return os.ReadFile(s.path(id)) }

// Remove deletes a file.
func (s *Spool) Remove(id ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(id)
}

func (s *Spool) remove(id ID) {
	_ = os.Remove(s.path(id)) // if it stays, the next start sends it again, which is harmless
	s.bytes -= s.sizes[id]
	delete(s.sizes, id)
	is := func(other ID) bool { return other == id }
	s.kept, s.waiting = slices.DeleteFunc(s.kept, is), slices.DeleteFunc(s.waiting, is)
}

// Len counts the files.
func (s *Spool) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.kept)
}
