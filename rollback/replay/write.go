package replay

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/backstep/backstep/rollback"
)

var errFinished = errors.New("replay: already finished")

// Writer records a match as it is played. After a failure it writes nothing more, and Finish
// returns the error, so a full disk never stops a match.
type Writer struct {
	out     io.Writer
	players int
	group   *groupWriter // nil unless the replay is a group's
	err     error
	crc     uint32
	written int

	frames   rollback.Frame
	block    [blockFrames][rollback.MaxPlayers]rollback.Input
	held     int // frames in block
	checksum uint64
	buffer   []byte
}

// NewWriter starts a replay. Each write to out is whole chunks, so out needs no buffering.
func NewWriter(out io.Writer, header Header) (*Writer, error) {
	if err := header.check(); err != nil {
		return nil, fmt.Errorf("replay: bad header: %w", err)
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil, fmt.Errorf("replay: bad header: %w", err)
	}
	if len(text) > maxHeaderBytes || len(header.Data) > MaxDataBytes {
		return nil, fmt.Errorf("%w: the limits are 64 KiB of header and 8 MiB of data", ErrTooLarge)
	}
	data := compress(header.Data)

	w := &Writer{out: out, players: len(header.Players)}
	if header.Group {
		w.group = &groupWriter{}
	}
	w.buffer = binary.LittleEndian.AppendUint16([]byte(magic), header.version())
	w.crc = extendCRC(0, w.buffer)
	w.chunk(chunkHeader, func(out []byte) []byte { return append(out, text...) })
	w.chunk(chunkData, func(out []byte) []byte { return append(out, data...) })
	w.flush()
	if w.err != nil {
		return nil, w.err
	}
	return w, nil
}

// Record adds the next frame, with the checksum of the state after it. It fits
// rollback.Config.Record.
func (w *Writer) Record(frame rollback.Frame, inputs []rollback.Input, checksum uint64) {
	w.RecordGroup(frame, rollback.GroupFrame{Inputs: inputs}, checksum)
}

// RecordGroup is Record with the frame's joins and commands, which need Header.Group. Of the checksums, only those
// after every 60th frame and the last are kept. In a group, 0 stands for one that is not known.
func (w *Writer) RecordGroup(frame rollback.Frame, closed rollback.GroupFrame, checksum uint64) {
	switch {
	case w.err != nil:
	case frame != w.frames || len(closed.Inputs) != w.players:
		w.err = fmt.Errorf("replay: got frame %d with %d inputs, expected frame %d with %d", frame, len(closed.Inputs), w.frames, w.players)
	case frame == MaxFrames:
		w.err = fmt.Errorf("%w: only the first %d frames were recorded", ErrTooLarge, MaxFrames)
	case w.group != nil:
		w.err = w.group.add(closed)
	case len(closed.Joins)+len(closed.Commands) > 0:
		w.err = errors.New("replay: joins and commands need Header.Group")
	default:
		copy(w.block[w.held][:], closed.Inputs)
	}
	if w.err != nil {
		return
	}
	w.frames++
	w.held++
	w.checksum = checksum
	if w.held == blockFrames {
		w.writeBlock()
		w.flush()
	}
}

func (w *Writer) writeBlock() {
	if w.group == nil {
		w.chunk(chunkInputs, w.appendBlock)
		return
	}
	w.chunk(chunkFrames, func(out []byte) []byte { return w.group.appendBlock(binary.LittleEndian.AppendUint64(out, w.checksum)) })
	w.held = 0
}

func (w *Writer) appendBlock(out []byte) []byte {
	out = binary.LittleEndian.AppendUint64(append(out, byte(w.held)), w.checksum)
	for player := range w.players {
		for from, to := 0, 0; from < w.held; from = to {
			for to < w.held && w.block[to][player] == w.block[from][player] {
				to++
			}
			out = binary.AppendUvarint(append(out, byte(to-from)), uint64(w.block[from][player]))
		}
	}
	w.held = 0
	return out
}

// Award notes that a referee gave the match to a player whom the simulation does not, as after a forfeit. Call it
// just before Finish. It does nothing for a player who is not in the match, such as rollback.NoPlayer.
func (w *Writer) Award(winner rollback.Player) {
	if winner >= 0 && int(winner) < w.players {
		w.chunk(chunkAward, func(out []byte) []byte { return append(out, byte(winner+1)) })
	}
}

// Finish writes the last frames and the result. With OutcomeNone it writes the frames alone, and
// the replay reads as cut short. It does not close the io.Writer.
func (w *Writer) Finish(result rollback.Result) error { return w.FinishGroup(result, nil) }

// FinishGroup is Finish with a standing for each seat, or none. Only a group's replay keeps them.
func (w *Writer) FinishGroup(result rollback.Result, standings []rollback.Standing) error {
	if w.held > 0 {
		w.writeBlock()
	}
	var unfit error
	switch {
	case result.Outcome == rollback.OutcomeNone:
	case result.Frames != w.frames:
		unfit = fmt.Errorf("replay: the result is of %d frames, but %d were recorded", result.Frames, w.frames)
	case result.Winner < rollback.NoPlayer || int(result.Winner) >= w.players:
		unfit = fmt.Errorf("replay: the winner is player %d, but the players are numbered 0 to %d", result.Winner, w.players-1)
	case !fit(standings, w.players):
		unfit = fmt.Errorf("replay: the standings must be one for each of %d seats, with places up to %d", w.players, rollback.MaxGroupSeats)
	default:
		w.chunk(chunkEnd, func(out []byte) []byte {
			out = append(out, byte(result.Outcome), byte(result.Winner+1))
			out = binary.LittleEndian.AppendUint32(out, uint32(result.Frames))
			out = binary.LittleEndian.AppendUint64(out, result.Checksum)
			if w.group != nil {
				out = appendStandings(out, standings)
			}
			return out
		})
	}
	w.flush()
	err := cmp.Or(w.err, unfit)
	w.err = errFinished
	return err
}

func (w *Writer) chunk(kind byte, appendBody func([]byte) []byte) {
	start := len(w.buffer)
	w.buffer = appendBody(append(w.buffer, kind, 0, 0, 0, 0))
	chunk := w.buffer[start:]
	size := len(chunk) - chunkHeadBytes
	chunk[1], chunk[2], chunk[3] = byte(size), byte(size>>8), byte(size>>16)
	chunk[4] = headCheck(chunk)
	w.crc = extendCRC(w.crc, chunk)
	w.buffer = binary.LittleEndian.AppendUint32(w.buffer, w.crc)
}

func (w *Writer) flush() {
	w.written += len(w.buffer)
	if w.err == nil && w.written > MaxFileBytes {
		w.err = fmt.Errorf("%w: recording stopped at 64 MiB", ErrTooLarge)
	}
	if w.err == nil {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}
