package replay

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/backstep/backstep/rollback"
)

// Replay is a recorded match.
type Replay struct {
	Header
	// Version is the file's format.
	Version int
	// Result is how the match ended. In a replay that was cut short the outcome is OutcomeNone,
	// and the frames and checksum are the last that were recorded.
	Result rollback.Result

	// Standings has one for each seat of a group whose match has a result, or is empty.
	Standings []rollback.Standing

	inputs      []rollback.Input              // frame by frame, unless the replay is a group's
	blocks      [][]byte                      // a group's frames, still encoded, since 16 seats for six hours would take 166 MB
	decoded     *atomic.Pointer[decodedBlock] // the last that was read
	checkpoints []checkpoint
	awardedSide int // from 1, or 0
}

type checkpoint struct {
	frames   rollback.Frame
	checksum uint64
}

// CutShort reports that the recording stops before the match's end.
func (r *Replay) CutShort() bool { return r.Result.Outcome == rollback.OutcomeNone }

// Awarded returns the player of [Writer.Award], if there was one. No simulation can check it.
func (r *Replay) Awarded() (winner rollback.Player, awarded bool) {
	return rollback.Player(r.awardedSide - 1), r.awardedSide > 0
}

// Input is what a player held on a frame. It is 0 for a frame or player that the replay lacks.
func (r *Replay) Input(frame rollback.Frame, player rollback.Player) rollback.Input {
	if r.Group {
		if inputs := r.GroupFrame(frame).Inputs; player >= 0 && int(player) < len(inputs) {
			return inputs[player]
		}
		return 0
	}
	index := int64(frame)*int64(len(r.Players)) + int64(player)
	if frame < 0 || player < 0 || int(player) >= len(r.Players) || index >= int64(len(r.inputs)) {
		return 0
	}
	return r.inputs[index]
}

// Read reads a replay from bytes that need not be trusted. One that was cut short is no error: see
// [Replay.CutShort].
func Read(in io.Reader) (*Replay, error) {
	file, err := io.ReadAll(io.LimitReader(in, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	const prefixBytes = len(magic) + 2
	switch {
	case !bytes.HasPrefix(file, []byte(magic[:8])):
		return nil, ErrForeign
	case len(file) < prefixBytes || !bytes.HasPrefix(file, []byte(magic)):
		return nil, fmt.Errorf("%w: its first bytes are wrong; was it copied as text?", ErrDamaged)
	case len(file) > MaxFileBytes:
		return nil, fmt.Errorf("%w: the limit is 64 MiB", ErrTooLarge)
	}
	r := &Replay{Version: int(binary.LittleEndian.Uint16(file[len(magic):]))}
	if r.Version > groupVersion {
		return nil, fmt.Errorf("%w: it has format %d and this program reads up to %d, so update it", ErrNewer, r.Version, groupVersion)
	}
	r.Result.Winner = rollback.NoPlayer

	chunks := chunkReader{file: file, at: prefixBytes, crc: extendCRC(0, file[:prefixBytes])}
	if err := r.readChunks(&chunks); errors.Is(err, ErrTooLarge) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w at byte %d: %w", ErrDamaged, chunks.start, err)
	}
	return r, nil
}

func (r *Replay) readChunks(chunks *chunkReader) error {
	for taken := 0; ; taken++ {
		kind, body, err := chunks.next()
		switch {
		case errors.Is(err, io.EOF) && taken < 2:
			return errors.New("it stops before the match begins")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case taken == 0 && kind == chunkHeader:
			err = r.readHeader(body)
		case taken == 1 && kind == chunkData:
			err = r.readData(body)
		case taken >= 2 && kind == chunkAward && len(body) == 1 && int(body[0]) <= len(r.Players):
			r.awardedSide = int(body[0])
		case taken >= 2 && kind >= 'a' && kind <= 'z':
		case taken >= 2 && kind == chunkInputs && r.CutShort() && !r.Group:
			err = r.readInputs(body)
		case taken >= 2 && kind == chunkFrames && r.CutShort() && r.Group:
			err = r.readFrames(body)
		case taken >= 2 && kind == chunkEnd && r.CutShort():
			err = r.readEnd(body)
		default:
			err = fmt.Errorf("a chunk of kind %q does not belong here", kind)
		}
		if err != nil {
			return err
		}
	}
}

func (r *Replay) readHeader(body []byte) error {
	if len(body) > maxHeaderBytes {
		return fmt.Errorf("%w: the header's limit is 64 KiB", ErrTooLarge)
	}
	if err := json.Unmarshal(body, &r.Header); err != nil {
		return err
	}
	r.Group = r.Group && r.Version >= groupVersion // version 1 ignores the field, as the first release does
	return r.check()
}

func (r *Replay) readData(body []byte) (err error) {
	r.Data, err = decompress(body)
	if len(r.Data) > MaxDataBytes {
		return fmt.Errorf("%w: the limit for gameplay data is 8 MiB", ErrTooLarge)
	}
	return err
}

func (r *Replay) readInputs(body []byte) error {
	errRuns := errors.New("its inputs do not add up")
	if len(body) < 1+checksumBytes || body[0] == 0 || body[0] > blockFrames {
		return errRuns
	}
	frames := int(body[0])
	players := len(r.Players)
	if err := r.addFrames(frames, binary.LittleEndian.Uint64(body[1:])); err != nil {
		return err
	}

	runs := body[1+checksumBytes:]
	first := len(r.inputs)
	r.inputs = append(r.inputs, make([]rollback.Input, frames*players)...)
	for player := range players {
		for frame := 0; frame < frames; {
			if len(runs) == 0 {
				return errRuns
			}
			end := frame + int(runs[0])
			input, size := binary.Uvarint(runs[1:])
			if size <= 0 || end == frame || end > frames {
				return errRuns
			}
			for runs = runs[1+size:]; frame < end; frame++ {
				r.inputs[first+frame*players+player] = rollback.Input(input)
			}
		}
	}
	if len(runs) > 0 {
		return errRuns
	}
	return nil
}

func (r *Replay) addFrames(frames int, checksum uint64) error {
	r.Result.Frames += rollback.Frame(frames)
	if r.Result.Frames > MaxFrames {
		return fmt.Errorf("%w: the limit is %d frames", ErrTooLarge, MaxFrames)
	}
	r.Result.Checksum = checksum
	r.checkpoints = append(r.checkpoints, checkpoint{r.Result.Frames, checksum})
	return nil
}

func (r *Replay) readEnd(body []byte) error {
	const resultBytes = 6 + checksumBytes
	if r.Group && len(body) == resultBytes+len(r.Players)*standingBytes {
		body, r.Standings = body[:resultBytes], parseStandings(body[resultBytes:])
	}
	if len(body) != resultBytes || !fit(r.Standings, len(r.Players)) {
		return errors.New("its result has the wrong size")
	}
	result := rollback.Result{
		Outcome:  rollback.Outcome(body[0]),
		Winner:   rollback.Player(body[1]) - 1,
		Frames:   rollback.Frame(binary.LittleEndian.Uint32(body[2:])),
		Checksum: binary.LittleEndian.Uint64(body[6:]),
	}
	if result.Outcome < rollback.OutcomeFinished || result.Outcome > rollback.OutcomeDesync ||
		int(result.Winner) >= len(r.Players) || result.Frames != r.Result.Frames ||
		result.Frames > 0 && result.Checksum != r.Result.Checksum {
		return errors.New("its result does not fit its inputs")
	}
	r.Result = result
	return nil
}

type chunkReader struct {
	file      []byte
	start, at int // of the last chunk, and of the next
	crc       uint32
}

// next gives io.EOF where the file ends, even within a chunk. A file system that crashed may have
// put zeros in place of what it never wrote, and those end the file too.
func (c *chunkReader) next() (kind byte, body []byte, err error) {
	c.start = c.at
	rest := c.file[c.at:]
	written := func() int { return len(bytes.TrimRight(rest, "\x00")) }
	if len(rest) < chunkHeadBytes {
		return 0, nil, io.EOF
	}
	if rest[4] != headCheck(rest) {
		if written() < chunkHeadBytes {
			return 0, nil, io.EOF
		}
		return 0, nil, errors.New("a chunk's length is garbled")
	}
	end := chunkHeadBytes + (int(rest[1]) | int(rest[2])<<8 | int(rest[3])<<16)
	if len(rest) < end+crcBytes {
		return 0, nil, io.EOF
	}
	c.crc = extendCRC(c.crc, rest[:end])
	if c.crc != binary.LittleEndian.Uint32(rest[end:]) {
		if size := written(); size <= end || size < end+crcBytes && bytes.HasPrefix(binary.LittleEndian.AppendUint32(nil, c.crc), rest[end:size]) {
			return 0, nil, io.EOF
		}
		return 0, nil, errors.New("a chunk fails its checksum")
	}
	c.at += end + crcBytes
	return rest[0], rest[chunkHeadBytes:end], nil
}
