package seat

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/backstep/backstep/game/profile"
)

// ReplayExtension ends the names of the replays that the commands name themselves.
const ReplayExtension = ".bsr"

// Recording is a replay's file. It is opened before connecting, so that a bad path shows at once,
// but touched only when the match starts, so that a failed attempt destroys no earlier replay.
type Recording struct {
	file    *os.File
	created bool
	written bool
}

// OpenRecording prepares to record at path.
func OpenRecording(path string) (*Recording, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	created := err == nil
	if errors.Is(err, fs.ErrExist) {
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	return &Recording{file: file, created: created}, nil
}

// NewRecording prepares to record among a profile's replays.
func NewRecording(dir profile.Dir, now time.Time) (*Recording, error) {
	file, err := dir.CreateReplay(now)
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	return &Recording{file: file, created: true}, nil
}

func (r *Recording) Write(data []byte) (int, error) {
	if !r.written {
		r.written = true
		if info, err := r.file.Stat(); err == nil && info.Size() > 0 {
			if err := r.file.Truncate(0); err != nil {
				return 0, err
			}
		}
	}
	return r.file.Write(data)
}

// close returns the replay's path, or "" if no match started.
func (r *Recording) close() (path string, err error) {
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
