package menu

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	replayExtension = ".bsr"
	replayNameTime  = "2006-01-02-150405"
)

// recording is a replay that is being written.
type recording struct {
	*replay.Writer
	file *os.File
}

// newRecording names the file after the match's start, and never writes over another.
func newRecording(dir profile.Dir, header replay.Header) (*recording, error) {
	if err := os.MkdirAll(dir.Replays(), 0o700); err != nil {
		return nil, err
	}
	for at := header.Started; ; at = at.Add(time.Second) {
		path := filepath.Join(dir.Replays(), at.Format(replayNameTime)+replayExtension)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		writer, err := replay.NewWriter(file, header)
		if err != nil {
			return nil, errors.Join(err, file.Close(), os.Remove(path))
		}
		return &recording{writer, file}, nil
	}
}

func (r *recording) finish(result rollback.Result) error {
	return errors.Join(r.Finish(result), r.file.Close())
}
