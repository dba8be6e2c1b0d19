// Package groupclient is a client's side of the protocol with a group's room. It collects the closed frames, sends
// our inputs and commands, measures when those must leave, and keeps what another relay needs to resume the match.
// It never touches the game: package groupplay does, with what it takes from here.
//
// Concurrency: a [Member] is a state machine with no goroutine, lock, socket or clock. Package relayclient runs it
// under its own lock.
package groupclient

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

var errMatchGone = fmt.Errorf("%w: the match ended, or was lost, while the connection to the relay was down", neterr.ErrDisconnected)

// Link is the connection to the relay, as transport.Link has it.
type Link interface {
	Now() time.Duration
	Post(message wire.Message)
	Send(kind wire.Kind, payload []byte)
	Wake()
}

// phase is how far the present connection has got. Each new one starts again.
//
//	entering --a GroupOpening--> opening --our GroupOpened, and a GroupBegan--> connected
type phase int

const (
	entering phase = iota
	opening
	connected
)

// Member is our place in one group's room.
type Member struct {
	link  Link
	enter wire.GroupEnter
	phase phase
	err   error

	// What we have told the relay, kept to tell it again. Each is nil until then.
	opened *wire.GroupOpened
	ready  *wire.GroupReady
	load   *wire.GroupLoad
	end    *wire.GroupEnd

	pause struct {
		asked    bool
		repeatAt time.Duration
	}

	// What the relay has said last.
	opening *wire.GroupOpening
	room    *wire.GroupRoom
	began   *wire.GroupBegan
	verdict *wire.GroupVerdict

	// firstFrame is how many were closed when we came.
	firstFrame rollback.Frame
	// undone, unless nil, is the first frame that a resumption has dropped since the last Poll.
	undone *rollback.Frame

	frames   frames
	fetch    fetch
	snapshot snapshot
	resume   resumePoints
	inputs   inputs
	timing   timing
	commands commands
}

// New returns a member that has yet to Enter.
func New(link Link, enter wire.GroupEnter) *Member { return &Member{link: link, enter: enter} }

func (m *Member) post(message wire.Group) { m.link.Post(wire.Message{Group: &message}) }

// Enter asks for our place, on a new connection or on the first.
func (m *Member) Enter(request int, rtts wire.RTTs) {
	enter := m.enter
	enter.Request, enter.RTTs, enter.Again = request, rtts, m.began != nil
	switch {
	case m.verdict != nil: // a ticket could have the match resumed
		enter = wire.GroupEnter{Request: request, Match: m.verdict.ID, Code: enter.Code}
	case m.began == nil || enter.Queue && m.frames.newest == 0:
	case !m.isPlayer():
		enter.Match = m.opening.ID // the code is another room's once the match has ended
	default:
		enter.Terms = &m.opening.Terms
		enter.Ticket, enter.Checkpoint, enter.Blocks = m.resume.best(m.began.Ticket, &m.frames.log)
	}
	m.Disconnect()
	m.post(wire.Group{Enter: &enter})
}

// Disconnect has the member, which may be nil, send nothing more until the next Enter.
func (m *Member) Disconnect() {
	if m != nil {
		m.phase = entering
	}
}

func (m *Member) isPlayer() bool { return m.began != nil && len(m.began.Seats) > 0 }

// Running reports that a relay's clock should be sending to us.
func (m *Member) Running() bool { return m != nil && m.began != nil && m.verdict == nil }

// Handle takes a message from the relay. An error is one that no sound relay would send.
func (m *Member) Handle(message *wire.Group) error {
	switch {
	case message.Opening != nil:
		m.handleOpening(message.Opening)
	case m.opening == nil:
	case message.Verdict != nil:
		return m.handleVerdict(message.Verdict)
	case m.phase == entering:
	case message.Room != nil:
		m.room = message.Room
	case message.Began != nil:
		return m.handleBegan(message.Began)
	case m.phase != connected:
	case message.Checkpoint != nil:
		m.handleCheckpoint(message.Checkpoint)
	case message.Blocks != nil:
		m.handleBlocks(message.Blocks)
	case message.Want != nil:
		message.Want.Bytes = min(message.Want.Bytes, urgentBytes)
		m.post(wire.Group{Blocks: m.frames.log.Answer(*message.Want)})
	case message.Snapshot != nil:
		m.snapshot.expect(message.Snapshot)
	}
	return nil
}

// handleOpening is given the opening of the request that was last sent.
func (m *Member) handleOpening(next *wire.GroupOpening) {
	switch {
	case m.opening != nil && next.ID == m.opening.ID:
	case m.frames.newest > 0:
		m.err = errMatchGone
		return
	default: // nothing has been played, so another room will do as well
		*m = Member{link: m.link, enter: m.enter, ready: m.ready, opening: next, commands: commands{waiting: m.commands.waiting}}
		m.frames.seats, m.timing.hold, m.timing.heardAt = next.Terms.Seats, wire.HoldWaiting, m.link.Now()
	}
	m.phase = opening
	if m.opened != nil {
		m.post(wire.Group{Opened: m.opened})
	}
	if m.ready != nil {
		m.post(wire.Group{Ready: m.ready})
	}
}

func (m *Member) handleBegan(began *wire.GroupBegan) error {
	rest, err := m.frames.parse(began.Rest, wire.BlockFrames-1)
	foreign := func(seat rollback.Player) bool { return int(seat) >= m.frames.seats }
	if err != nil || slices.ContainsFunc(began.Seats, foreign) || len(began.Seats) != 0 && len(began.Seats) != len(m.enter.Names) {
		return wire.ErrDamaged
	}
	if m.verdict != nil && m.began != nil {
		began.Seats = m.began.Seats // we have come back only to fetch frames, as a spectator does
	}
	former, again := m.began, m.phase == connected && m.began.Tag == began.Tag
	m.began, m.phase, m.timing.heardAt = began, connected, m.link.Now()
	if former != nil && lastEpoch(former) != lastEpoch(began) {
		m.undo(sharedBlocks(former.Epochs, began.Epochs))
	}
	m.frames.skipTo(began.Blocks, began.Digest, rest)
	if former == nil {
		m.firstFrame = m.frames.have()
	}
	if !again {
		m.connect()
	}
	m.useNewFrames()
	return nil
}

// undo follows a resumption that kept only that many blocks.
func (m *Member) undo(blocks int) {
	frame := rollback.Frame(blocks * wire.BlockFrames)
	m.commands.undo(frame, m.frames.have())
	m.frames.truncate(blocks)
	m.resume.truncate(blocks)
	m.inputs.unacked, m.timing = nil, timing{hold: wire.HoldReturn, heardAt: m.link.Now()}
	m.snapshot.whole, m.end, m.firstFrame = nil, nil, min(m.firstFrame, frame)
	if m.undone == nil || frame < *m.undone {
		m.undone = &frame
	}
}

// connect tells a clock that is new to us all that the last one knew.
func (m *Member) connect() {
	m.fetch = fetch{needed: m.fetch.needed, all: m.fetch.all}
	m.commands.sent, m.commands.sendAfter = 0, m.frames.have()
	m.snapshot.expect(nil)
	for _, message := range []wire.Group{{WantSnapshot: m.snapshot.wanted}, {Load: m.load}, {End: m.end}} {
		if message != (wire.Group{}) {
			m.post(message)
		}
	}
	if m.room != nil {
		m.enter.Code = m.room.Code
	}
	m.sendPacket()
	m.link.Wake()
}

func (m *Member) useNewFrames() {
	m.sendCommands()
	m.fetchBlocks()
}

func (m *Member) handleCheckpoint(checkpoint *wire.GroupCheckpoint) {
	for _, sum := range checkpoint.Sums {
		m.frames.log.SetChecksum(sum.Blocks, sum.Checksum)
	}
	if checkpoint.Token != nil {
		m.resume.add(resumePoint{checkpoint.Blocks, m.began.Ticket, checkpoint.Token})
	}
}

func (m *Member) handleVerdict(verdict *wire.GroupVerdict) error {
	if verdict.ID != m.opening.ID || m.verdict != nil {
		return nil
	}
	last, err := m.frames.parse(verdict.Rest, int(verdict.End.Frames%wire.BlockFrames))
	if err != nil || !verdict.End.Fits(m.frames.seats) {
		return wire.ErrDamaged
	}
	m.verdict, m.fetch.asked, m.fetch.failures = verdict, nil, 0
	if !verdict.Stored {
		m.frames.endAt(rollback.Frame(verdict.End.Frames), last)
	}
	m.fetchBlocks()
	return nil
}

// SetOpened describes our game's first state, for the room with that id.
func (m *Member) SetOpened(id string, opened wire.GroupOpened) {
	if id != m.opening.ID {
		return
	}
	m.opened = &opened
	if m.phase == opening {
		m.post(wire.Group{Opened: m.opened})
	}
}

// SetReady says that our players want to play.
func (m *Member) SetReady(choices [][]byte) {
	if m.ready != nil && slices.EqualFunc(m.ready.Choices, choices, bytes.Equal) {
		return
	}
	m.ready = &wire.GroupReady{Choices: choices}
	if m.phase != entering {
		m.post(wire.Group{Ready: m.ready})
	}
}

// SetLoad says how far we are with a load.
func (m *Member) SetLoad(load wire.GroupLoad) {
	m.load = &load
	m.Tell(wire.Group{Load: m.load})
}

// Pause asks for a pause, or for its end. A game may do so on every frame, which would be beyond the relay's limit on messages.
func (m *Member) Pause(paused bool) {
	const repeatTime = 500 * time.Millisecond
	if paused != m.pause.asked || m.link.Now() >= m.pause.repeatAt {
		m.pause.asked, m.pause.repeatAt = paused, m.link.Now()+repeatTime
		m.Tell(wire.Group{Pause: &paused})
	}
}

// SetEnd says how the match ended for us.
func (m *Member) SetEnd(end *wire.GroupEnd) {
	m.end = end
	m.Tell(wire.Group{End: end})
}

// Tell sends a message that may be lost with the connection.
func (m *Member) Tell(message wire.Group) {
	if m.phase == connected {
		m.post(message)
	}
}

// Status is what the relay has said so far. What it points to is never overwritten, so it may be read without the lock.
type Status struct {
	Opening *wire.GroupOpening
	// Room and Verdict may be nil.
	Room    *wire.GroupRoom
	Verdict *wire.GroupVerdict
	// Seats are ours.
	Seats []rollback.Player
	// Connected is set while the present connection leads to the match's clock.
	Connected bool
	// First and Newest count the frames that were closed when we came, and that we know to be closed.
	First, Newest rollback.Frame
	Timing
	Download wire.Download
	// PastLost says that the relay cannot give the frames that we lack.
	PastLost bool
	Err      error
}

// Status describes the member.
func (m *Member) Status() Status {
	status := Status{
		Opening: m.opening, Room: m.room, Verdict: m.verdict, Connected: m.phase == connected, First: m.firstFrame, Newest: m.frames.newest,
		Download: m.snapshot.download, PastLost: m.fetch.lost(), Err: m.err,
	}
	if m.began != nil {
		status.Seats = m.began.Seats
	}
	if m.opening != nil {
		status.Timing = m.timing.describe(m.isPlayer(), m.opening.Terms.Period)
	}
	return status
}

// TakeUndone reports, once, that the match has been resumed, and from which frame on it may have changed.
func (m *Member) TakeUndone() (frame rollback.Frame, undone bool) {
	if m.undone == nil {
		return 0, false
	}
	frame, m.undone = *m.undone, nil
	return frame, true
}
