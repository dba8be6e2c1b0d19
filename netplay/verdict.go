package netplay

import (
	"fmt"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// The kinds of Verdict. Later releases may add some.
const (
	// VerdictValid is a match that the referee simulated to its end.
	VerdictValid = "valid"
	// VerdictForfeit is one that a player left, withheld inputs from, or signed other inputs for.
	VerdictForfeit = "forfeit"
	// VerdictDesync is one in which a player contradicted the referee three times.
	VerdictDesync = "desync"
	// VerdictUnverified is one about which the referee could not tell.
	VerdictUnverified = "unverified"
)

// Verdict is a relay's last word on a match.
type Verdict struct {
	Kind string
	// Winner and Blame may be rollback.NoPlayer.
	Winner, Blame rollback.Player
	// Reason is safe to print. It calls players 0 and 1 "side 1" and "side 2", followed by their names.
	Reason string
	// Rating is ours afterwards, if the match was Rated.
	Rated          bool
	Rating, Change float64
}

// Verdict is the relay's, once the match is Done. There is none in a direct match, for a player who
// left, if the relay was lost, or if it does not referee the game. See [Match.ResultOpen].
func (m *Match) Verdict() (Verdict, bool) {
	if !m.Done() || m.referee == nil || m.referee.Verdict() == nil {
		return Verdict{Winner: rollback.NoPlayer, Blame: rollback.NoPlayer}, false
	}
	return newVerdict(m.referee.Verdict()), true
}

func newVerdict(v *wire.Verdict) Verdict {
	return Verdict{
		Kind: v.Kind, Winner: wire.PlayerOf(v.End.Winner), Blame: wire.PlayerOf(v.Blame), Reason: v.Reason,
		Rated: v.Rated, Rating: v.Rating, Change: v.Change,
	}
}

// Unrefereed says why no referee decides the match, and is empty while one does. A relay that cannot referee
// a game says so within a moment of the start. The text is safe to print.
func (m *Match) Unrefereed() string {
	if m.referee == nil {
		return "the match is played without a relay"
	}
	return m.referee.Unrefereed()
}

// Notice says what the match is waiting for from the relay, or what its referee has just done. It is
// empty if there is nothing to tell the player.
func (m *Match) Notice() string {
	if m.Done() || m.referee == nil {
		return ""
	}
	if progress, catchingUp := m.CatchingUp(); catchingUp {
		return fmt.Sprintf("Catching up with the match: %.0f%%", 100*progress)
	}
	c := m.conn
	relaySilence := c.local.options.Timeout - c.relay.client.Stats().UntilTimeout
	return m.referee.Notice(c.clock.Now(), c.peer.Stats().Direct, relaySilence)
}
