// Package journal keeps a running match's ticket and our inputs in a file, so that another process
// can rejoin the match, or learn its verdict.
//
// The file is a line of JSON, the [Head], then each input as a uvarint. An input is written before it
// is sent, so the opponent never has one that the journal lacks. Nothing is synced: the journal is for
// a process that dies, and a machine that does takes too long to come back.
//
// The journal of a match that we left on purpose is renamed, with the suffix ".left". It is kept only to
// ask for the verdict.
//
// Concurrency: a [Writer] belongs to the game's goroutine.
package journal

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
	version = 1
	// maxAge is the time for which a relay accepts a ticket.
	maxAge = 7 * time.Hour
	// maxLeftAge is the time for which even a relay with no database remembers a verdict.
	maxLeftAge = 5 * time.Minute
	leftSuffix = ".left"
	maxBytes   = wire.MaxRelayMessageBytes + replay.MaxFrames*binary.MaxVarintLen64
)

// Head says which match a journal is of.
type Head struct {
	Began   wire.Began `json:"began"`
	Opening []byte     `json:"opening"`
	Frames  int32      `json:"frames,omitempty"`
	// Side is ours, 1 or 2. The first release did not write it.
	Side int `json:"side,omitempty"`
}

type firstLine struct {
	Version int `json:"version"`
	Head
}

// Writer appends to a journal. One that cannot be written is removed, and the match goes on without.
// The zero value does nothing.
type Writer struct {
	file   *os.File
	buffer [binary.MaxVarintLen64]byte
}

// Create writes the file anew, whole or not at all. With an empty path there is no journal.
func Create(path string, head Head, inputs []rollback.Input) Writer {
	if path == "" {
		return Writer{}
	}
	_ = os.Remove(path + leftSuffix) // there is seldom one
	file, err := create(path, head, inputs)
	if err != nil {
		_ = os.Remove(path) // at worst it is of another match, and ignored
	}
	return Writer{file: file}
}

func create(path string, head Head, inputs []rollback.Input) (*os.File, error) {
	data, err := json.Marshal(firstLine{version, head})
	if err != nil {
		return nil, err
	}
	data = append(data, '\n')
	for _, input := range inputs {
		data = binary.AppendUvarint(data, uint64(input))
	}
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return nil, err
	}
	if err := os.Rename(path+".new", path); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
}

// Add appends an input.
func (w *Writer) Add(input rollback.Input) {
	if w.file == nil {
		return
	}
	if _, err := w.file.Write(binary.AppendUvarint(w.buffer[:0], uint64(input))); err != nil {
		w.Remove()
	}
}

// Remove deletes the journal. If that fails, the one left behind is of a match that has ended, and is ignored.
func (w *Writer) Remove() {
	if w.file != nil {
		_ = w.file.Close()
		_ = os.Remove(w.file.Name())
		w.file = nil
	}
}

// Keep closes the journal of a match whose verdict has yet to be heard.
func (w *Writer) Keep(left bool) {
	if w.file == nil {
		return
	}
	_ = w.file.Close() // every write has been checked
	if path := w.file.Name(); left && os.Rename(path, path+leftSuffix) != nil {
		_ = os.Remove(path) // or else the match would be rejoined
	}
	w.file = nil
}

// Discard deletes a journal that was kept. If that fails, its verdict is heard once more.
func Discard(path string) {
	if path != "" {
		_ = os.Remove(path)
		_ = os.Remove(path + leftSuffix)
	}
}

// Read returns the journal, if there is a recent and well-formed one.
func Read(path string, now time.Time) (head Head, inputs []rollback.Input, ok bool) {
	return read(path, now.Add(-maxAge))
}

// ReadLeft is Read for a match that we left on purpose.
func ReadLeft(path string, now time.Time) (head Head, ok bool) {
	if path != "" {
		head, _, ok = read(path+leftSuffix, now.Add(-maxLeftAge))
	}
	return head, ok
}

func read(path string, oldest time.Time) (head Head, inputs []rollback.Input, ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return Head{}, nil, false
	}
	defer file.Close() //nolint:errcheck // only read
	if info, err := file.Stat(); err != nil || info.ModTime().Before(oldest) {
		return Head{}, nil, false
	}
	data, err := io.ReadAll(io.LimitReader(file, maxBytes))
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	var first firstLine
	if err != nil || json.Unmarshal(line, &first) != nil || first.Version != version || first.Began.ID == "" || !first.Began.Valid() {
		return Head{}, nil, false
	}
	for {
		input, size := binary.Uvarint(rest)
		if size <= 0 {
			return first.Head, inputs, true
		}
		inputs, rest = append(inputs, rollback.Input(input)), rest[size:]
	}
}
