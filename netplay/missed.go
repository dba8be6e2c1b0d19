package netplay

import (
	"errors"

	"github.com/backstep/backstep/netplay/internal/journal"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// MissedVerdict is the verdict of a match that had ended for this player without one.
type MissedVerdict struct {
	Verdict
	// Header describes the match, and has its id and its players' names.
	Header replay.Header
	// Player is our seat in it. With a journal of the first release it may be rollback.NoPlayer.
	Player rollback.Player
}

// relayMatch is a match as the relay knows it.
type relayMatch struct {
	*relayclient.Match
	header replay.Header
	player rollback.Player
}

// ResultOpen says why a refereed match is Done without a Verdict, and is otherwise nil. Show no winner
// for such a match: the relay still decides it, and [Relay.MissedVerdict] tells how.
func (m *Match) ResultOpen() error { return m.open }

// MissedVerdict returns the verdict of the last match, if the player had left it, crashed or lost the
// relay before one came. An earlier process's match is known from RelayConfig.Journal, and its verdict is
// here when DialRelay returns. For a match that was left on this connection it comes a moment later,
// if the player stays in the room. It is kept until the next match begins.
func (r *Relay) MissedVerdict() (MissedVerdict, bool) {
	match := r.discardJournalIfHeard()
	if match == nil {
		return MissedVerdict{Verdict: Verdict{Winner: rollback.NoPlayer, Blame: rollback.NoPlayer}, Player: rollback.NoPlayer}, false
	}
	return MissedVerdict{Verdict: newVerdict(match.Status().Verdict), Header: match.header, Player: match.player}, true
}

// discardJournalIfHeard returns the match that lacked a verdict, if it now has one.
func (r *Relay) discardJournalIfHeard() *relayMatch {
	u := &r.unheard
	u.Lock()
	defer u.Unlock()
	if u.match == nil || u.match.Status().Verdict == nil {
		return nil
	}
	if !u.told {
		u.told = true
		journal.Discard(r.journalPath)
	}
	return u.match
}

func (r *Relay) setUnheard(match *relayMatch) {
	r.unheard.Lock()
	defer r.unheard.Unlock()
	r.unheard.match, r.unheard.told = match, false
}

// startJournal replaces the last match's journal with this one's.
func (s *setup) startJournal(atRelay *relayclient.Match, header replay.Header, head journal.Head, inputs []rollback.Input) {
	c, m := s.conn, s.match
	c.relay.setUnheard(nil)
	head.Side = int(c.player) + 1
	m.atRelay = &relayMatch{atRelay, header, c.player}
	m.journal = journal.Create(c.relay.journalPath, head, inputs)
}

// closeJournal keeps the journal if a verdict is still to come, since its ticket is how to ask for that.
func (m *Match) closeJournal() {
	status := m.atRelay.Status()
	if m.referee.Verdict() != nil || !status.Began.Refereed || status.Dismissed {
		m.journal.Remove()
		return
	}
	switch {
	case m.leaving:
		m.open = errors.New("you left before the relay gave its verdict")
	case errors.Is(status.Err, neterr.ErrRemoved):
		m.open = status.Err
	case status.OpenBecause != "":
		m.open = errors.New(status.OpenBecause)
	case status.Err != nil || status.Reconnecting:
		m.open = errors.New("the connection to the relay was lost before it gave its verdict")
	default:
		m.open = errors.New("the relay has not given its verdict")
	}
	// A match that was played to its end is worth rejoining: the relay may lack our last inputs.
	m.journal.Keep(m.leaving && m.result.Outcome != rollback.OutcomeFinished)
	m.conn.relay.setUnheard(m.atRelay)
}
