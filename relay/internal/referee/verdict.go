package referee

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// A player that has not claimed the referee's ending after claimSweeps is sent it. Its answer, which
	// may hold proof against the opponent, is waited for until answerSweeps.
	claimSweeps  = 15 * secondSweeps / 10
	answerSweeps = 6 * secondSweeps
	// withdrawSweeps is how soon a player who has made no input may leave without blame.
	withdrawSweeps = 5 * secondSweeps
	absenceSweeps  = int(wire.RejoinTime / SweepSpacing)

	notBackText = "the relay was lost, and the opponent did not come back"
)

// decide applies the rules of a refereed match, the strongest first.
func (m *Match) decide() {
	for _, player := range bothPlayers {
		if m.decideCheating(player) {
			return
		}
	}
	if m.sim.ended {
		m.confirmEnding()
	} else if m.sim.frames == m.inputs.Complete() {
		m.decideForfeit()
	}
}

// decideCheating reports whether the player's signatures or checksums have ended the refereeing.
func (m *Match) decideCheating(player rollback.Player) bool {
	p, opponent := m.pair(player)
	switch {
	case m.contradictsSignature(player):
		m.blame(player, wire.VerdictForfeit, "gave the relay other inputs than it signed")
	case p.desyncs < maxDesyncs:
		return false
	case opponent.desyncs >= maxDesyncs-1:
		m.dismiss(errors.New("both players contradict the referee, so the game may not be deterministic"))
	default:
		m.blame(player, wire.VerdictDesync, "contradicted the referee three times on the same inputs")
	}
	return true
}

// confirmEnding gives the verdict once each player has agreed to the ending, or has had time to object.
func (m *Match) confirmEnding() {
	if m.endedAt == 0 {
		m.endedAt = m.sweeps
	}
	end, waited := m.sim.end(rollback.OutcomeFinished, m.sim.winner), m.sweeps-m.endedAt
	settled := true
	for player := range m.players {
		p := &m.players[player]
		if p.resigned || p.claim != nil && *p.claim == end || p.final && p.answered && !p.needsRuling {
			continue
		}
		settled = false
		p.needsRuling = p.needsRuling || !p.final && (waited >= claimSweeps || p.claim != nil)
	}
	if settled || waited >= answerSweeps {
		m.close(wire.VerdictValid, end, rollback.NoPlayer, "")
	}
}

// decideForfeit is for a simulation that has gone as far as the inputs do.
func (m *Match) decideForfeit() {
	for _, player := range bothPlayers {
		m.decideForfeitOf(player)
		if m.Verdict != nil {
			return
		}
	}
	m.decideAbsence()
	if m.Verdict == nil && m.players[0].resigned && m.players[1].resigned {
		m.abandon("both players stopped playing")
	}
}

func (m *Match) decideForfeitOf(player rollback.Player) {
	p, opponent := m.pair(player)
	frames, opponentFrames := m.inputs[player].Frames(), m.inputs[opponentOf(player)].Frames()
	switch {
	case !opponent.arrived:
	// Anyone can bring an old ticket, and wait for its other player to ask for a new match.
	case p.resigned && !p.arrived, p.expired() && m.stranded(p):
		m.abandon(notBackText)
	case p.resigned && frames == 0 && m.leftAt <= withdrawSweeps, (p.resigned || p.expired()) && m.neverPlayed(player):
		m.abandon("the match was called off at its start")
	// One who leaves with more inputs made may have tired of waiting, so the opponent must catch up first.
	case p.resigned && opponent.resigned && !p.excused, p.resigned && !opponent.resigned && frames <= opponentFrames:
		m.blame(player, wire.VerdictForfeit, "left the match")
	case p.expired() && opponent.expired():
		m.abandon("both players stopped playing")
	case p.expired():
		m.blame(player, wire.VerdictForfeit, fmt.Sprintf("withheld its inputs for %d seconds", forfeitSeconds))
	}
}

// neverPlayed reports that neither the relay nor the opponent has had an input from a player, who may never
// have learnt that the match began. Nobody was losing such a match.
func (m *Match) neverPlayed(player rollback.Player) bool {
	return m.inputs[player].Frames() == 0 && m.inputs[opponentOf(player)].Frames() <= rollback.MaxWindow+rollback.MaxDelay+1
}

// decideAbsence ends a match to which a player never came, or from which both have vanished.
func (m *Match) decideAbsence() {
	a, b := m.pair(0)
	switch {
	case !m.bothArrived() && m.sweeps > absenceSweeps:
		m.abandon(notBackText)
	case m.sweeps-max(a.heardAt, b.heardAt) > absenceSweeps && (!m.refereed || !a.resigned && !b.resigned):
		m.abandon("both players were lost")
	}
}

// Cut ends the match where it stands, because the relay is stopping.
func (m *Match) Cut() {
	if m.Verdict != nil {
		return
	}
	m.inputs = m.Log.Snapshot()
	if m.Facts == nil || m.refereed && (m.sim.busy.Load() || m.sim.err != nil) {
		m.dismiss(nil)
	}
	if m.refereed && m.sim.ended {
		m.close(wire.VerdictValid, m.sim.end(rollback.OutcomeFinished, m.sim.winner), rollback.NoPlayer, "")
		return
	}
	mayBlame := m.refereed && m.bothArrived() && !m.neverPlayed(0) && !m.neverPlayed(1)
	for _, player := range bothPlayers {
		if p := &m.players[player]; mayBlame && p.resigned && !p.excused {
			m.blame(player, wire.VerdictForfeit, "left the match")
			return
		}
	}
	m.abandon("the relay stopped before the match did")
}

// decideUnrefereed ends a match that has no referee, once both players have spoken or one has waited long enough.
func (m *Match) decideUnrefereed() {
	a, b := m.pair(0)
	spoken := func(p *playerState) bool { return p.claim != nil || p.resigned }
	if spoken(a) || spoken(b) {
		m.noteLeaving()
	}
	// A player that is rejoining would wait in vain for an opponent who has left.
	finished := func(p *playerState) bool {
		return spoken(p) || m.sweeps-p.heardAt >= absenceSweeps-secondSweeps || p.supplied && (a.resigned || b.resigned)
	}
	m.decideAbsence()
	switch {
	case m.Verdict != nil || m.leftAt == 0:
	case (!finished(a) || !finished(b)) && m.sweeps-m.leftAt < absenceSweeps:
	case m.Failure != nil:
		m.abandon("the referee could not simulate the match, so the result is the players' word")
	default:
		m.abandon(fmt.Sprintf("the relay does not referee this game in rules version %d, so the result is the players' word", m.Terms.Rules))
	}
}

// claimedEnd counts a match as finished if one player says so and the other does not say otherwise.
func (m *Match) claimedEnd() wire.End {
	a, b := m.players[0].claim, m.players[1].claim
	if a == nil {
		a = b
	} else if b == nil {
		b = a
	}
	end := wire.End{Outcome: rollback.OutcomeDisconnected, Frames: m.inputs.Complete()}
	switch {
	case a == nil:
	case *a == *b && a.Outcome == rollback.OutcomeFinished && a.Frames <= end.Frames:
		end = *a
	case a.Outcome != rollback.OutcomeDisconnected && b.Outcome != rollback.OutcomeDisconnected && (*a != *b || a.Outcome == rollback.OutcomeDesync):
		end.Outcome = rollback.OutcomeDesync
	}
	return end
}

// blame ends the match as a loss for the player.
func (m *Match) blame(player rollback.Player, kind, reason string) {
	outcome := rollback.OutcomeDisconnected
	if kind == wire.VerdictDesync {
		outcome = rollback.OutcomeDesync
	}
	m.close(kind, m.sim.end(outcome, opponentOf(player)), player, fmt.Sprintf("side %d %s", wire.SideOf(player), reason))
}

// abandon ends the match as unverified.
func (m *Match) abandon(reason string) {
	end := m.claimedEnd()
	if m.refereed {
		end = m.sim.end(rollback.OutcomeDisconnected, rollback.NoPlayer)
	}
	m.Tentative = !m.bothArrived()
	m.close(wire.VerdictUnverified, end, rollback.NoPlayer, reason)
}

func (m *Match) close(kind string, end wire.End, blamed rollback.Player, reason string) {
	m.Verdict = &wire.Verdict{ID: m.Terms.ID, Kind: kind, End: end, Blame: wire.SideOf(blamed), Reason: reason}
}
