package main

import (
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// shelf keeps the newest replays in a folder. It removes only files that it could have named.
type shelf struct {
	dir   string
	keep  int
	log   *slog.Logger
	names []string // oldest first
}

func openShelf(dir string, keep int, log *slog.Logger) (*shelf, error) {
	s := &shelf{dir: dir, keep: keep, log: log}
	entries, err := os.ReadDir(dir)
	ours := regexp.MustCompile(`^\d{8}T\d{6}\.\d{6}Z-[0-9a-fA-F]{32}\.bsr$`)
	for _, entry := range entries {
		if ours.MatchString(entry.Name()) {
			s.names = append(s.names, entry.Name())
		}
	}
	return s, err
}

// put names the file by the time too, so that players who reuse an id overwrite nothing.
func (s *shelf) put(matchID string, replay []byte) {
	name := time.Now().UTC().Format("20060102T150405.000000Z-") + matchID + ".bsr"
	if err := os.WriteFile(filepath.Join(s.dir, name), replay, 0o644); err != nil {
		s.log.Error("replay not written", "match", matchID, "error", err)
		return
	}
	for s.names = append(s.names, name); len(s.names) > s.keep; s.names = s.names[1:] {
		if err := os.Remove(filepath.Join(s.dir, s.names[0])); err != nil {
			s.log.Warn("old replay not removed", "error", err)
		}
	}
}
