package referee

import (
	"errors"
	"fmt"
	"strings"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// callOffSweeps is how long a player gets to upload what it has played, before a match counts as never played.
	callOffSweeps = 2 * secondSweeps
	absenceSweeps = int(wire.RejoinTime / SweepSpacing)
	// maxMatchFrames leaves time to end a match before its inputs outgrow a replay.
	maxMatchFrames = replay.MaxFrames - 10*wire.SumFrames

	unmetSignatureText = "left without uploading the inputs that it had signed"
)

// decide applies the rules of a refereed match, the strongest first.
func (m *Match) decide() {
	for _, player := range bothPlayers {
		if m.decideCheating(player) {
			return
		}
	}
	switch oversized := max(m.players[0].oversized, m.players[1].oversized); {
	case m.sim.certainFrames > 0 && m.resultIsProven():
		m.confirmResult()
	case m.sim.certainFrames > 0:
		m.decideAbsence()
	case oversized > 0:
		m.abandon(fmt.Sprintf("the match needed repair, and its state of %d bytes is too large for the relay to send", oversized))
	case m.sim.frames >= maxMatchFrames:
		m.abandon(fmt.Sprintf("the match reached the relay's limit of %d frames", maxMatchFrames))
	case m.sim.frames == m.inputs.Complete():
		m.decideForfeit()
	}
}

// decideCheating reports whether the player's signatures or checksums have ended the refereeing.
func (m *Match) decideCheating(player rollback.Player) bool {
	p, opponent := m.pair(player)
	switch {
	case p.contradicted:
		m.blame(player, wire.VerdictForfeit, "gave the relay other inputs than it signed")
	case p.desyncs < maxDesyncs, m.desyncInOutro(player):
		return false
	case opponent.desyncs >= maxDesyncs-1:
		m.dismiss(errors.New("both players contradict the referee, so the game may not be deterministic"))
	default:
		m.blame(player, wire.VerdictDesync, "contradicted the referee three times on the same inputs")
	}
	return true
}

// desyncInOutro reports that the player's last desync came after the result was certain.
func (m *Match) desyncInOutro(player rollback.Player) bool {
	return m.sim.certainFrames > 0 && m.players[player].desyncAt > m.sim.certainFrames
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
	switch {
	case !opponent.arrived, !p.resigned && !p.expired():
	// Anyone can bring an old ticket, and wait for its other player to ask for a new match.
	case !p.arrived:
		m.abandon(m.notBack(player))
	case m.neverPlayed(player):
		if opponent.resigned || opponent.seatedSweeps >= callOffSweeps && m.heard(opponent) {
			m.abandon("the match was called off at its start")
		}
	case m.walkedOut(player) && p.leftAlone:
		m.abandon(m.notBack(opponentOf(player)) + " in time")
	case m.walkedOut(player):
		m.blame(player, wire.VerdictForfeit, "left the match")
	case p.expired():
		m.decideTimeout(player)
	}
}

// walkedOut reports that a player has left, and not because the opponent was keeping its inputs back.
func (m *Match) walkedOut(player rollback.Player) bool {
	p, opponent := m.pair(player)
	switch {
	case !p.resigned, opponent.expired():
		return false
	case !opponent.resigned: // one who leaves with more inputs made may have tired of waiting, so the opponent must catch up first
		return m.inputs[player].Frames() <= m.inputs[opponentOf(player)].Frames() && !m.awaitsEvidence(opponentOf(player))
	case (len(p.unchecked) > 0) != (len(opponent.unchecked) > 0):
		return len(p.unchecked) > 0
	}
	return !p.leftWaiting
}

// decideTimeout is for a player whose forfeit clock has run out.
func (m *Match) decideTimeout(player rollback.Player) {
	switch p, opponent := m.pair(player); {
	case m.missedRecovery(p):
		m.abandon(m.notBack(player))
	case opponent.expired():
		m.abandon("both players stopped playing")
	case m.sweeps-p.heardAt > recoverySweeps:
		m.TimedOut = true
		m.blame(player, wire.VerdictForfeit, fmt.Sprintf("disconnected, and did not come back within %d seconds", forfeitSeconds))
	default:
		m.TimedOut = true
		m.blame(player, wire.VerdictForfeit, fmt.Sprintf("withheld its inputs for %d seconds", forfeitSeconds))
	}
}

// neverPlayed reports that neither the relay nor the opponent has had an input from a player, who may never
// have learnt that the match began. Nobody was losing such a match.
func (m *Match) neverPlayed(player rollback.Player) bool {
	p, opponent := m.pair(player)
	return m.inputs[player].Frames() == 0 && len(p.unchecked) == 0 && opponent.agreed == 0 &&
		m.inputs[opponentOf(player)].Frames() <= rollback.MaxWindow+rollback.MaxDelay+1
}

// decideAbsence ends a match to which a player never came, or from which both have vanished.
func (m *Match) decideAbsence() {
	a, b := m.pair(0)
	switch {
	case !a.arrived && m.sweeps > absenceSweeps:
		m.abandon(m.notBack(0))
	case !b.arrived && m.sweeps > absenceSweeps:
		m.abandon(m.notBack(1))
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
	if m.Facts == nil || m.refereed && (m.sim.Busy() || m.sim.Err() != nil) {
		m.dismiss(nil)
	}
	if m.refereed && m.finishing {
		m.closeAfterOutro()
	} else if m.refereed && m.sim.ended && !m.owesSignedInputs(0) && !m.owesSignedInputs(1) {
		m.closeValid("")
	}
	if m.Verdict != nil {
		return
	}
	mayBlame := m.refereed && m.sim.certainFrames == 0 && m.bothArrived() && !m.neverPlayed(0) && !m.neverPlayed(1)
	for _, player := range bothPlayers {
		if p := &m.players[player]; mayBlame && p.resigned && !p.leftWaiting && !p.leftAlone {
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
	end := m.sim.end(outcome, opponentOf(player))
	if m.sim.ended { // the replay must stop short of an ending that does not count
		for end.Checksum = noChecksum; end.Checksum == noChecksum && end.Frames > 0; {
			end.Frames--
			end.Checksum, _ = m.sim.checksum(end.Frames)
		}
	}
	m.close(kind, end, player, m.nameOf(player)+" "+reason)
}

func (m *Match) nameOf(player rollback.Player) string {
	return store.SideName(wire.SideOf(player), m.Terms.Players[player].Name)
}

// ReasonWithoutNames is the verdict's reason for a log, from which a player could not be forgotten.
func (m *Match) ReasonWithoutNames() string {
	return strings.NewReplacer(m.nameOf(0), store.SideName(1, ""), m.nameOf(1), store.SideName(2, "")).Replace(m.Verdict.Reason)
}

func (m *Match) notBack(player rollback.Player) string {
	return "the relay was lost, and " + m.nameOf(player) + " did not come back"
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
