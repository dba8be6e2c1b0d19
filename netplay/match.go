package netplay

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/desync"
	"github.com/backstep/backstep/netplay/internal/journal"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/peer"
	"github.com/backstep/backstep/netplay/refclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	opponent rollback.Peer = 1
	// awayTimeouts is how many timeouts an opponent gets that answers but does not play.
	awayTimeouts = 4
)

// matchPhase keeps a callback from starting an Update within an Update:
//
//	betweenUpdates --Update--> updating --> betweenUpdates, or matchDone for good
type matchPhase int

const (
	betweenUpdates matchPhase = iota
	updating
	matchDone
)

// Match is a rollback session on a connection. Call Update until it is Done.
type Match struct {
	conn    *Conn
	number  int // on its connection
	id      string
	period  time.Duration
	startAt time.Duration
	session *rollback.Session

	phase   matchPhase
	leaving bool  // Leave has been called
	cause   error // why we disconnected the session, if we have
	result  rollback.Result

	received   peer.Received
	receivedAt time.Duration // the opponent's last input packet
	lastSent   []byte
	progress   progress
	progressAt time.Duration
	// catchUpTime is how long the past has taken to simulate so far, after rejoining.
	catchUpTime time.Duration
	// catchUpProgress is what CatchingUp gave after the last Update.
	catchUpProgress float64

	referee   *refclient.Client // nil in a direct match
	journal   journal.Writer
	atRelay   *relayMatch // nil in a direct match
	open      error       // see ResultOpen
	recording *replay.Writer
	recordErr error
	unsettled []recordedFrame // what the session has recorded since a panic
	desyncs   *desync.Tracker
	onDesync  func(DesyncReport)
}

// progress changes as long as a match is getting somewhere. A ruling may set confirmed back, and the
// referee may still be catching up with a match that we have finished.
type progress struct{ confirmed, agreed rollback.Frame }

// Update brings the match up to now: see rollback.Session.Update. It calls read once for each new
// frame. The events are valid until the next Update.
func (m *Match) Update(read func() rollback.Input) []rollback.Event {
	if m.phase != betweenUpdates {
		return nil
	}
	if m.panicked() {
		m.leaveAfterPanic()
		return nil
	}
	m.phase = updating
	defer m.endUpdate()
	m.pollReferee()
	m.pollOpponent()
	now := m.conn.clock.Now()
	m.checkProgress(now)
	var events []rollback.Event
	if m.cause == nil && m.session.Behind() > 0 {
		m.catchUp()
	} else if m.cause != nil || !m.halted() {
		events = m.session.Update(m.conn.clock.Time(now), func(rollback.Player) rollback.Input { return read() })
	}
	m.desyncs.Update(now, events, m.received.Evidence)
	m.reportDesyncs(now)
	m.reportToReferee(events)
	m.catchUpProgress, _ = m.CatchingUp()
	m.phase = betweenUpdates

	if m.session.Done() && (m.leaving || !m.desyncs.Pending() && !m.awaitsVerdict()) {
		m.finish()
	} else if m.leaving {
		m.Update(read) // a callback has called Leave
	}
	return events
}

// endUpdate lets Leave work after a callback has panicked.
func (m *Match) endUpdate() {
	if m.phase == updating {
		m.phase = betweenUpdates
	}
}

func (m *Match) refereeActive() bool { return m.referee != nil && m.referee.Active() }

func (m *Match) awaitsVerdict() bool { return m.cause == nil && m.refereeActive() }

func (m *Match) halted() bool { return m.referee != nil && m.referee.Halted() }

// pollReferee gives the session what the relay has said.
func (m *Match) pollReferee() {
	if m.referee == nil {
		return
	}
	m.referee.Poll(m.conn.clock.Now())
	if m.cause == nil {
		if err := m.referee.AdoptRuling(); err != nil {
			m.disconnect(fmt.Errorf("%w: %w", ErrDisconnected, err))
		}
	}
	m.referee.SupplyInputs()
	if verdict := m.referee.FinalVerdict(); verdict != nil {
		m.disconnect(fmt.Errorf("%w: %s", ErrDisconnected, cmp.Or(verdict.Reason, "the referee has ended the match")))
		m.session.Disconnect(rollback.Local)
	} else if err := m.referee.RelayErr(); errors.Is(err, neterr.ErrRemoved) {
		m.disconnect(fmt.Errorf("%w: %s", ErrDisconnected, err.Error())) // not wrapped, since the match was not refused
		m.session.Disconnect(rollback.Local)
	} else if lost, cause := m.referee.LostInputs(); lost {
		m.disconnect(cmp.Or(cause, neterr.ErrOpponentLeft))
	}
}

// pollOpponent gives the session the packets that have arrived.
func (m *Match) pollOpponent() {
	m.conn.peer.Poll(&m.received)
	for _, packet := range m.received.Packets {
		m.receivePacket(packet.ArrivedAt, packet.Data)
		m.receivedAt = packet.ArrivedAt
	}
	now := m.conn.clock.Now()
	if m.received.LastPacket != nil {
		m.receivePacket(now, m.received.LastPacket)
	}
	// Under a referee, were we to stop on the opponent's word, we would be the one who quit.
	if m.received.Ended != nil && !m.refereeActive() {
		m.disconnect(m.received.Ended)
	}
	m.conn.peer.SetRunning(now >= m.startAt && !m.session.Done(), m.startAt)
}

func (m *Match) receivePacket(arrivedAt time.Duration, packet []byte) {
	if isLeaveNotice(packet) {
		return
	}
	err := m.session.Receive(m.conn.clock.Time(arrivedAt), opponent, packet)
	m.conn.peer.CountDrop(err)
}

// isLeaveNotice reports a session's word that it has left. The connection has its own, which is reliable, and which
// is not believed under a referee.
func isLeaveNotice(packet []byte) bool { return len(packet) == 1 }

// checkProgress gives up on a match that stands still, though the connection lives.
func (m *Match) checkProgress(now time.Duration) {
	latest := progress{confirmed: m.session.Confirmed()}
	if m.referee != nil {
		latest.agreed = m.referee.Agreed()
	}
	if latest != m.progress {
		m.progress, m.progressAt = latest, now
	}
	if waited := now - m.progressAt; waited/awayTimeouts >= m.conn.local.options.Timeout {
		m.disconnect(fmt.Errorf("%w: the match has stood still for %v", ErrDisconnected, waited.Round(time.Second)))
	}
}

func (m *Match) disconnect(cause error) {
	if m.cause != nil {
		return
	}
	m.cause = cause
	m.session.Disconnect(opponent)
	if m.halted() {
		m.session.Disconnect(rollback.Local) // it does not know that its state is the last, and would run on
	}
}

// keepInput is the session's Journal, in a match through a relay.
func (m *Match) keepInput(_ rollback.Frame, _ rollback.Player, input rollback.Input) {
	m.journal.Add(input)
	m.referee.AddInput(input)
}

// sendInputs is the session's Send.
func (m *Match) sendInputs(_ rollback.Peer, packet []byte) {
	if isLeaveNotice(packet) {
		return
	}
	m.lastSent = append(m.lastSent[:0], packet...)
	m.conn.peer.SendInputs(m.number, packet)
}

// record is the session's Record.
func (m *Match) record(frame rollback.Frame, inputs []rollback.Input, checksum uint64) {
	switch {
	case m.phase == matchDone:
		m.unsettled = append(m.unsettled, recordedFrame{frame, [2]rollback.Input(inputs), checksum})
	case m.referee != nil:
		m.referee.Settle(frame+1, checksum) // it records the frame once the referee agrees
	case m.recording != nil:
		m.recording.Record(frame, inputs, checksum)
	}
}

// reportToReferee also tells an opponent who has rejoined how many inputs to fetch from the relay.
func (m *Match) reportToReferee(events []rollback.Event) {
	if m.referee == nil {
		return
	}
	m.referee.Report(m.conn.clock.Now(), events, m.received.Signatures, m.receivedAt)
	if m.received.Rejoined {
		m.conn.peer.Post(wire.Message{Resume: &wire.Resume{Match: m.number, Inputs: int32(m.referee.Inputs()), Desyncs: m.Stats().Desyncs}})
	}
}

func (m *Match) finish() {
	m.phase, m.result = matchDone, m.session.Result()
	m.conn.peer.Leave(m.number, m.lastSent)
	recorded := m.result
	if m.referee != nil {
		m.result, recorded = m.referee.Finish(m.result)
		m.closeJournal()
	}
	if m.recording != nil && m.ReplayErr() == nil {
		if m.result.Winner != recorded.Winner {
			m.recording.Award(m.result.Winner)
		}
		m.recordErr = m.recording.Finish(recorded)
	}
}

// Leave ends the match at once, tells the opponent, and finishes the replay. The connection stays.
// In a refereed match that has not been decided it is a forfeit. It may be called from a callback.
//
// After the step has panicked, it ends the replay with the frame that did, so that playing it panics again.
func (m *Match) Leave() {
	if m.cause == nil {
		m.cause = ErrLeft
	}
	m.leaving = true
	m.session.Disconnect(rollback.Local)
	m.Update(nil) // a session that has left reads nothing
}

// Next is when the next frame is due. A loop with no display to wait for sleeps until then.
func (m *Match) Next() time.Time {
	if m.halted() {
		return time.Now().Add(m.period)
	}
	return m.conn.clock.SystemTime(m.session.Next())
}

// Done reports whether the match is over, and its replay and desync reports complete. A refereed match
// is over when the referee says so, or the relay is lost.
func (m *Match) Done() bool { return m.phase == matchDone }

// Result is the end of the match, once it is Done. Its Outcome and Winner follow any Verdict. While
// [Match.ResultOpen] gives a reason they are only what this machine saw, and the relay may decide otherwise.
func (m *Match) Result() rollback.Result { return m.result }

// Err says why a match ended in OutcomeDisconnected. For any other it is nil, unless the game named a
// winner who does not exist: see rollback.Session.Err.
func (m *Match) Err() error {
	if m.Result().Outcome != rollback.OutcomeDisconnected {
		return m.session.Err()
	}
	return cmp.Or(m.session.Err(), m.cause)
}

// ReplayErr is why the recording is incomplete, if it is. Such a failure never stops a match.
func (m *Match) ReplayErr() error {
	if m.referee != nil {
		return cmp.Or(m.referee.ReplayErr(), m.recordErr)
	}
	return m.recordErr
}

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
