package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

// standingBytes is a place in one byte, and a score in eight.
const standingBytes = 9

// groupWriter holds the frames of the block that is being recorded.
type groupWriter struct{ frames []rollback.GroupFrame }

func (g *groupWriter) add(closed rollback.GroupFrame) error {
	copied, err := framecodec.Copy(closed)
	if err != nil {
		return fmt.Errorf("replay: %w", err)
	}
	g.frames = append(g.frames, copied)
	return nil
}

func (g *groupWriter) appendBlock(out []byte) []byte {
	out = framecodec.Append(out, g.frames)
	g.frames = g.frames[:0]
	return out
}

type decodedBlock struct {
	index  int
	frames []rollback.GroupFrame
}

func (r *Replay) readFrames(body []byte) error {
	if len(body) <= checksumBytes || r.Result.Frames%blockFrames != 0 {
		return errors.New("a block of frames is empty, or follows one that is not full")
	}
	frames, err := framecodec.Parse(body[checksumBytes:], len(r.Players), blockFrames)
	if err != nil {
		return err
	}
	if r.decoded == nil {
		r.decoded = new(atomic.Pointer[decodedBlock])
	}
	r.blocks = append(r.blocks, body[checksumBytes:])
	return r.addFrames(len(frames), binary.LittleEndian.Uint64(body))
}

// GroupFrame returns a frame of a group's replay, which the caller must not change. It is empty for a frame
// that the replay lacks, and in any other replay.
func (r *Replay) GroupFrame(frame rollback.Frame) rollback.GroupFrame {
	index := int(frame / blockFrames)
	if frame < 0 || index >= len(r.blocks) {
		return rollback.GroupFrame{}
	}
	block := r.decoded.Load()
	if block == nil || block.index != index {
		frames, _ := framecodec.Parse(r.blocks[index], len(r.Players), blockFrames) // Read has checked it
		block = &decodedBlock{index, frames}
		r.decoded.Store(block)
	}
	if at := int(frame % blockFrames); at < len(block.frames) {
		return block.frames[at]
	}
	return rollback.GroupFrame{}
}

func fit(standings []rollback.Standing, seats int) bool {
	return (len(standings) == 0 || len(standings) == seats) &&
		!slices.ContainsFunc(standings, func(s rollback.Standing) bool { return s.Place < 0 || s.Place > rollback.MaxGroupSeats })
}

func appendStandings(out []byte, standings []rollback.Standing) []byte {
	for _, standing := range standings {
		out = binary.LittleEndian.AppendUint64(append(out, byte(standing.Place)), uint64(standing.Score))
	}
	return out
}

func parseStandings(data []byte) (standings []rollback.Standing) {
	for field := range slices.Chunk(data, standingBytes) {
		standings = append(standings, rollback.Standing{Place: int(field[0]), Score: int64(binary.LittleEndian.Uint64(field[1:]))})
	}
	return standings
}
