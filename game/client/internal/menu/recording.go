package menu

import (
	"errors"
	"os"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// recording is a replay that is being written.
type recording struct {
	*replay.Writer
	file *os.File
}

func newRecording(dir profile.Dir, header replay.Header) (*recording, error) {
	file, err := dir.CreateReplay(header.Started)
	if err != nil {
		return nil, err
	}
	writer, err := replay.NewWriter(file, header)
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return &recording{writer, file}, nil
}

func (r *recording) finish(result rollback.Result) error {
	return errors.Join(r.Finish(result), r.file.Close())
}
