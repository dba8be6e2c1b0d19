package referee

import (
	"bytes"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/inputlog"
	"github.com/backstep/backstep/rollback"
)

const (
	requestSweeps = secondSweeps / 2
	// A player may send spareEvidence messages unasked, and one more for each second of the match.
	spareEvidence = 64
	maxUnchecked  = 4
)

// Receipt is a relay's word on a player's first inputs. The opponent keeps it, for a relay that resumes the
// match. It takes the place of signatures, which players stop making after a ruling.
type Receipt struct {
	ID     string `json:"id"`
	Side   int    `json:"side"`
	Frames int32  `json:"frames"`
	Digest []byte `json:"digest"`
}

// commitment is a genuine signature or receipt for a player's first inputs.
type commitment struct {
	frames int32
	digest []byte
	// shownAt is when the referee got it. Uploaded is how many of the player's inputs it had when it asked for it.
	shownAt  int
	uploaded int32
}

// commitments is what a player is known to have signed.
type commitments struct {
	digests inputlog.Digests
	// checked is the most inputs that are known to be as signed. Unchecked are for more than the relay has, in order.
	checked      int32
	unchecked    []commitment
	contradicted bool
	// seen is how many of the opponent's inputs it has signed that it played with, as the relay has them.
	seen int32
}

// requests is the referee's asking a player for what its opponent has signed.
type requests struct {
	delivers bool // it has wire.FeatureEvidence
	request  int  // the number of the last
	// requestedAt is when the last request was made, and coveredAt when the last one that has been answered was.
	requestedAt, coveredAt int
	pending                bool
	unasked                int
}

func (m *Match) digester(player rollback.Player, frames int32) wire.Digester {
	return m.players[player].digests.Of(m.inputs[player], frames)
}

func (m *Match) digest(player rollback.Player, frames int32) []byte {
	return m.digester(player, frames).Sum()
}

// Receipt returns the one to give a player with an Agreed, if it needs one.
func (m *Match) Receipt(player rollback.Player, frames int32) (receipt Receipt, needed bool) {
	p, opponent := &m.players[player], opponentOf(player)
	if !p.delivers || p.rulings == 0 {
		return receipt, false
	}
	return Receipt{ID: m.Terms.ID, Side: wire.SideOf(opponent), Frames: frames, Digest: m.digest(opponent, frames)}, true
}

// TakeReceipt takes a genuine one, of any match.
func (m *Match) TakeReceipt(receipt Receipt) {
	if player := wire.PlayerOf(receipt.Side); receipt.ID == m.Terms.ID && player != rollback.NoPlayer {
		m.commit(player, commitment{frames: receipt.Frames, digest: receipt.Digest})
	}
}

// isNews reports that a signature is the player's, and for more inputs than have been checked.
func (m *Match) isNews(signer rollback.Player, signed *wire.SignedInputs) bool {
	return signed.Frames > m.players[signer].checked && m.isGenuine(signer, signed)
}

func (m *Match) isGenuine(signer rollback.Player, signed *wire.SignedInputs) bool {
	return signed.Verify(m.Terms.Players[signer].SigningKey, m.Terms.ID, wire.SideOf(signer))
}

// noteSeen takes a player's word on the opponent's inputs. Up to there it has nothing to object to.
func (m *Match) noteSeen(signer rollback.Player, signed *wire.SignedInputs) {
	m.inputs = m.Log.Snapshot()
	p, opponent, frames := &m.players[signer], opponentOf(signer), signed.SeenFrames()
	if frames > p.seen && frames <= m.inputs[opponent].Frames() && bytes.Equal(signed.Seen, m.digest(opponent, frames)) && m.isGenuine(signer, signed) {
		p.seen = frames
	}
}

// commit holds a player to what it has signed.
func (m *Match) commit(player rollback.Player, shown commitment) {
	m.inputs, shown.shownAt = m.Log.Snapshot(), m.sweeps
	p := &m.players[player]
	at, known := slices.BinarySearchFunc(p.unchecked, shown.frames, func(c commitment, frames int32) int { return int(c.frames - frames) })
	if known {
		p.contradicted = p.contradicted || !bytes.Equal(shown.digest, p.unchecked[at].digest)
		p.unchecked[at].uploaded = min(p.unchecked[at].uploaded, shown.uploaded)
		return
	}
	p.unchecked = slices.Insert(p.unchecked, at, shown)
	m.checkCommitments(player)
	if len(p.unchecked) > maxUnchecked {
		p.unchecked = slices.Delete(p.unchecked, maxUnchecked-1, maxUnchecked) // the last one covers it
	}
}

// checkCommitments compares a player's inputs with each commitment that they have reached.
func (m *Match) checkCommitments(player rollback.Player) {
	p := &m.players[player]
	for len(p.unchecked) > 0 && p.unchecked[0].frames <= m.inputs[player].Frames() {
		next := p.unchecked[0]
		p.unchecked = p.unchecked[1:]
		p.checked = max(p.checked, next.frames)
		p.contradicted = p.contradicted || !bytes.Equal(next.digest, m.digest(player, next.frames))
	}
}

// takesDeliveries is false if someone with an old ticket could play its match again alone, with other inputs
// of their own. See resultIsProven for a match whose signatures rule that out.
func (m *Match) takesDeliveries() bool { return m.bothArrived() || m.Terms.SignSeen }

// takeEvidence counts the opponent's signed inputs as if the opponent had uploaded them.
func (m *Match) takeEvidence(now time.Time, player rollback.Player, evidence *wire.Evidence) {
	p, signer := &m.players[player], opponentOf(player)
	switch {
	case p.pending && evidence.Number == p.request:
		p.pending, p.coveredAt = false, p.requestedAt
	case p.unasked >= spareEvidence+m.sweeps/secondSweeps:
		return
	default:
		p.unasked++
	}
	for i, signed := range evidence.Signed {
		m.noteSeen(signer, &signed)
		if !m.isNews(signer, &signed) {
			continue
		}
		if i == len(evidence.Signed)-1 && m.takesDeliveries() {
			m.deliver(now, signer, evidence, signed.Digest)
		}
		m.commit(signer, commitment{frames: signed.Frames, digest: signed.Digest, uploaded: m.Log.Snapshot()[signer].Frames()})
	}
}

// deliver adds the inputs of the evidence to the signer's, if they are the ones with that digest.
func (m *Match) deliver(now time.Time, signer rollback.Player, evidence *wire.Evidence, digest []byte) {
	m.inputs = m.Log.Snapshot()
	had := m.inputs[signer].Frames()
	inputs, err := evidence.Inputs()
	if err != nil || inputs.First > had {
		return
	}
	more := (&wire.Inputs{Runs: inputs.Runs}).Extend(nil)
	if !bytes.Equal(digest, m.digester(signer, inputs.First).With(more).Sum()) || m.Log.AppendSigned(now, signer, inputs) != nil {
		return
	}
	if added := inputs.End() - had; added > 0 {
		p := &m.players[signer]
		p.credit = min(p.credit+added, wire.SumFrames)
	}
}

// requestEvidence asks a player for the opponent's inputs whenever the relay's copy is not keeping up.
func (m *Match) requestEvidence(player rollback.Player) {
	p, opponent := m.pair(player)
	if !p.delivers || p.resigned || p.pending || !m.takesDeliveries() || m.sweeps-p.requestedAt < requestSweeps {
		return
	}
	has := m.inputs[opponentOf(player)].Frames()
	lag := m.inputs[player].Frames() - has
	troubled := opponent.behind || p.claim != nil || len(opponent.unchecked) > 0 || !m.heard(opponent)
	if lag > max(wire.SumFrames, m.frameRate()) || lag > 0 && troubled || m.awaitsEvidence(player) {
		p.request++
		p.pending, p.requestedAt = true, m.sweeps
		p.send(wire.Message{WantEvidence: &wire.WantEvidence{Number: p.request, From: has}})
	}
}

// awaitsEvidence reports that the opponent has just left, and that the player may hold its last inputs.
func (m *Match) awaitsEvidence(player rollback.Player) bool {
	p, opponent := m.pair(player)
	return opponent.resigned && p.delivers && !p.resigned && p.coveredAt < opponent.resignedAt && m.sweeps-opponent.resignedAt < claimSweeps
}
