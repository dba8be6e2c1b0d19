package groupclient

import (
	"maps"

	"github.com/backstep/backstep/netplay/grouplog"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

// frames are the closed ones that have come. Packets add to the newest block. Older blocks may be missing, until they are fetched.
type frames struct {
	seats int
	log   grouplog.Log
	// rest follows that many blocks, which have that digest.
	blocks int
	digest grouplog.Digest
	rest   []rollback.GroupFrame
	// early has those that came before one that is still missing.
	early  map[rollback.Frame]rollback.GroupFrame
	newest rollback.Frame

	// Once the match has ended, newest is its length, and last has the frames after its last whole block.
	ended bool
	last  []rollback.GroupFrame
}

func blockOf(frame rollback.Frame) int { return int(frame / wire.BlockFrames) }

func (f *frames) parse(data []byte, most int) ([]rollback.GroupFrame, error) {
	return framecodec.Parse(data, f.seats, most)
}

// have is the frame that rest would have next.
func (f *frames) have() rollback.Frame {
	return rollback.Frame(f.blocks*wire.BlockFrames + len(f.rest))
}

func (f *frames) add(first rollback.Frame, closed []rollback.GroupFrame) {
	if f.early == nil {
		f.early = map[rollback.Frame]rollback.GroupFrame{}
	}
	for index, next := range closed {
		if frame := first + rollback.Frame(index); frame >= f.have() {
			f.early[frame] = next
		}
	}
	f.newest = max(f.newest, first+rollback.Frame(len(closed)))
	f.takeEarly()
	if len(f.early) > 2*wire.RepairFrames {
		f.dropEarly(f.newest - wire.RepairFrames)
	}
}

func (f *frames) dropEarly(before rollback.Frame) {
	maps.DeleteFunc(f.early, func(frame rollback.Frame, _ rollback.GroupFrame) bool { return frame < before })
}

func (f *frames) takeEarly() {
	for next, here := f.early[f.have()]; here; next, here = f.early[f.have()] {
		delete(f.early, f.have())
		f.rest = append(f.rest, next)
		if len(f.rest) == wire.BlockFrames {
			f.digest = f.log.Put(f.blocks, f.digest, framecodec.Append(nil, f.rest))
			f.blocks, f.rest = f.blocks+1, nil
		}
	}
}

// skipTo goes on from a later point, if it is one, and leaves the blocks before that to be fetched.
func (f *frames) skipTo(blocks int, digest []byte, rest []rollback.GroupFrame) {
	if rollback.Frame(blocks*wire.BlockFrames+len(rest)) < f.have() {
		return
	}
	f.blocks, f.digest, f.rest = blocks, grouplog.Digest(digest), rest
	f.dropEarly(f.have())
	f.takeEarly()
	if !f.ended {
		f.newest = max(f.newest, f.have())
	}
}

// truncate forgets all after that many blocks. skipTo must follow.
func (f *frames) truncate(blocks int) {
	f.log.Truncate(min(blocks, f.blocks))
	*f = frames{seats: f.seats, log: f.log}
}

func (f *frames) endAt(length rollback.Frame, last []rollback.GroupFrame) {
	f.ended, f.newest, f.last = true, length, last
}

// missing counts the frames from have on that are closed, but have not come.
func (f *frames) missing() byte {
	const most = 255
	count := rollback.Frame(0)
	for ; count < min(f.newest-f.have(), most); count++ {
		if _, here := f.early[f.have()+count]; here {
			break
		}
	}
	return byte(count)
}

// wholeBlocks counts those that the log should have. That includes any that we are too far behind to be sent in packets.
func (f *frames) wholeBlocks() int {
	if f.ended || f.newest-f.have() > wire.RepairFrames-wire.BlockFrames {
		return blockOf(f.newest)
	}
	return f.blocks
}

// from returns that frame and the rest of its block, as far as they are here.
func (f *frames) from(frame rollback.Frame) (closed []rollback.GroupFrame, err error) {
	switch index := blockOf(frame); {
	case frame >= f.newest:
	case f.ended && index == blockOf(f.newest):
		closed = f.last
	case index == f.blocks:
		closed = f.rest
	case f.log.Block(index) != nil:
		closed, err = f.parse(f.log.Block(index), wire.BlockFrames)
		if err != nil || len(closed) < wire.BlockFrames {
			return nil, wire.ErrDamaged
		}
	}
	return closed[min(int(frame%wire.BlockFrames), len(closed)):], nil
}

// Frames returns some of the closed frames from that one on, or none if it has not come. They may be kept, but not changed.
func (m *Member) Frames(from rollback.Frame) ([]rollback.GroupFrame, error) {
	return m.frames.from(from)
}

// Checksum is the match's after that many blocks, or 0 if the relay has not told it.
func (m *Member) Checksum(blocks int) uint64 { return m.frames.log.Checksum(blocks) }

// Recording is the match so far, for another goroutine.
type Recording struct {
	Log  *grouplog.Log
	Rest []byte
	// End has OutcomeNone unless the match is over.
	End wire.GroupEnd
}

// Recording returns the match as far as it has come. It reports false while that has a gap.
func (m *Member) Recording() (recording Recording, whole bool) {
	f := &m.frames
	if f.log.Complete() < f.wholeBlocks() {
		return recording, false
	}
	if f.ended {
		return Recording{f.log.Clone(), m.verdict.Rest, m.verdict.End}, true
	}
	recording = Recording{f.log.Clone(), framecodec.Append(nil, f.rest), wire.GroupEnd{Frames: int32(f.have())}}
	if m.verdict != nil && m.verdict.End.Frames <= recording.End.Frames { // a stored one, which comes without frames
		recording.End = m.verdict.End
		if block := f.log.Block(blockOf(rollback.Frame(recording.End.Frames))); block != nil {
			recording.Rest = block
		}
	} else if len(f.rest) == 0 {
		recording.End.Checksum = f.log.Checksum(f.blocks)
	}
	return recording, true
}
