package referee

import (
	"bytes"
	"encoding/binary"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// maxDesyncs is the desync that loses the match, and the most repairs that a session makes.
	maxDesyncs = 3
	// maxRulingBytes is for a player who takes no pieces. Once encoded, it is within what may wait for one client.
	maxRulingBytes = 768 << 10
)

// dispute is how one player's checksums compare with the referee's, and what has been done about it.
type dispute struct {
	sums []wire.Sum // those that the simulation has yet to reach
	// desyncs counts the times that its state differed from the referee's on the same inputs.
	desyncs int
	// desyncAt is the frames of the checksum that showed the last of them.
	desyncAt int32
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
	// oversized is the size of the state, if the ruling that it needs is too large to send.
	oversized int
	// ruledHere is set once this relay has sent a ruling, after which the player's inputs are the relay's.
	ruledHere bool
	ruledWith int32 // how many of the opponent's inputs the relay had then
	final     bool  // the last ruling was on the last frame
	answered  bool  // the last ruling
	// showed is set once it has answered a ruling, and so has shown any signature against the opponent.
	showed bool
	// matched is the most frames after which its checksum was the referee's. Disputed is set if one was not.
	matched  int32
	disputed bool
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
	case sum.Repaired && checksum == noChecksum:
		// Any other sum on such a frame claims an ending that the simulation lacks, and is wrong.
	case sum.Checksum == checksum && checksum != noChecksum:
		p.matched = max(p.matched, sum.Frames)
		if !sum.Repaired && sum.Frames%wire.AgreedFrames == 0 && sum.Frames > p.agreed {
			p.agreed, p.base, p.baseState = sum.Frames, sum.Frames, m.sim.stateAfter(sum.Frames)
			p.send(wire.Message{Agreed: &wire.Agreed{Frames: sum.Frames}})
		}
	case sum.Repaired:
		m.checkRepair(player, sum)
	default:
		if p.ruledHere || m.sawOurInputs(player, sum) {
			p.desyncs, p.desyncAt = p.desyncs+1, sum.Frames
		}
		m.takeOver()
		p.needsRuling, p.disputed = true, true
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
		p.desyncs, p.desyncAt = p.desyncs+1, sum.Frames
	}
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
	p.answered, p.showed = true, true
	signed := appeal.Signed
	if signed == nil || !m.isNews(opponent, signed) {
		return
	}
	// The player chose the signature by the inputs that came with the ruling. The opponent may have uploaded more since.
	uploaded := p.ruledWith
	if !p.ruledHere {
		uploaded = m.Log.Snapshot()[opponent].Frames()
	}
	m.commit(opponent, commitment{frames: signed.Frames, digest: signed.Digest, uploaded: uploaded})
}

// sendRuling sends a player the referee's state, if it needs that. A relay that has resumed the match
// first catches up with what the player has recorded. It reports false if the simulation has become busy.
func (m *Match) sendRuling(player rollback.Player) (idle bool) {
	p, sim := &m.players[player], m.sim
	if !p.needsRuling || p.oversized > 0 || sim.frames < p.agreed && !sim.ended || p.rulings == wire.MaxRulings {
		return true
	}
	if p.baseState == nil {
		p.base, p.baseState = 0, sim.first
	}
	snapshot := m.compress(p.base, p.baseState)
	if snapshot == nil {
		return false
	}
	ruling := m.newRuling(p, snapshot)
	if snapshot.Delta == nil || !p.takesPieces && (snapshot.stateBytes > wire.MaxStateBytes || len(ruling.Delta)+len(ruling.Sums) > maxRulingBytes) {
		p.oversized = snapshot.stateBytes
		return true
	}
	if m.certainAt == 0 {
		m.takeOver() // the opponent must stop signing too
	}
	if !p.ruledHere {
		p.ruledWith = m.inputs[opponentOf(player)].Frames()
	}
	p.rulings++
	p.needsRuling, p.answered, p.claim = false, false, nil
	p.ruledHere, p.supplied, p.final = true, true, sim.ended
	p.downloadLeft = len(ruling.Delta) / slowestDownload
	p.send(wire.Message{Ruling: ruling})
	return true
}

func (m *Match) newRuling(p *playerState, snapshot *Snapshot) *wire.Ruling {
	sim := m.sim
	ruling := &wire.Ruling{
		Number: p.rulings + 1, Frames: sim.frames, Final: sim.ended, Base: p.base, Delta: snapshot.Delta, Checksum: snapshot.Checksum,
	}
	if sim.ended {
		ruling.Winner = wire.SideOf(sim.winner)
	}
	for _, sum := range sim.sums[p.base/wire.SumFrames:] {
		ruling.Sums = binary.LittleEndian.AppendUint64(ruling.Sums, sum)
	}
	return ruling
}
