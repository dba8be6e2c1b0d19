package netplay

import "github.com/backstep/backstep/rollback"

// recordedFrame is one call of the session's Record.
type recordedFrame struct {
	frame    rollback.Frame
	inputs   [2]rollback.Input
	checksum uint64
}

// panicked reports that the last Update ended in the step's panic. No other error leaves a session running.
func (m *Match) panicked() bool { return m.session.Err() != nil && !m.session.Done() }

// leaveAfterPanic ends the match with a replay that leads up to the panic.
func (m *Match) leaveAfterPanic() {
	m.phase, m.leaving = matchDone, true
	m.session.Disconnect(rollback.Local)
	m.session.Update(m.conn.clock.Time(m.conn.clock.Now()), nil)
	m.conn.peer.Leave(m.number, m.lastSent)
	m.result = m.session.Result()
	if m.referee != nil {
		// The referee is told only of the settled frames, since the others may rest on predictions.
		settled := m.result
		settled.Frames -= rollback.Frame(len(m.unsettled))
		m.result, _ = m.referee.Finish(settled)
		m.closeJournal()
	}
	if m.recording == nil || m.ReplayErr() != nil {
		return
	}
	for _, last := range m.unsettled {
		m.recording.Record(last.frame, last.inputs[:], last.checksum)
	}
	m.recordErr = m.recording.Finish(m.session.Result())
}
