package groupclient

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	urgentBytes = 24 << 10
	// A player fetches the blocks that its game does not need at this rate, so that it can help to resume the match.
	backgroundBytesPerSecond = 3000
	// After so many empty answers, retryTime apart, the blocks count as lost.
	maxFailures = 5
	retryTime   = time.Second
)

// fetch asks the relay for missing blocks, from the newest back to the first.
type fetch struct {
	// needed is the first block that the game is waiting for, unless it is nil. With all, every one is waited for.
	needed *int
	all    bool

	asked                 *wire.GroupWant
	backgroundAt, retryAt time.Duration
	failures              int
}

func (f *fetch) lost() bool { return f.failures >= maxFailures }

// Need has the frames from that one on fetched without delay.
func (m *Member) Need(frame rollback.Frame) {
	if block := blockOf(max(frame, 0)); m.fetch.needed == nil || block != *m.fetch.needed {
		m.fetch.needed = new(block)
		m.fetchBlocks()
	}
}

// NeedAll is Need for the whole match, whatever Need says later.
func (m *Member) NeedAll() {
	m.fetch.all = true
	m.fetchBlocks()
}

// firstUrgent is the first block that is fetched without delay.
func (m *Member) firstUrgent() int {
	if m.fetch.all {
		return 0
	}
	first := max(m.frames.blocks-wire.ResumeBlocks, 0)
	if m.fetch.needed != nil {
		first = min(first, *m.fetch.needed)
	}
	if len(m.commands.waiting) > 0 {
		first = min(first, blockOf(m.commands.searched))
	}
	return first
}

func (m *Member) fetchBlocks() {
	f, now := &m.fetch, m.link.Now()
	if m.phase != connected || now < f.retryAt || m.frames.log.Complete() >= m.frames.wholeBlocks() {
		return
	}
	from, to := m.frames.log.LastGap(m.frames.wholeBlocks())
	switch urgent := m.firstUrgent(); {
	case f.asked != nil && f.asked.To == to:
		return
	case to > urgent:
		f.asked = &wire.GroupWant{From: max(from, urgent), To: to, Bytes: urgentBytes}
	case m.isPlayer() && m.Running() && now >= f.backgroundAt && !f.lost():
		f.asked = &wire.GroupWant{From: from, To: to, Bytes: backgroundBytesPerSecond / 2}
	default:
		return
	}
	m.post(wire.Group{Want: f.asked})
}

func (m *Member) handleBlocks(blocks *wire.GroupBlocks) {
	f, now := &m.fetch, m.link.Now()
	f.asked = nil
	if len(blocks.Data) == 0 {
		f.failures, f.retryAt = f.failures+1, now+retryTime
		return
	}
	before := m.frames.log.Bytes()
	digest := m.frames.log.PutAll(blocks)
	const messageBytes = 200 // about what a request and its answer take besides the blocks, which grow by a third in JSON
	size := (m.frames.log.Bytes()-before)*4/3 + messageBytes
	f.failures, f.backgroundAt = 0, now+time.Duration(size)*time.Second/backgroundBytesPerSecond
	m.frames.skipTo(blocks.First+len(blocks.Data), digest[:], nil)
	m.useNewFrames()
}

// Snapshot is the referee's state, as a delta from the first.
type Snapshot struct {
	wire.Snapshot
	Delta []byte
}

// snapshot is the download of one.
type snapshot struct {
	wanted    bool
	announced *wire.Snapshot
	download  wire.Download
	whole     *Snapshot // until it is taken
}

// expect drops any download that is under way. The next may be nil.
func (s *snapshot) expect(next *wire.Snapshot) {
	s.announced, s.download = next, wire.Download{}
	if next != nil {
		s.download.Bytes = next.DeltaBytes
	}
}

// AddPiece takes a part of the snapshot that the relay has announced.
func (m *Member) AddPiece(piece *wire.Piece) {
	if s := &m.snapshot; s.download.Add(piece) {
		*s = snapshot{whole: &Snapshot{*s.announced, s.download.Data}}
	}
}

// AwaitSnapshot returns the referee's state once it has come, and until then has it asked for and returns nil.
func (m *Member) AwaitSnapshot() *Snapshot {
	s := &m.snapshot
	if whole := s.whole; whole != nil {
		s.whole = nil
		return whole
	}
	if !s.wanted {
		s.wanted = true
		m.Tell(wire.Group{WantSnapshot: true})
	}
	return nil
}
