// Package spool keeps results on a relay's disk until the database has them, in a folder with one file for each.
//
// A Spool is safe for concurrent use. Find and Waiting answer from memory; the other methods wait for the disk.
// Only one Spool at a time may use a folder.
package spool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	maxResults = 65536
	// Beyond maxBytes a result is kept without its replay. A result is small, and matters more.
	maxBytes = 1 << 30
	// maxFileBytes leaves room for the largest replay in base64.
	maxFileBytes = 2 * replay.MaxFileBytes

	// A file's name is its match's id and one of these.
	resultSuffix  = ".result"
	partialSuffix = ".partial"
	damagedSuffix = ".damaged"
)

// Spool is an open folder of results.
type Spool struct {
	dir                  string
	maxResults, maxBytes int64

	mu      sync.Mutex // never held while waiting for the disk
	entries map[string]entry
	bytes   int64
}

type entry struct {
	summary store.Match // without health or replay
	bytes   int64
}

// Open makes the folder if it is new, and reads what an earlier process left. Each file that it cannot use
// gives one of the problems, and does not keep it from the rest.
func Open(dir string) (s *Spool, problems []error, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	s = &Spool{dir: dir, maxResults: maxResults, maxBytes: maxBytes, entries: map[string]entry{}}
	for _, file := range files {
		switch name := file.Name(); filepath.Ext(name) {
		case partialSuffix:
			_ = os.Remove(filepath.Join(dir, name)) // nobody was told of it, and the next start tries again
		case resultSuffix:
			if err := s.load(strings.TrimSuffix(name, resultSuffix)); err != nil {
				problems = append(problems, err)
			}
		}
	}
	return s, problems, nil
}

func (s *Spool) load(id string) error {
	match, size, err := s.read(id)
	var unreadable *fs.PathError
	switch {
	case err == nil:
		s.list(match, size)
		return nil
	case errors.Is(err, errNewer) || errors.As(err, &unreadable):
		return fmt.Errorf("%s is left as it is: %w", s.path(id, resultSuffix), err)
	}
	return errors.Join(fmt.Errorf("%s is set aside: %w", s.path(id, damagedSuffix), err), s.SetAside(id))
}

func (s *Spool) path(id, suffix string) string { return filepath.Join(s.dir, id+suffix) }

// Put returns once the result would outlive a power cut. It reports whether there was space for its replay.
func (s *Spool) Put(match store.Match) (withReplay bool, err error) {
	if !store.IsID(match.ID) {
		return false, fmt.Errorf("%.40q is not a match's id", match.ID)
	}
	s.mu.Lock()
	count, used := int64(len(s.entries)), s.bytes
	s.mu.Unlock()
	if count >= s.maxResults {
		return false, fmt.Errorf("the spool is full: it holds %d results", count)
	}
	withReplay = used+int64(len(match.Replay)) <= s.maxBytes
	if !withReplay {
		match.Replay, match.Health = nil, nil
	}
	file, err := encode(match)
	if err == nil {
		err = s.write(match.ID, file)
	}
	if err != nil {
		return false, err
	}
	s.list(match, int64(len(file)))
	return withReplay, nil
}

// write leaves the whole file or none, whenever the machine stops.
func (s *Spool) write(id string, data []byte) error {
	partial := s.path(id, partialSuffix)
	file, err := os.OpenFile(partial, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(partial, s.path(id, resultSuffix))
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	folder, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (s *Spool) list(match store.Match, size int64) {
	match.Replay, match.Health = nil, nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bytes += size - s.entries[match.ID].bytes
	s.entries[match.ID] = entry{match, size}
}

func (s *Spool) unlist(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bytes -= s.entries[id].bytes
	delete(s.entries, id)
}

// Find returns a result without its health or replay.
func (s *Spool) Find(id string) (match store.Match, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, found := s.entries[id]
	return e.summary, found
}

// Waiting returns all the results as Find would, in the order in which their matches ended.
func (s *Spool) Waiting() (matches []store.Match) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.entries {
		matches = append(matches, e.summary)
	}
	slices.SortFunc(matches, func(a, b store.Match) int { return a.Ended.Compare(b.Ended) })
	return matches
}

// Read returns a whole result.
func (s *Spool) Read(id string) (store.Match, error) {
	match, _, err := s.read(id)
	return match, err
}

func (s *Spool) read(id string) (match store.Match, size int64, err error) {
	file, err := os.Open(s.path(id, resultSuffix))
	if err != nil {
		return match, 0, err
	}
	defer file.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	if err == nil {
		match, err = decode(data)
	}
	if err == nil && match.ID != id {
		err = fmt.Errorf("it holds another match, %.40q", match.ID)
	}
	return match, int64(len(data)), err
}

// Remove is for a result that the database has. It does not sync: should the file come back, the database
// ignores the repeat.
func (s *Spool) Remove(id string) error {
	s.unlist(id)
	return os.Remove(s.path(id, resultSuffix))
}

// SetAside is for a result that can never be stored. Its file stays, for the operator to look at.
func (s *Spool) SetAside(id string) error {
	s.unlist(id)
	return os.Rename(s.path(id, resultSuffix), s.path(id, damagedSuffix))
}
