package netplay

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// resentSumFrames is how far back a player who rejoins gives the relay checksums again.
const resentSumFrames = 4 * wire.SumFrames

// unfinished is a match that an earlier process of ours dropped out of.
type unfinished struct {
	head     journalHead
	header   replay.Header
	inputs   []rollback.Input
	uploaded int32
}

func (r *Relay) unfinished() (past unfinished, ok bool) {
	var matchID string
	r.locked(func() {
		if r.place.request == 0 {
			matchID, past.uploaded = r.welcome.Match, r.welcome.Uploaded
		}
	})
	if past.head, past.inputs, ok = readJournal(r.config.Journal, matchID); !ok {
		return past, false
	}
	opening, err := replay.Read(bytes.NewReader(past.head.Opening))
	if err != nil || past.uploaded < 0 || int(past.uploaded) > len(past.inputs) {
		return past, false
	}
	past.header = opening.Header
	return past, true
}

// Unfinished reports whether this player dropped out of a match that is still waiting for them, and
// describes it. Ask before entering a room or the queue, either of which gives the match up.
func (r *Relay) Unfinished() (replay.Header, bool) {
	past, ok := r.unfinished()
	return past.header, ok
}

// Rejoin continues the Unfinished match. The game must be in its first state, as made from that
// header; of the config, Frames, Period, Contents, Setup and Data are not used. Our inputs come from
// the journal and the opponent's from the relay: the opponent says only how many there are.
func (r *Relay) Rejoin(ctx context.Context, game rollback.Game, config MatchConfig) (*Conn, *Match, error) {
	past, ok := r.unfinished()
	if !ok || game == nil || rollback.Fingerprint(game) != past.header.Layout {
		return nil, nil, errors.New("netplay: there is no unfinished match of this game to rejoin")
	}
	errOver := fmt.Errorf("%w: the opponent is no longer waiting", ErrDisconnected)
	ctx, cancel := context.WithTimeoutCause(ctx, r.options.Timeout, errOver)
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	theirs := &feed{}
	go func() {
		if r.await(ctx, func() bool { return theirs.end != nil }) == nil {
			giveUp(errOver)
		}
	}()
	conn, m, err := r.rejoin(ctx, game, config, past, theirs)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return conn, m, err
}

func (r *Relay) rejoin(ctx context.Context, game rollback.Game, config MatchConfig, past unfinished, theirs *feed) (*Conn, *Match, error) {
	c, err := r.reconnect(ctx, past, theirs)
	if err != nil {
		return nil, nil, err
	}
	config.Frames, config.Period = rollback.Frame(past.head.Frames), past.header.Period
	m, session, err := c.newMatch(game, config)
	if err != nil {
		return nil, nil, err
	}
	m.uplink = &uplink{relay: r, made: past.uploaded, pending: wire.Inputs{First: past.uploaded}}
	m.uplink.sumsFrom = rollback.Frame(past.uploaded) - resentSumFrames
	for _, input := range past.inputs[past.uploaded:] {
		m.uplink.queue(input)
	}
	m.uplink.flush()

	var word wire.Resume
	c.send(wire.Message{Resume: &wire.Resume{Match: past.head.Match, Inputs: m.uplink.made}})
	if err := c.await(ctx, func() bool { word = c.mailbox.resume; return word.Match == past.head.Match }); err != nil {
		return nil, nil, err
	}
	session.Resume = &rollback.Resume{Inputs: make([][]rollback.Input, 2), Desyncs: word.Desyncs}
	session.Resume.Inputs[c.Player()] = past.inputs
	r.locked(func() { r.post(wire.Message{Fetch: &wire.Fetch{Request: r.place.request, Inputs: word.Inputs}}) })
	if err := r.awaitPlace(ctx, func() bool {
		session.Resume.Inputs[1-c.Player()] = theirs.inputs[1-c.Player()]
		return len(theirs.inputs[1-c.Player()]) >= int(word.Inputs)
	}); err != nil {
		return nil, nil, err
	}

	c.locked(func() {
		box := &c.mailbox
		box.match, box.playing, box.period = past.head.Match, true, session.Period
	})
	m.number, m.startAt, m.inquired = past.head.Match, c.now(), word.Desyncs
	m.uplink.journal = createJournal(r.config.Journal, past.head, past.inputs...)
	if err := m.open(past.header, config, session); err != nil {
		m.uplink.journal.discard()
		return nil, nil, err
	}
	return c, m, nil
}

// reconnect takes our seat again, and makes a new handshake with the opponent. Meanwhile the relay
// starts sending the opponent's inputs.
func (r *Relay) reconnect(ctx context.Context, past unfinished, theirs *feed) (c *Conn, err error) {
	if err := r.ask(ctx, place{rejoining: true, feed: theirs}, func(request int) wire.Message {
		return wire.Message{Fetch: &wire.Fetch{Request: request, Inputs: past.uploaded}}
	}); err != nil {
		return nil, err
	}
	if r.locked(func() { c = r.peer }); c == nil {
		return nil, errOpponentLeft
	}
	return c.greeted(ctx)
}
