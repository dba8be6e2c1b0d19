package referee

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// A player that has not claimed the referee's ending after claimSweeps is sent it. Its answer, which
	// may hold a signature against the opponent, is waited for until answerSweeps.
	claimSweeps  = 15 * secondSweeps / 10
	answerSweeps = 6 * secondSweeps
	// unconfirmedFrames is how far an honest player's checksums may be behind its inputs.
	unconfirmedFrames = 2 * wire.SumFrames
	// The outro is the part of a match after its result is certain. The players must play it at half speed or
	// better, with outroGrace to spare, or the referee finishes it without them.
	outroGrace = 3 * time.Second
)

// resultIsProven reports that any player who has not come to this relay has signed both sides' inputs up to
// the deciding frame.
func (m *Match) resultIsProven() bool {
	return !slices.ContainsFunc(m.players[:], func(p playerState) bool { return !p.arrived && p.seen < m.sim.certainFrames })
}

// confirmResult is for a simulation whose result is certain. It gives the verdict once nobody can show that
// the winner's inputs were not the ones that it signed.
func (m *Match) confirmResult() {
	if m.certainAt == 0 {
		m.certainAt = m.sweeps
	}
	if m.sim.ended || m.outroStalled() {
		m.confirmingAt = cmp.Or(m.confirmingAt, m.sweeps)
	}
	if m.confirmingAt == 0 {
		return
	}
	settled := true
	for _, player := range bothPlayers {
		settled = m.confirmWith(player) && settled
	}
	for _, player := range bothPlayers {
		if m.owesSignedInputs(player) {
			m.decideUnmetSignature(player)
			return
		}
	}
	switch {
	case !settled:
	case m.sim.ended:
		m.closeValid("")
	default:
		m.finishOutro()
	}
}

func (m *Match) outroStalled() bool {
	for _, player := range bothPlayers {
		p := &m.players[player]
		if p.resigned && m.sim.frames >= m.inputs[player].Frames() && !m.awaitsEvidence(opponentOf(player)) ||
			player == m.sim.winner && p.claim != nil && m.sweeps-p.claimedAt > claimSweeps {
			return true
		}
	}
	played := time.Duration(m.sim.frames-m.sim.certainFrames) * m.Facts.Period
	return time.Duration(m.sweeps-m.certainAt)*SweepSpacing > 2*played+outroGrace
}

// confirmWith reports whether a player has agreed to the result, or has had its chance to object. A ruling
// is how it is asked.
func (m *Match) confirmWith(player rollback.Player) (settled bool) {
	p, sim, waited := &m.players[player], m.sim, m.sweeps-m.confirmingAt
	claims := sim.ended && p.claim != nil && *p.claim == sim.end(rollback.OutcomeFinished, sim.winner)
	mayObject := player != sim.winner && !claims && !p.showed && max(p.matched, p.seen) < sim.certainFrames
	switch {
	case p.resigned, claims, p.final && p.answered && !p.needsRuling, !sim.ended && !mayObject:
		return true
	case sim.ended:
		p.disputed = p.disputed || p.claim != nil
		p.needsRuling = p.needsRuling || !p.final && (waited >= claimSweeps || p.claim != nil)
	default:
		p.needsRuling = p.needsRuling || !p.ruledHere
	}
	if m.heard(p) {
		p.askedSweeps++
	}
	switch {
	case m.sweeps-p.heardAt > absenceSweeps:
		return true
	case mayObject && m.mayHaveSeenOtherInputs(p): // so it gets as long to come back as any player whose line has failed
		return p.askedSweeps > answerSweeps || waited > absenceSweeps+answerSweeps
	}
	return waited >= answerSweeps
}

// mayHaveSeenOtherInputs reports that neither a player's signatures nor its checksums show that it played
// against the inputs that the winner has uploaded, but for the last few.
func (m *Match) mayHaveSeenOtherInputs(p *playerState) bool {
	certain := m.sim.certainFrames
	bySignature := m.Terms.SignSeen && p.seen+unconfirmedFrames >= certain
	byChecksum := p.matched+unconfirmedFrames >= certain && p.uploaded >= certain && !p.disputed
	return !bySignature && !byChecksum
}

// owesSignedInputs reports that a player who has not lost has yet to upload inputs that it signed. A signature
// counts only if it was asked for before the player uploaded the deciding input. A later one may be for the outro
// alone, and then the loser could use it against a winner who has crashed.
func (m *Match) owesSignedInputs(player rollback.Player) bool {
	return m.sim.winner != opponentOf(player) &&
		slices.ContainsFunc(m.players[player].unchecked, func(c commitment) bool { return c.uploaded < m.sim.certainFrames })
}

func (m *Match) decideUnmetSignature(player rollback.Player) {
	switch p := &m.players[player]; {
	case p.resigned && !m.awaitsEvidence(opponentOf(player)):
		m.blame(player, wire.VerdictForfeit, unmetSignatureText)
	case p.expired():
		m.decideTimeout(player)
	default:
		m.decideAbsence()
	}
}

// finishOutro simulates the rest of the match, with no button held where an input is missing.
func (m *Match) finishOutro() {
	for _, player := range bothPlayers {
		m.Log.Close(player)
	}
	m.inputs, m.finishing = m.Log.Snapshot(), true
	sim := m.sim
	for player, inputs := range m.inputs {
		known := inputs.Expand(sim.batch[player][:0], sim.frames, min(inputs.Frames(), sim.frames+maxBatchFrames))
		sim.batch[player] = append(known, make([]rollback.Input, maxBatchFrames-len(known))...)
	}
	m.runBatch()
}

// closeAfterOutro follows finishOutro.
func (m *Match) closeAfterOutro() {
	if !m.sim.ended {
		m.dismiss(errors.New("the game called the match decided, but did not end it"))
		return
	}
	missing := rollback.Player(0)
	if m.inputs[1].Frames() < m.inputs[0].Frames() {
		missing = 1
	}
	m.Log.Pad(m.sim.frames)
	m.inputs = m.Log.Snapshot()
	m.closeValid(m.nameOf(missing) + " stopped playing after the result was certain")
}

func (m *Match) closeValid(reason string) {
	m.close(wire.VerdictValid, m.sim.end(rollback.OutcomeFinished, m.sim.winner), rollback.NoPlayer, reason)
}
