package referee

import (
	"bytes"
	"encoding/binary"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// maxDesyncs is the desync that loses the match, and the most repairs that a session makes.
const maxDesyncs = 3

// dispute is how one player's checksums compare with the referee's, and what has been done about it.
type dispute struct {
	sums []wire.Sum // those that the simulation has yet to reach
	// desyncs counts the times that its state differed from the referee's on the same inputs.
	desyncs int
	// repairs counts the states that it has rebuilt by itself, the last of them after repairedTo frames.
	repairs    int
	repairedTo int32

	// agreed is the last multiple of wire.AgreedFrames at which both had the same state. A ruling is sent
	// as the difference from baseState, the state after base frames.
	agreed    int32
	base      int32
	baseState []byte

	rulings     int
	needsRuling bool
	// ruledHere is set once this relay has sent a ruling, after which the player's inputs are the relay's.
	ruledHere bool
	final     bool // the last ruling was on the last frame
	answered  bool // the last ruling
	// proof is a signature of the opponent's that this player has shown, and that was found to be genuine.
	proof *wire.SignedInputs
}

// checkSums compares a player's checksums with the simulation's.
func (m *Match) checkSums(player rollback.Player) {
	p := &m.players[player]
	for len(p.sums) > 0 && p.sums[0].Frames <= m.sim.frames {
		m.checkSum(player, p.sums[0])
		p.sums = p.sums[1:]
	}
}

func (m *Match) checkSum(player rollback.Player, sum wire.Sum) {
	p := &m.players[player]
	checksum, known := m.sim.checksum(sum.Frames)
	outdated := !sum.Repaired && (p.needsRuling || sum.Ruling != p.rulings)
	switch {
	case !known, outdated, sum.Repaired && p.repairs == maxDesyncs:
	case sum.Checksum == checksum:
		if !sum.Repaired && sum.Frames%wire.AgreedFrames == 0 && sum.Frames > p.agreed {
			p.agreed, p.base, p.baseState = sum.Frames, sum.Frames, m.sim.stateAfter(sum.Frames)
			p.send(wire.Message{Agreed: &wire.Agreed{Frames: sum.Frames}})
		}
	case sum.Repaired:
		m.checkRepair(player, sum)
	default:
		if p.ruledHere || m.sawOurInputs(player, sum) {
			p.desyncs++
		}
		m.takeOver()
		p.needsRuling = true
	}
}

// checkRepair takes a wrong state that the player has rebuilt. If it was wrong at the same place before,
// rebuilding does not help: that is the same desync, and only the referee's state can end it.
func (m *Match) checkRepair(player rollback.Player, sum wire.Sum) {
	p := &m.players[player]
	again := sum.Since < p.repairedTo
	p.repairs++
	p.repairedTo = sum.Frames
	if again || !m.sawOurInputs(player, sum) {
		m.takeOver()
	} else {
		p.desyncs++
	}
}

func (m *Match) digest(player rollback.Player, frames int32) []byte {
	return new(wire.Digester).Digest(m.inputs[player].Expand(nil, 0, frames))
}

// sawOurInputs reports whether the player had the same inputs of the opponent as the relay has.
func (m *Match) sawOurInputs(player rollback.Player, sum wire.Sum) bool {
	return bytes.Equal(sum.Seen, m.digest(opponentOf(player), sum.Frames)[:wire.SeenBytes])
}

// takeOver has both players take inputs from the relay alone, so that they cannot differ again.
func (m *Match) takeOver() {
	for player := range m.players {
		p := &m.players[player]
		p.needsRuling = p.needsRuling || p.rulings == 0
	}
}

func (m *Match) takeAppeal(player rollback.Player, appeal *wire.Appeal) {
	if appeal.Ruling == 0 {
		m.takeOver()
		return
	}
	p, opponent := &m.players[player], opponentOf(player)
	if appeal.Ruling != p.rulings || p.answered {
		return
	}
	p.answered = true
	signed := appeal.Signed
	if signed != nil && signed.Frames > 0 && signed.Verify(m.Terms.Players[opponent].SigningKey, m.Terms.ID, wire.SideOf(opponent)) {
		p.proof = signed
	}
}

// contradictsSignature reports whether a player has been shown to have signed other inputs than it uploaded.
func (m *Match) contradictsSignature(player rollback.Player) bool {
	_, opponent := m.pair(player)
	signed := opponent.proof
	if signed == nil || signed.Frames > m.inputs[player].Frames() {
		return false
	}
	opponent.proof = nil
	return !bytes.Equal(signed.Digest, m.digest(player, signed.Frames))
}

// sendRuling sends a player the referee's state, if it needs that. A relay that has resumed the match
// first catches up with what the player has recorded.
func (m *Match) sendRuling(player rollback.Player) {
	p, sim := &m.players[player], m.sim
	if !p.needsRuling || sim.frames < p.agreed && !sim.ended || p.rulings == wire.MaxRulings {
		return
	}
	if p.baseState == nil {
		p.base, p.baseState = 0, sim.first
	}
	p.rulings++
	p.needsRuling, p.answered, p.claim = false, false, nil
	p.ruledHere, p.supplied, p.final = true, true, sim.ended
	ruling := &wire.Ruling{
		Number: p.rulings, Frames: sim.frames, Final: sim.ended, Base: p.base, Delta: wire.Delta(p.baseState, sim.state),
		Checksum: sim.recent[sim.frames%recentFrames],
	}
	if sim.ended {
		ruling.Winner = wire.SideOf(sim.winner)
	}
	for _, sum := range sim.sums[p.base/wire.SumFrames:] {
		ruling.Sums = binary.LittleEndian.AppendUint64(ruling.Sums, sum)
	}
	p.send(wire.Message{Ruling: ruling})
}
