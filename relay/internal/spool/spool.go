// Package spool keeps results on a relay's disk until the database has them, in a folder with one file for each.
//
// A Spool is safe for concurrent use. Those methods that find or list results answer from memory; the others wait for the disk.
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

	// A file's name is its match's id, or a Group's Name, and one of these.
	groupSuffix   = ".group"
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
	// groups is by match id.
	groups     map[string][]Group
	groupFiles int
	bytes      int64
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
	s = &Spool{dir: dir, maxResults: maxResults, maxBytes: maxBytes, entries: map[string]entry{}, groups: map[string][]Group{}}
	for _, file := range files {
		suffix := filepath.Ext(file.Name())
		name := strings.TrimSuffix(file.Name(), suffix)
		var err error
		switch suffix {
		case partialSuffix:
			_ = os.Remove(s.path(name, suffix)) // nobody was told of it, and the next start tries again
		case resultSuffix:
			err = s.load(name)
		case groupSuffix:
			err = s.loadGroup(name)
		}
		if err != nil {
			problems = append(problems, s.reject(name, suffix, err))
		}
	}
	return s, problems, nil
}

func (s *Spool) load(id string) error {
	match, size, err := s.read(id)
	if err == nil {
		s.list(match, size)
	}
	return err
}

// reject deals with a file that could not be loaded, and says what became of it.
func (s *Spool) reject(name, suffix string, cause error) error {
	var unreadable *fs.PathError
	if errors.Is(cause, errNewer) || errors.As(cause, &unreadable) {
		return fmt.Errorf("%s is left as it is: %w", s.path(name, suffix), cause)
	}
	damaged := s.path(name, damagedSuffix)
	return errors.Join(fmt.Errorf("%s is set aside: %w", damaged, cause), os.Rename(s.path(name, suffix), damaged))
}

func (s *Spool) path(name, suffix string) string { return filepath.Join(s.dir, name+suffix) }

// admit fails if a result cannot be put, and otherwise reports whether there is space for its replay.
func (s *Spool) admit(id string, replayBytes int) (withReplay bool, err error) {
	if !store.IsID(id) {
		return false, fmt.Errorf("%.40q is not a match's id", id)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if count := int64(len(s.entries) + s.groupFiles); count >= s.maxResults {
		return false, fmt.Errorf("the spool is full: it holds %d results", count)
	}
	return s.bytes+int64(replayBytes) <= s.maxBytes, nil
}

// Put returns once the result would outlive a power cut. It reports whether there was space for its replay.
func (s *Spool) Put(match store.Match) (withReplay bool, err error) {
	withReplay, err = s.admit(match.ID, len(match.Replay))
	if err != nil {
		return false, err
	}
	if !withReplay {
		match.Replay, match.Health = nil, nil
	}
	file, err := encode(match)
	if err == nil {
		err = s.write(match.ID, resultSuffix, file)
	}
	if err != nil {
		return false, err
	}
	s.list(match, int64(len(file)))
	return withReplay, nil
}

// write leaves the whole file or none, whenever the machine stops.
func (s *Spool) write(name, suffix string, data []byte) error {
	partial := s.path(name, partialSuffix)
	file, err := os.OpenFile(partial, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(partial, s.path(name, suffix))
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

func (s *Spool) readFile(name, suffix string) ([]byte, error) {
	file, err := os.Open(s.path(name, suffix))
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return io.ReadAll(io.LimitReader(file, maxFileBytes))
}

func (s *Spool) read(id string) (match store.Match, size int64, err error) {
	data, err := s.readFile(id, resultSuffix)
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
