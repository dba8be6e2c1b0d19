package referee

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// forfeitSeconds is each player's allowance of missing input, for the whole match.
	forfeitSeconds = 30
	// A player who could go on counts as missing below one in slowestDivisor of the frame rate. That leaves
	// most of each second for the relay's copy to reach the player, and for the answer to come back.
	slowestDivisor = 4
	// Inputs that a player has signed need not be made, only sent. After uploadSweeps they must come at
	// catchUpSpeed times the frame rate.
	uploadSweeps = 2 * secondSweeps
	catchUpSpeed = 20
	// A player who is heard, and whose uploads are lagSeconds behind the opponent's for that many seconds, may be
	// keeping them back to choose others. The referee takes over, which brings it the opponent's signatures.
	lagSeconds = 3
	// A relay that has resumed a match holds a ruling back until it has caught up with the player's replay. It
	// waits for that only rewindSeconds.
	rewindSeconds = 10
	// A player's clock stands still while a ruling could be on its way at slowestDownload bytes a second, but for no more
	// than maxDownloadSeconds in a match. With forfeitSeconds, that is less than the opponent's client waits.
	slowestDownload    = 32 << 10
	maxDownloadSeconds = 80
	// If neither player is heard for outageSweeps, it is probably the relay that was cut off. A player who
	// is not heard again within recoverySweeps of the outage's end has given up on the relay.
	outageSweeps   = 20 * secondSweeps
	recoverySweeps = 3 * secondSweeps
)

// forfeitClock is one player's. It runs only for input that the player has signed, or could have made from
// what the relay holds, so nothing that the opponent does can make it run.
type forfeitClock struct {
	had    int32 // how many inputs there were at the start of this second
	wanted int32 // how many are due by its end
	// credit is in frames. The opponent delivers inputs a signature at a time, so they cover the seconds between.
	credit  int32
	behind  bool // fewer came in the last second than were due
	running bool // and that second was counted
	seconds int
	lagging int // for how many seconds in a row
	// downloadLeft is the seconds that the last ruling may still take, and downloaded those that all have taken.
	downloadLeft, downloaded int
}

func (m *Match) frameRate() int32 { return max(int32(time.Second/m.Facts.Period), 1) }

// heard reports that a player has been heard within the last second.
func (m *Match) heard(p *playerState) bool { return m.sweeps-p.heardAt < secondSweeps }

// runClocks is called once a second.
func (m *Match) runClocks() {
	if !m.bothArrived() {
		return
	}
	if a, b := m.pair(0); !a.resigned && !b.resigned && m.sweeps-max(a.heardAt, b.heardAt) > outageSweeps {
		m.outageAt = m.sweeps
	}
	for _, player := range bothPlayers {
		m.runClock(player)
		m.checkLag(player)
	}
}

func (m *Match) runClock(player rollback.Player) {
	p, opponent := m.pair(player)
	frames, least := m.inputs[player].Frames(), max(m.frameRate()/slowestDivisor, 1)
	slow := frames < p.wanted && m.confirmingAt == 0
	if slow && p.credit >= least {
		p.credit, slow = p.credit-least, false
	}
	owes := len(p.unchecked) > 0 && m.sweeps-p.unchecked[0].shownAt >= uploadSweeps && frames-p.had < catchUpSpeed*m.frameRate()
	p.behind = (slow || owes) && !p.resigned
	// If neither player is heard, it may be the relay that is cut off.
	p.running = p.behind && p.supplied && (opponent.resigned || m.heard(opponent) || m.heard(p))
	if p.running && !p.answered && p.downloadLeft > 0 && p.downloaded < maxDownloadSeconds {
		p.downloadLeft--
		p.downloaded++
	} else if p.running {
		p.seconds++
	}
	if p.expired() {
		m.Log.Close(player) // or else a trickle of inputs would keep the simulation from ever catching up
	}
	p.supplied = p.supplied || p.behind
	p.had, p.wanted = frames, min(m.inputs[opponentOf(player)].Frames()+1, frames+least)
	if m.Terms.Frames > 0 {
		p.wanted = min(p.wanted, m.Terms.Frames)
	}
}

func (m *Match) checkLag(player rollback.Player) {
	p, opponent := m.pair(player)
	frames := m.inputs[player].Frames()
	lags := m.inputs[opponentOf(player)].Frames()-frames > lagSeconds*max(m.frameRate(), wire.SumFrames) ||
		opponent.claim != nil && frames < opponent.claim.Frames
	p.lagging++
	if !lags || !m.heard(p) || p.resigned || opponent.resigned || m.certainAt > 0 {
		p.lagging = 0
	}
	if p.lagging >= lagSeconds {
		m.takeOver()
	}
	if p.lagging >= rewindSeconds {
		opponent.agreed = 0
	}
}

func (c *forfeitClock) expired() bool { return c.seconds > forfeitSeconds }

func (m *Match) missedRecovery(p *playerState) bool {
	return m.outageAt > 0 && p.heardAt <= m.outageAt+recoverySweeps
}
