package netplay

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	journalVersion = 1
	// journalLife is well over the time for which a relay keeps a seat.
	journalLife     = 5 * time.Minute
	maxJournalBytes = wire.MaxRelayMessageBytes + replay.MaxFrames*binary.MaxVarintLen64
)

// journal is a line of JSON, then each of our inputs as a uvarint. An input is written before it is
// sent, so the opponent never has one that the journal lacks. Nothing is synced: it is for a process
// that dies, and a machine that does takes too long to come back.
//
// A journal that cannot be written is removed, and the match goes on without. A nil one does nothing.
type journal struct {
	file   *os.File
	buffer [binary.MaxVarintLen64]byte
}

type journalHead struct {
	Version int        `json:"version"`
	Began   wire.Began `json:"began"`
	Opening []byte     `json:"opening"`
	Frames  int32      `json:"frames,omitempty"`
}

// createJournal writes the file anew, whole or not at all.
func createJournal(path string, head journalHead, inputs ...rollback.Input) *journal {
	if path == "" {
		return nil
	}
	head.Version = journalVersion
	data, err := json.Marshal(head)
	data = append(data, '\n')
	for _, input := range inputs {
		data = binary.AppendUvarint(data, uint64(input))
	}
	if err != nil || os.WriteFile(path+".new", data, 0o600) != nil || os.Rename(path+".new", path) != nil {
		_ = os.Remove(path) // at worst it is of another match, and ignored
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		_ = os.Remove(path) // as above
		return nil
	}
	return &journal{file: file}
}

func (j *journal) add(input rollback.Input) {
	if j == nil || j.file == nil {
		return
	}
	if _, err := j.file.Write(binary.AppendUvarint(j.buffer[:0], uint64(input))); err != nil {
		j.discard()
	}
}

func (j *journal) discard() {
	if j != nil && j.file != nil {
		_, _ = j.file.Close(), os.Remove(j.file.Name()) // one left behind is of a match that has ended, and ignored
		j.file = nil
	}
}

// readJournal returns the journal, if there is a recent one.
func readJournal(path string) (head journalHead, inputs []rollback.Input, ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return head, nil, false
	}
	defer file.Close() //nolint:errcheck // only read
	if info, err := file.Stat(); err != nil || time.Since(info.ModTime()) > journalLife {
		return head, nil, false
	}
	data, err := io.ReadAll(io.LimitReader(file, maxJournalBytes))
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	if err != nil || json.Unmarshal(line, &head) != nil || head.Version != journalVersion || head.Began.ID == "" || !head.Began.Valid() {
		return head, nil, false
	}
	for {
		input, size := binary.Uvarint(rest)
		if size <= 0 {
			return head, inputs, true
		}
		inputs, rest = append(inputs, rollback.Input(input)), rest[size:]
	}
}
