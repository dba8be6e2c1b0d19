package netplay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/internal/journal"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/netplay/refclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// resumeTime is how long the opponent gets to take us back, before the referee is asked instead.
	resumeTime = 4 * time.Second
	// maxDesyncs is the session's.
	maxDesyncs = 3
)

var errOver = fmt.Errorf("%w: the opponent is no longer waiting", ErrDisconnected)

// unfinished is a match that an earlier process of ours dropped out of.
type unfinished struct {
	head   journal.Head
	header replay.Header
	inputs []rollback.Input
	// left is set if we gave the match up, and so want only its verdict.
	left bool
}

// readUnfinished returns nil unless the journal has a recent match.
func readUnfinished(path string) *unfinished {
	head, inputs, ok := journal.Read(path, time.Now())
	left := !ok
	if left {
		head, ok = journal.ReadLeft(path, time.Now())
	}
	if !ok {
		return nil
	}
	header, err := decodeOpening(head.Opening, head.Began.ID, head.Began.Date)
	if err != nil {
		return nil
	}
	return &unfinished{head, header, inputs, left}
}

// player is our seat. A journal of the first release does not say, so there it is found by name, if at all.
func (u *unfinished) player(name string) rollback.Player {
	names := u.header.Players
	switch {
	case u.head.Side == 1 || u.head.Side == 2:
		return wire.PlayerOf(u.head.Side)
	case names[0] == names[1]:
		return rollback.NoPlayer
	}
	return rollback.Player(slices.Index(names, name))
}

// reclaim shows the relay the journal's ticket, if any. The answer is our seat, or the match's verdict.
func (r *Relay) reclaim(ctx context.Context) error {
	past := r.unfinished
	if past == nil {
		return nil
	}
	atRelay, err := r.client.Reclaim(ctx, &past.head.Began, past.head.Opening, len(past.inputs))
	if err != nil {
		return err
	}
	if past.left && !atRelay.Status().Closed {
		r.client.Exit() // the relay had not heard that we left
	}
	r.setUnheard(&relayMatch{atRelay, past.header, past.player(r.local.options.Name)})
	r.discardJournalIfHeard()
	return nil
}

// Unfinished reports whether this player dropped out of a match that is still waiting for them, and
// describes it. Ask before entering a room or the queue, either of which gives the match up.
func (r *Relay) Unfinished() (replay.Header, bool) {
	if !r.client.HasUnfinished() {
		return replay.Header{}, false
	}
	return r.unfinished.header, true
}

// Rejoin continues the Unfinished match. The game must be in its first state, as made from that
// header; of the config, Frames, Period, Contents, Setup and Data are not used. Our inputs come from
// the journal and the opponent's from the relay: the opponent says only how many there are. If the
// match ends meanwhile, the error is an ErrDisconnected, and [Relay.MissedVerdict] has any verdict.
//
// A past that takes more than a moment to simulate is left to Update: see [Match.CatchingUp]. If it would take
// over three seconds, the referee sends its state instead, and carries the match's inputs from then on.
func (r *Relay) Rejoin(ctx context.Context, game rollback.Game, config MatchConfig) (*Conn, *Match, error) {
	past := r.unfinished
	atRelay, pairing := r.client.TakeUnfinished()
	if atRelay == nil || game == nil || rollback.Fingerprint(game) != past.header.Layout {
		return nil, nil, errors.New("netplay: there is no unfinished match of this game to rejoin")
	}
	c := r.connOf(pairing)
	if c == nil {
		waiting, cancel := context.WithTimeout(ctx, resumeTime)
		defer cancel()
		atRelay.AwaitClosed(waiting) // the opponent has left, so the verdict is near
		return nil, nil, errOver
	}
	config.Frames, config.Period = rollback.Frame(past.head.Frames), past.header.Period
	s, err := c.newSetup(game, config)
	if err != nil {
		return nil, nil, err
	}
	m, began := s.match, atRelay.Status().Began
	m.number = past.head.Began.Match
	m.referee = refclient.Rejoin(s.refereeConfig(atRelay, began), c.clock.Now(), past.inputs)
	s.session.Resume, err = s.fetchPast(ctx, atRelay, began.Refereed)
	if err != nil {
		return nil, nil, err
	}
	c.peer.AdoptMatch(m.number, m.period)
	s.startJournal(atRelay, past.header, past.head, past.inputs)
	if err := s.open(past.header, c.clock.Now()); err != nil {
		m.journal.Remove()
		atRelay.Close()
		return nil, nil, err
	}
	m.catchUp()
	return c, m, nil
}

// fetchPast asks the opponent how many inputs they have made, and waits for the relay's copy of them.
// An opponent who will not say cannot keep us out of a refereed match.
func (s *setup) fetchPast(ctx context.Context, atRelay *relayclient.Match, refereed bool) (*rollback.Resume, error) {
	timeout := s.conn.local.options.Timeout
	if refereed {
		timeout = resumeTime
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	go func() {
		atRelay.AwaitClosed(waiting)
		cancel()
	}()

	referee := s.match.referee
	theirs, err := s.conn.peer.ExchangeResumes(waiting, wire.Resume{Match: s.match.number, Inputs: int32(referee.Inputs())})
	if err == nil {
		err = atRelay.AwaitInputs(waiting, int(theirs.Inputs))
	}
	atRelay.SetResumed()
	status := atRelay.Status()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case status.Closed || status.Err != nil || err != nil && !refereed:
		return nil, errOver
	case err != nil:
		referee.Appeal()
	}
	return &rollback.Resume{Inputs: referee.ByPlayer(status.OpponentInputs), Desyncs: min(max(theirs.Desyncs, 0), maxDesyncs), FramesPerUpdate: 1}, nil
}
