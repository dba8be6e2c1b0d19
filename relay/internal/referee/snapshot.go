package referee

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// A state of up to quickBytes is compressed in less time than a sweep would notice.
	quickBytes = 64 << 10
	// A spectator starts from a snapshot if the referee's own simulation has taken longer than slowSimulation.
	slowSimulation = 500 * time.Millisecond
	// A snapshot serves spectators for snapshotSweeps, and for that long again for each snapshotSpacingBytes of
	// state, so that a stream of them takes only a small share of the simulation's time.
	snapshotSweeps       = 2 * secondSweeps
	snapshotSpacingBytes = 16 << 20
)

// Snapshot is the simulation's state after Frames, as a wire.Delta from the one after base.
type Snapshot struct {
	Frames   int32
	Checksum uint64
	// Delta is nil if the state is over wire.MaxSnapshotBytes.
	Delta      []byte
	base       int32
	stateBytes int
}

// spectatorSnapshot is the latest that late spectators start from.
type spectatorSnapshot struct {
	snapshot  *Snapshot
	expiresAt int
	wanted    bool
}

// Snapshot returns the one from which a new spectator is to start, or nil for the first frame. If it is not
// ready, ask again after a sweep.
func (m *Match) Snapshot() (snapshot *Snapshot, ready bool) {
	switch s := &m.spectators; {
	case !m.refereed || m.Verdict != nil || time.Duration(m.sim.spent.Load()) < slowSimulation:
		return nil, true
	case s.snapshot == nil:
		s.wanted = true
		return nil, false
	case s.snapshot.Delta == nil:
		return nil, true
	}
	return m.spectators.snapshot, true
}

func (m *Match) expireSnapshot() {
	if m.sweeps >= m.spectators.expiresAt {
		m.spectators.snapshot = nil
	}
}

// serveSpectators reports false if the simulation has become busy.
func (m *Match) serveSpectators() (idle bool) {
	if !m.spectators.wanted || m.sim.ended { // a spectator could not tell that such a snapshot is the last
		return true
	}
	snapshot := m.compress(0, m.sim.first)
	if snapshot != nil {
		m.spectators = spectatorSnapshot{snapshot: snapshot, expiresAt: m.sweeps + snapshotSweeps*(1+snapshot.stateBytes/snapshotSpacingBytes)}
	}
	return snapshot != nil
}

// compress returns the present state as a delta from that base. For a large one it may instead set the simulation's
// goroutine to work and return nil, and then has the answer once that is idle again.
func (m *Match) compress(base int32, baseState []byte) *Snapshot {
	sim := m.sim
	if at := slices.IndexFunc(sim.snapshots, func(s *Snapshot) bool { return s.base == base }); at >= 0 {
		return sim.snapshots[at]
	}
	if !sim.large && len(sim.state) <= quickBytes {
		return sim.compress(base, baseState)
	}
	m.progressAt = m.sweeps
	sim.Start(func() error {
		sim.snapshots = append(sim.snapshots, sim.compress(base, baseState))
		return nil
	})
	return nil
}

func (s *simRunner) compress(base int32, baseState []byte) *Snapshot {
	state := s.state
	if s.large {
		state = s.simulation.Game.Save(make([]byte, 0, len(s.first)))
	}
	snapshot := &Snapshot{Frames: s.frames, Checksum: s.recent[s.frames%recentFrames], base: base, stateBytes: len(state)}
	if len(state) <= wire.MaxSnapshotBytes {
		s.compressing.Store(true)
		defer s.compressing.Store(false)
		snapshot.Delta = wire.Delta(baseState, state)
	}
	return snapshot
}
