package netplay

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// This many frames played on the relay's copy, with no packet from the opponent for that long, mean
	// that the copy had better come without delay.
	starvedFrames  = 60
	starvedSilence = 250 * time.Millisecond
	// maxRefereeLag is more than an opponent who is cut off from the relay can fall behind with their
	// uploads. It is what bounds the states that a ruling may need, and the wait for a verdict.
	maxRefereeLag = 10 * wire.AgreedFrames
	stuckTime     = 2 * time.Second
	noticeTime    = 3 * time.Second
	// warningSilence is longer than a restart or a move takes, of which a direct match need not hear.
	warningSilence = 10 * time.Second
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
	// Reason is safe to print. It calls players 0 and 1 "side 1" and "side 2".
	Reason string
	// Rating is ours afterwards, if the match was Rated.
	Rated          bool
	Rating, Change float64
}

// counsel is our side of the dealings with a relay's referee, on the game's goroutine.
type counsel struct {
	*uplink
	witness *witness
	seals   seals
	checked wire.Digester // the seals' own, since they run ahead of the sums
	period  time.Duration

	// These are as of the present Update.
	known        docket
	lost         error
	reconnecting bool

	sumsFrom  rollback.Frame // the relay has had earlier ones from an earlier process
	resumed   rollback.Frame
	confirmed rollback.Frame
	starved   int
	made      int
	madeAt    time.Duration // when we last made an input, or could not have
	appeal    *wire.Appeal
	claimed   bool
	// halted is set by a ruling on the last frame, which names the winner.
	halted  bool
	winner  rollback.Player
	ruledAt time.Duration
}

// presiding reports that the referee will decide the match, whatever the opponent does or says.
func (c *counsel) presiding() bool {
	return c != nil && c.began.Refereed && !c.known.dismissed && !c.known.closed && c.lost == nil
}

// hear gives the session what the relay has said.
func (m *Match) hear() {
	c := m.counsel
	c.relay.locked(func() { c.known, c.lost, c.reconnecting = *c.docket, c.relay.err, c.relay.search != nil })
	if c.follow(c.known.began) {
		c.claimed = false
		if c.appeal != nil {
			c.tell(wire.Message{Appeal: c.appeal})
		}
	}
	if ruling := c.known.ruling; ruling != nil && ruling.Number > c.known.adopted && int(ruling.Frames) <= len(c.known.theirs) && m.cause == nil {
		if err := m.adopt(ruling); err != nil {
			m.disconnect(fmt.Errorf("%w: %w", ErrDisconnected, err))
		}
	}
	if c.known.theirs != nil {
		m.session.Supply(c.witness.them, c.known.theirs)
	}
	switch verdict := c.known.verdict; {
	case verdict != nil && c.began.Refereed && !c.known.dismissed:
		m.disconnect(fmt.Errorf("%w: %s", ErrDisconnected, cmp.Or(verdict.Reason, "the referee has ended the match")))
		m.session.Disconnect(rollback.Local)
	case c.known.adopted > 0 && (c.lost != nil || c.known.closed):
		m.disconnect(cmp.Or(c.lost, errOpponentLeft))
	}
}

// adopt takes the referee's inputs and state for our own, and shows it any proof that we hold.
func (m *Match) adopt(ruling *wire.Ruling) error {
	c, w := m.counsel, m.counsel.witness
	state, err := w.ruledState(ruling)
	if err != nil {
		return err
	}
	inputs := [][]rollback.Input{c.inputs, c.inputs}
	inputs[w.them] = c.known.theirs
	if err := m.session.Adopt(rollback.Frame(ruling.Frames), state, inputs); err != nil {
		return errors.New("the referee's state is of inputs that we never made")
	}
	c.appeal = &wire.Appeal{Ruling: ruling.Number}
	if c.known.adopted == 0 {
		c.appeal.Seal = c.seals.proof(w.seen, c.known.theirs)
	}
	if w.adopt(ruling, c.known.theirs); rollback.Frame(ruling.Frames) < w.written {
		w.recording, w.written, m.recordErr = nil, 0, errors.New("the referee overturned frames that were recorded already")
	}
	c.known.adopted, c.claimed, c.halted, c.ruledAt = ruling.Number, false, ruling.Final, m.conn.now()
	c.winner = rollback.Player(ruling.Winner - 1)
	c.relay.locked(func() { c.docket.adopted = ruling.Number })
	c.tell(wire.Message{Appeal: c.appeal})
	return nil
}

// plead tells the relay and the opponent what the session has done.
func (m *Match) plead(events []rollback.Event, arrived []wire.Seal) {
	c, w := m.counsel, m.counsel.witness
	c.update()
	if agreed := rollback.Frame(c.known.agreed); !c.began.Refereed {
		w.write(w.settled(), c.inputs, 0)
	} else if agreed%wire.SumFrames == 0 && agreed <= w.settled() {
		w.write(agreed, c.inputs, 0)
	}
	if c.known.adopted > 0 {
		c.rush()
	}
	if !c.presiding() {
		return
	}
	for _, event := range events {
		if past := event.Desync; past != nil && len(past.States) > 0 {
			sum := w.sum(past.First+rollback.Frame(len(past.States)), rollback.Checksum(past.States[len(past.States)-1]))
			sum.Repaired, sum.Since = true, int32(past.First)
			c.sum(sum)
		}
	}
	if c.known.adopted == 0 && m.distrusts(arrived) && c.appeal == nil {
		c.appeal = &wire.Appeal{}
		c.tell(wire.Message{Appeal: c.appeal})
	}
	if result := m.session.Result(); result.Outcome == rollback.OutcomeFinished && !c.claimed {
		c.claimed = true
		c.vouch(result.Frames, result.Checksum)
		c.claim(result)
	}
}

// distrusts trades seals, and reports whether the opponent's packets will no longer do.
func (m *Match) distrusts(arrived []wire.Seal) bool {
	c, confirmed := m.counsel, m.session.Confirmed()
	if payload := c.seals.next(m.conn, m.id, c.inputs); payload != nil {
		m.conn.sendSealed(wire.KindSeal, payload)
	}
	c.seals.check(arrived, c.witness.seen[:confirmed], c.began, int(c.witness.them)+1, &c.checked)

	if len(c.known.theirs) > int(c.confirmed) && m.conn.now()-m.packetAt > starvedSilence {
		c.starved += int(confirmed - c.confirmed)
	}
	c.confirmed = confirmed
	return m.stuck() || c.seals.overdue(confirmed, c.period) || c.starved > starvedFrames ||
		confirmed-max(rollback.Frame(c.known.agreed), c.resumed) > maxRefereeLag || m.session.Result().Outcome == rollback.OutcomeDesync
}

// stuck reports that the referee wants inputs which the session will not make, so that our forfeit
// clock runs. It is waiting for the opponent's last word on an ending or a desync that they gave it.
func (m *Match) stuck() bool {
	c, now := m.counsel, m.conn.now()
	if len(c.inputs) > c.made || len(c.inputs) > len(c.known.theirs) || m.session.Done() || now < m.startAt {
		c.made, c.madeAt = len(c.inputs), now
	}
	return now-c.madeAt > stuckTime
}

// settle is told each frame that the session has made final.
func (c *counsel) settle(frames rollback.Frame, checksum uint64) {
	if frames%wire.SumFrames != 0 {
		return
	}
	if c.witness.sums = append(c.witness.sums, checksum); frames >= c.sumsFrom {
		c.vouch(frames, checksum)
	}
}

func (c *counsel) vouch(frames rollback.Frame, checksum uint64) {
	sum := c.witness.sum(frames, checksum)
	sum.Ruling = c.known.adopted
	c.sum(sum)
}

// conclude returns the result as the verdict has it, and as the replay does. There a winner is one
// whom the simulation gives.
func (c *counsel) conclude(ours rollback.Result) (result, recorded rollback.Result) {
	if c.halted {
		ours.Outcome, ours.Winner = rollback.OutcomeFinished, c.winner
	}
	if !c.claimed {
		c.claim(ours)
	}
	c.close()
	result, recorded = ours, ours
	if verdict := c.known.verdict; verdict != nil && verdict.Kind != wire.VerdictUnverified {
		theirs := verdict.End.Result()
		if result.Outcome, result.Winner = theirs.Outcome, theirs.Winner; result != theirs && result.Outcome == rollback.OutcomeFinished {
			result.Outcome = rollback.OutcomeDisconnected // we never got to its end
		}
		if result.Outcome == rollback.OutcomeFinished {
			recorded = result
		} else if ours.Outcome != rollback.OutcomeFinished {
			recorded.Outcome = result.Outcome
		}
	}
	c.witness.write(ours.Frames, c.inputs, ours.Checksum)
	return result, recorded
}

// Verdict is the relay's, once the match is Done. There is none in a direct match, for a player who
// left, if the relay was lost, or if it does not referee the game.
func (m *Match) Verdict() (Verdict, bool) {
	if !m.done || m.counsel == nil || m.counsel.known.verdict == nil {
		return Verdict{Winner: rollback.NoPlayer, Blame: rollback.NoPlayer}, false
	}
	v := m.counsel.known.verdict
	return Verdict{
		Kind: v.Kind, Winner: rollback.Player(v.End.Winner - 1), Blame: rollback.Player(v.Blame - 1), Reason: v.Reason,
		Rated: v.Rated, Rating: v.Rating, Change: v.Change,
	}, true
}

// Notice says what the match is waiting for from the relay, or what its referee has just done. It is
// empty if there is nothing to tell the player.
func (m *Match) Notice() string {
	c := m.counsel
	switch {
	case m.done || !c.presiding():
		return ""
	case c.reconnecting && (m.session.Done() || c.known.adopted > 0 || m.conn.Stats().Path != PathDirect):
		return "Reconnecting to the relay"
	case c.reconnecting && c.relay.Stats().Patience < c.relay.options.Timeout-warningSilence:
		return "The relay does not answer; the match goes on, but needs it to count"
	case c.appeal != nil && c.known.adopted == 0:
		return "Asking the referee to repair the match"
	case m.session.Done() || c.halted:
		return "Waiting for the referee's verdict"
	case c.known.adopted > 0 && m.conn.now()-c.ruledAt < noticeTime:
		return "The referee has repaired the match"
	}
	return ""
}
