package netplay

import "time"

const (
	// catchUpSlice is how long one Update may spend on catching up, but for the step that is under way.
	catchUpSlice = 12 * time.Millisecond
	// A player who rejoins asks the referee for its state if the rest of the past would take longer than
	// longCatchUp. It judges that from trialTime of work, so that one slow moment does not decide.
	longCatchUp = 3 * time.Second
	trialTime   = 100 * time.Millisecond
)

// CatchingUp reports that the game is on its way to the match's present, after [Relay.Rejoin] or while a large
// state comes from the referee, and how far it has got, from 0 to 1 and never back. Keep calling Update meanwhile.
func (m *Match) CatchingUp() (progress float64, catchingUp bool) {
	if progress, catchingUp = m.measureCatchUp(); catchingUp {
		progress = max(progress, m.catchUpProgress)
	}
	return progress, catchingUp
}

// measureCatchUp counts a download as the rest of the way from where the simulation has got.
func (m *Match) measureCatchUp() (progress float64, catchingUp bool) {
	if m.Done() || m.referee == nil {
		return 0, false
	}
	behind := m.session.Behind()
	if behind > 0 {
		progress = float64(m.Frame()) / float64(m.Frame()+behind)
	}
	if downloaded, downloading := m.referee.Download(); downloading {
		return progress + (1-progress)*downloaded, true
	}
	return progress, behind > 0
}

// catchUp simulates a slice of a rejoined match's past.
func (m *Match) catchUp() {
	clock := m.conn.clock
	started := clock.Now()
	for now := started; m.session.Behind() > 0 && now-started < catchUpSlice; now = clock.Now() {
		m.session.Update(clock.Time(now), nil)
	}
	m.catchUpTime += clock.Now() - started
	remaining := m.catchUpTime.Seconds() * float64(m.session.Behind()) / float64(max(m.Frame(), 1))
	if m.catchUpTime >= trialTime && remaining > longCatchUp.Seconds() && m.refereeActive() {
		m.referee.AskForState()
	}
}
