package netplay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// resentSumFrames is how far back a player who rejoins gives the relay checksums again.
	resentSumFrames = 4 * wire.SumFrames
	// maxResentSumFrames is for a relay that has lost them all. It takes only so many messages at once.
	maxResentSumFrames = 120 * wire.SumFrames
	// resumeTime is how long the opponent gets to take us back, before the referee is asked instead.
	resumeTime = 4 * time.Second
)

var errOver = fmt.Errorf("%w: the opponent is no longer waiting", ErrDisconnected)

// unfinished is a match that an earlier process of ours dropped out of.
type unfinished struct {
	head   journalHead
	header replay.Header
	inputs []rollback.Input
}

// reclaim asks for our seat in the journal's match, if there is one. With no answer it fails, since a
// player who was told that there is no such match would go on to forfeit it.
func (r *Relay) reclaim(ctx context.Context) error {
	head, inputs, ok := readJournal(r.config.Journal)
	header, err := openingHeader(head.Opening, head.Began.ID, head.Began.Date)
	if ok = ok && err == nil; !ok {
		return nil
	}
	d := &docket{number: head.Began.Match, opening: head.Opening, began: &head.Began, fresh: true}
	waiting, cancel := context.WithTimeout(ctx, wire.RejoinTime)
	defer cancel()
	err = r.ask(waiting, place{rejoining: true, match: d}, func(request int) wire.Message { return wire.Message{Return: d.ticket(request)} })
	r.locked(func() {
		if err == nil && int(d.began.Uploaded) <= len(inputs) {
			r.place.past = &unfinished{head, header, inputs}
		}
	})
	switch {
	case errors.Is(err, ErrNoRoom):
		return nil
	case ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w from the relay that has your unfinished match; try again", ErrNoAnswer)
	}
	return err
}

// openingHeader reads what a Begin holds, and adds what the relay chose.
func openingHeader(opening []byte, matchID string, date int64) (replay.Header, error) {
	file, err := replay.Read(bytes.NewReader(opening))
	if err != nil {
		return replay.Header{}, err
	}
	if len(file.Players) != 2 {
		return replay.Header{}, errors.New("it does not have two players")
	}
	file.MatchID, file.Started = matchID, dateOf(date)
	return file.Header, nil
}

// Unfinished reports whether this player dropped out of a match that is still waiting for them, and
// describes it. Ask before entering a room or the queue, either of which gives the match up.
func (r *Relay) Unfinished() (replay.Header, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.place.past == nil || !r.place.match.running() {
		return replay.Header{}, false
	}
	return r.place.past.header, true
}

// Rejoin continues the Unfinished match. The game must be in its first state, as made from that
// header; of the config, Frames, Period, Contents, Setup and Data are not used. Our inputs come from
// the journal and the opponent's from the relay: the opponent says only how many there are.
func (r *Relay) Rejoin(ctx context.Context, game rollback.Game, config MatchConfig) (*Conn, *Match, error) {
	var p place
	var c *Conn
	r.locked(func() { p, c, r.place.past = r.place, r.peer, nil })
	if p.past == nil || game == nil || rollback.Fingerprint(game) != p.past.header.Layout {
		return nil, nil, errors.New("netplay: there is no unfinished match of this game to rejoin")
	}
	if c == nil {
		return nil, nil, errOver
	}
	config.Frames, config.Period = rollback.Frame(p.past.head.Frames), p.past.header.Period
	m, session, err := c.newMatch(game, config)
	if err != nil {
		return nil, nil, err
	}
	m.number = p.match.number
	m.retain(p.match, session.Period)
	counsel := m.counsel
	counsel.inputs = p.past.inputs
	r.locked(func() { counsel.follow(p.match.began) })
	counsel.sumsFrom = rollback.Frame(max(counsel.uploaded-resentSumFrames, len(counsel.inputs)-maxResentSumFrames))
	counsel.flush()

	if session.Resume, err = m.fetchPast(ctx); err != nil {
		return nil, nil, err
	}
	c.locked(func() {
		box := &c.mailbox
		box.match, box.playing, box.period = m.number, true, session.Period
	})
	m.startAt, m.inquired = c.now(), session.Resume.Desyncs
	counsel.journal = createJournal(r.config.Journal, p.past.head, p.past.inputs...)
	if err := m.open(p.past.header, config, session); err != nil {
		counsel.close()
		return nil, nil, err
	}
	counsel.seals.covered, counsel.resumed, counsel.madeAt = m.Confirmed(), m.Confirmed(), m.startAt
	return c, m, nil
}

// fetchPast asks the opponent how many inputs they have made, and waits for the relay's copy of them.
// An opponent who will not say cannot keep us out of a refereed match.
func (m *Match) fetchPast(ctx context.Context) (*rollback.Resume, error) {
	c, counsel, r := m.conn, m.counsel, m.counsel.relay
	patience := r.options.Timeout
	if counsel.began.Refereed {
		patience = resumeTime
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	go func() {
		_ = r.await(waiting, func() bool { return counsel.docket.closed }) // either way the wait is over
		cancel()
	}()

	var word wire.Resume
	err := c.await(waiting, func() bool { return c.mailbox.hello != nil })
	if err == nil {
		c.send(wire.Message{Resume: &wire.Resume{Match: m.number, Inputs: int32(len(counsel.inputs))}})
		err = c.await(waiting, func() bool { word = c.mailbox.resume; return word.Match == m.number })
	}
	if err == nil {
		err = r.await(waiting, func() bool { return len(counsel.docket.theirs) >= int(word.Inputs) || counsel.docket.ruling != nil })
	}

	past := &rollback.Resume{Inputs: [][]rollback.Input{counsel.inputs, counsel.inputs}, Desyncs: min(max(word.Desyncs, 0), maxDesyncs)}
	closed := false
	r.locked(func() {
		past.Inputs[1-c.Player()], closed, counsel.docket.fresh = counsel.docket.theirs, counsel.docket.closed || r.err != nil, false
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case closed || err != nil && !counsel.began.Refereed:
		return nil, errOver
	case err != nil:
		counsel.appeal = &wire.Appeal{}
		counsel.tell(wire.Message{Appeal: counsel.appeal})
	}
	return past, nil
}
