package netplay

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	opponent rollback.Peer = 1
	// awayTimeouts is how many timeouts an opponent gets that answers but does not play.
	awayTimeouts = 4
	// maxDesyncs is the session's.
	maxDesyncs = 3
)

// Match is a rollback session on a connection. Call Update until it is Done.
type Match struct {
	conn    *Conn
	number  int
	id      string
	game    rollback.Game
	session *rollback.Session
	startAt time.Duration

	progress                [2]rollback.Frame
	progressAt, packetAt    time.Duration
	result                  rollback.Result
	cause                   error // of a disconnection
	lastPacket              []byte
	updating, leaving, done bool

	counsel   *counsel       // nil in a direct match
	recording *replay.Writer // in a direct match
	recordErr error
	onDesync  func(DesyncReport)
	inquiries []*inquiry
	inquired  int // how many desyncs the session has reported
}

// Update brings the match up to now: see rollback.Session.Update. It calls read once for each new
// frame. The events are valid until the next Update.
func (m *Match) Update(read func() rollback.Input) []rollback.Event {
	if m.done || m.updating {
		return nil
	}
	m.updating = true
	if m.counsel != nil {
		m.hear()
	}
	mail := m.collect()
	now := m.conn.now()
	m.watchProgress(now)
	var events []rollback.Event
	if m.cause != nil || m.counsel == nil || !m.counsel.halted {
		events = m.session.Update(m.conn.epoch.Add(now), func(rollback.Player) rollback.Input { return read() })
	}
	m.inquire(now, events, mail.evidence)
	if m.counsel != nil {
		if m.plead(events, mail.seals); mail.rejoined {
			m.conn.send(wire.Message{Resume: &wire.Resume{Match: m.number, Inputs: int32(len(m.counsel.inputs)), Desyncs: m.Stats().Desyncs}})
		}
	}
	m.updating = false

	if m.session.Done() && (m.leaving || len(m.inquiries) == 0 && (m.cause != nil || !m.counsel.presiding())) {
		m.finish()
	} else if m.leaving {
		m.Update(read) // a callback has called Leave
	}
	return events
}

func (m *Match) finish() {
	m.done, m.result = true, m.session.Result()
	m.conn.leave(wire.Leave{Match: m.number, Last: m.lastPacket})
	recorded := m.result
	if m.counsel != nil {
		m.result, recorded = m.counsel.conclude(m.result)
		m.recording = m.counsel.witness.recording
	}
	if m.recording != nil {
		m.recordErr = m.recording.Finish(recorded)
	}
}

// mail is what has come from the opponent besides inputs.
type mail struct {
	evidence []wire.Message // of desyncs
	seals    []wire.Seal
	rejoined bool // the opponent has started again
}

// collect gives the session the packets that have arrived, and returns the rest.
func (m *Match) collect() (rest mail) {
	c, box := m.conn, &m.conn.mailbox
	c.mu.Lock()
	defer c.mu.Unlock()
	for box.inputs.count > 0 {
		arrived := box.inputs.pop()
		c.stats.Dropped.count(m.session.Receive(c.epoch.Add(arrived.at), opponent, arrived.packet))
		m.packetAt = arrived.at
	}
	if box.left.Match == m.number && box.left.Last != nil {
		c.stats.Dropped.count(m.session.Receive(c.epoch.Add(c.now()), opponent, box.left.Last))
		box.left.Last = nil
	}
	switch {
	case m.counsel.presiding(): // were we to stop on the opponent's word, we would be the one who quit
	case box.left.Match >= m.number:
		m.disconnect(errOpponentLeft)
	case c.err != nil:
		m.disconnect(c.err)
	}
	box.running, box.startAt = c.now() >= m.startAt && !m.session.Done(), m.startAt
	rest, box.mail = box.mail, mail{}
	return rest
}

func (m *Match) watchProgress(now time.Duration) {
	// A ruling may set us back, and the referee may be catching up with a match that we have finished.
	progress := [2]rollback.Frame{m.session.Confirmed()}
	if m.counsel != nil {
		progress[1] = rollback.Frame(m.counsel.known.agreed)
	}
	if progress != m.progress {
		m.progress, m.progressAt = progress, now
	}
	if waited := now - m.progressAt; waited/awayTimeouts >= m.conn.options.Timeout {
		m.disconnect(fmt.Errorf("%w: the match has stood still for %v", ErrDisconnected, waited.Round(time.Second)))
	}
}

func (m *Match) disconnect(cause error) {
	if m.cause == nil {
		m.cause = cause
		m.session.Disconnect(opponent)
		if m.counsel != nil && m.counsel.halted {
			m.session.Disconnect(rollback.Local) // it does not know that its state is the last, and would run on
		}
	}
}

func (m *Match) sendInputs(_ rollback.Peer, packet []byte) {
	c := m.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	c.pinger.spokeAt, c.pinger.inputsAt = now, now
	m.lastPacket = append(m.lastPacket[:0], packet...)
	if c.channel != nil {
		c.seal(wire.InputsKind(m.number), packet)
	}
}

func (m *Match) record(frame rollback.Frame, inputs []rollback.Input, checksum uint64) {
	if m.recording != nil {
		m.recording.Record(frame, inputs, checksum)
	}
	if m.counsel != nil {
		m.counsel.settle(frame+1, checksum)
	}
}

// Leave ends the match at once, tells the opponent, and finishes the replay. The connection stays.
// In a refereed match that has not been decided it is a forfeit. It may be called from a callback.
func (m *Match) Leave() {
	if m.cause == nil {
		m.cause = fmt.Errorf("%w: you left the match", ErrDisconnected)
	}
	m.leaving = true
	m.session.Disconnect(rollback.Local)
	m.Update(nil) // a session that has left reads nothing
}

// Next is when the next frame is due. A loop with no display to wait for sleeps until then.
func (m *Match) Next() time.Time {
	if m.counsel != nil && m.counsel.halted {
		return time.Now().Add(m.counsel.period)
	}
	next, c := m.session.Next(), m.conn
	if c.drift != 0 {
		next = c.epoch.Add(c.systemSpan(next.Sub(c.epoch)))
	}
	return next
}

// Done reports whether the match is over, and its replay and desync reports complete. A refereed match
// is over when the referee says so, or the relay is lost.
func (m *Match) Done() bool { return m.done }

// Result is the end of the match, once it is Done. Its Outcome and Winner follow any Verdict.
func (m *Match) Result() rollback.Result { return m.result }

// Err says why a match ended in OutcomeDisconnected. It is nil for any other.
func (m *Match) Err() error {
	if m.Result().Outcome != rollback.OutcomeDisconnected {
		return nil
	}
	return m.cause
}

// ReplayErr is why the recording is incomplete, if it is. Such a failure never stops a match.
func (m *Match) ReplayErr() error { return m.recordErr }

// ID is the same on both sides, and different for every match.
func (m *Match) ID() string { return m.id }

// Frame is the number of frames that the game's state has been through, predicted ones included.
func (m *Match) Frame() rollback.Frame { return m.session.Frame() }

// Confirmed is the number of frames that were simulated on real inputs alone.
func (m *Match) Confirmed() rollback.Frame { return m.session.Confirmed() }

// SetDelay changes the input delay in mid-match.
func (m *Match) SetDelay(frames int) error { return m.session.SetDelay(frames) }

// Stats describes the rollbacks and pace so far.
func (m *Match) Stats() rollback.Stats { return m.session.Stats() }

// PeerStats describes the link as the match sees it. Its byte counts leave out encryption; those of
// [Conn.Stats] do not.
func (m *Match) PeerStats() rollback.PeerStats { return m.session.PeerStats(opponent) }
