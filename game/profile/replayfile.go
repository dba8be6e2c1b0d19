package profile

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// ReplayExtension ends the name of every replay that the game names itself.
const ReplayExtension = ".bsr"

// ReplayFile is where a replay is written. It is opened before the match, so that a bad path shows at
// once, but changed only by the first Write, so that a match that never starts destroys no earlier replay.
type ReplayFile struct {
	file    *os.File
	created bool
	written bool
}

// NewReplayFile makes a file among the profile's replays, named after the time.
func NewReplayFile(dir Dir, at time.Time) (*ReplayFile, error) {
	file, err := dir.CreateReplay(at)
	if err != nil {
		return nil, err
	}
	return &ReplayFile{file: file, created: true}, nil
}

// OpenReplayFile opens the file at path, or makes it.
func OpenReplayFile(path string) (*ReplayFile, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	created := err == nil
	if errors.Is(err, fs.ErrExist) {
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err != nil {
		return nil, err
	}
	return &ReplayFile{file: file, created: created}, nil
}

func (r *ReplayFile) Write(data []byte) (int, error) {
	if !r.written {
		// A pipe or a device has no size, and cannot be truncated.
		if info, err := r.file.Stat(); err == nil && info.Size() > 0 {
			if err := r.file.Truncate(0); err != nil {
				return 0, err
			}
		}
	}
	n, err := r.file.Write(data)
	r.written = r.written || n > 0
	return n, err
}

// Close returns the replay's path. If nothing was written, or r is nil, the path is empty and no new
// file is left behind.
func (r *ReplayFile) Close() (path string, err error) {
	if r == nil {
		return "", nil
	}
	err = r.file.Close()
	if r.written {
		return r.file.Name(), err
	}
	if r.created {
		err = errors.Join(err, os.Remove(r.file.Name()))
	}
	return "", err
}
