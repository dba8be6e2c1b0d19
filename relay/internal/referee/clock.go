package referee

import "time"

const (
	// forfeitSeconds is each player's allowance of missing input, for the whole match.
	forfeitSeconds = 30
	// A player who could go on counts as missing below one in slowestDivisor of the frame rate. That leaves
	// most of each second for the relay's copy to reach the player, and for the answer to come back.
	slowestDivisor = 4
	// If neither player is heard for blackoutSweeps, it is probably the relay that was cut off. A player who
	// is not heard again within strandedSweeps of the blackout's end has given up on the relay.
	blackoutSweeps = 20 * secondSweeps
	strandedSweeps = 3 * secondSweeps
)

// forfeitClock is one player's. It runs only for input that the player could have made from what the
// relay holds, so nothing that the opponent does can make it run.
type forfeitClock struct {
	wanted  int32 // how many inputs are due by the end of this second
	behind  bool  // fewer came in the last second than were due
	seconds int
}

func (m *Match) runClocks() {
	if !m.bothArrived() || m.endedAt > 0 {
		return
	}
	if a, b := m.pair(0); !a.resigned && !b.resigned && m.sweeps-max(a.heardAt, b.heardAt) > blackoutSweeps {
		m.blackoutAt = m.sweeps
	}
	leastPerSecond := max(int32(time.Second/m.Facts.Period)/slowestDivisor, 1)
	for _, player := range bothPlayers {
		p, opponent := m.pair(player)
		frames := m.inputs[player].Frames()
		p.behind = frames < p.wanted && !p.resigned
		// If the opponent is not heard either, it may be the relay that is cut off.
		if p.behind && p.supplied && (opponent.resigned || m.sweeps-opponent.heardAt < secondSweeps) {
			p.seconds++
		}
		p.supplied = p.supplied || p.behind
		p.wanted = min(m.inputs[opponentOf(player)].Frames()+1, frames+leastPerSecond)
		if m.Terms.Frames > 0 {
			p.wanted = min(p.wanted, m.Terms.Frames)
		}
	}
}

func (c *forfeitClock) expired() bool { return c.seconds > forfeitSeconds }

func (m *Match) stranded(p *playerState) bool {
	return m.blackoutAt > 0 && p.heardAt <= m.blackoutAt+strandedSweeps
}
