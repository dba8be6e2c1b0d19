package netplay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// bufferTime is how far a spectator stays behind the relay's copy. Inputs come in batches a
	// fifth of a second apart, and this rides out one that is late.
	bufferTime = 500 * time.Millisecond
	// skipTime is how far behind a spectator may fall before skipping ahead.
	skipTime = 2 * time.Second
	// maxWaitingFeeds is how many matches are kept for a spectator who does not call Watch.
	maxWaitingFeeds = 4
)

// feed is what the relay has sent of a match. The Relay's lock guards it, but the inputs are only
// ever appended to, so a copy of their slices may be read without.
type feed struct {
	begin  wire.Begin
	inputs [2][]rollback.Input
	end    *wire.End
	// lostAt, unless 0, is when we came to a relay that has yet to show that it has the match.
	lostAt time.Duration
}

var errFeedLost = fmt.Errorf("%w: the match ended, or was lost, while the connection to the relay was down", ErrDisconnected)

func (p *place) takeFeed(message wire.Message) error {
	switch in := message.Inputs; {
	case message.Begin != nil && p.feed != nil && p.feed.begin.ID == message.Begin.ID: // from a relay that has taken it over
		p.feed.lostAt = 0
	case message.Begin != nil:
		if p.feed != nil && p.feed.end == nil { // its relay has died, and it was not taken up again
			p.feed.end = &wire.End{Outcome: rollback.OutcomeDisconnected}
		}
		p.feed = &feed{begin: *message.Begin}
		p.waiting = append(p.waiting[max(len(p.waiting)-maxWaitingFeeds+1, 0):], p.feed)
	case p.feed == nil:
	case message.End != nil:
		p.feed.end = message.End
	case in != nil:
		if in.Side == 0 || int(in.First) > len(p.feed.inputs[in.Side-1]) {
			return errors.New("inputs out of order")
		}
		p.feed.inputs[in.Side-1] = in.Extend(p.feed.inputs[in.Side-1])
	}
	return nil
}

// Broadcast is a match seen by a spectator. It runs on real inputs alone, so it never rolls back.
// Its methods belong to one goroutine at a time.
type Broadcast struct {
	// Header says what is played. Make the game from it; it is not to be trusted.
	Header replay.Header

	relay   *Relay
	feed    *feed
	period  time.Duration
	frame   rollback.Frame
	dueAt   time.Time
	playing bool // rather than filling the buffer
	tick    rollback.Tick
	inputs  [2]rollback.Input
	result  rollback.Result
	err     error
}

// Watch waits, after [Relay.Spectate], for the room's running match or else its next.
func (r *Relay) Watch(ctx context.Context) (*Broadcast, error) {
	b := &Broadcast{relay: r, result: rollback.Result{Winner: rollback.NoPlayer}}
	if err := r.awaitPlace(ctx, func() bool {
		if waiting := r.place.waiting; len(waiting) > 0 {
			b.feed, r.place.waiting = waiting[0], waiting[1:]
		}
		return b.feed != nil
	}); err != nil {
		return nil, err
	}
	header, err := openingHeader(b.feed.begin.Opening, b.feed.begin.ID, b.feed.begin.Date)
	if err != nil {
		return nil, fmt.Errorf("netplay: the match cannot be watched: %w", err)
	}
	b.Header, b.period = header, max(cmp.Or(header.Period, rollback.DefaultPeriod), time.Millisecond)
	return b, nil
}

// Update steps the game through the frames that are due. Give it the same game each time, starting
// in its first state. To catch up it runs many frames at once, as PassResimulated.
func (b *Broadcast) Update(game rollback.Game) {
	if b.Done() {
		return
	}
	var known feed
	var lost error
	b.relay.locked(func() { known, lost = *b.feed, cmp.Or(b.relay.err, b.relay.place.denied) })
	if lost == nil && known.lostAt > 0 && b.relay.now()-known.lostAt > wire.RejoinTime {
		lost = errFeedLost
	}
	have := rollback.Frame(min(len(known.inputs[0]), len(known.inputs[1])))
	if limit := rollback.Frame(known.begin.Frames); limit > 0 {
		have = min(have, limit)
	}
	complete, now := known.end != nil || lost != nil, time.Now()
	buffer := rollback.Frame(bufferTime / b.period)

	if have-b.frame > rollback.Frame(skipTime/b.period) {
		for range have - buffer - b.frame {
			b.step(game, &known, rollback.PassResimulated)
		}
	}
	if !b.playing || now.Sub(b.dueAt) > skipTime {
		b.playing, b.dueAt = complete || have-b.frame >= buffer && int32(have) >= known.begin.Past, now.Add(-b.period/2) // halfway between refreshes
	}
	for b.playing && !b.dueAt.After(now) {
		b.playing = b.frame < have && b.step(game, &known, rollback.PassNew)
		b.dueAt = b.dueAt.Add(b.period)
	}
	if _, ended := b.tick.Ended(); complete && (ended || b.frame >= have) {
		b.conclude(game, known.end, lost)
	}
}

// step returns false, and does nothing, once the game has ended.
func (b *Broadcast) step(game rollback.Game, known *feed, pass rollback.Pass) bool {
	if _, ended := b.tick.Ended(); ended {
		return false
	}
	b.inputs = [2]rollback.Input{known.inputs[0][b.frame], known.inputs[1][b.frame]}
	b.tick = rollback.Tick{Frame: b.frame, Inputs: b.inputs[:], Pass: pass, Confirmed: true}
	game.Step(&b.tick)
	b.frame++
	return true
}

func (b *Broadcast) conclude(game rollback.Game, end *wire.End, lost error) {
	winner, _ := b.tick.Ended()
	b.result = rollback.Result{Outcome: rollback.OutcomeFinished, Winner: winner, Frames: b.frame, Checksum: rollback.Checksum(game.Save(nil))}
	switch {
	case end == nil:
		b.result.Outcome, b.err = rollback.OutcomeDisconnected, lost
	case end.Outcome == rollback.OutcomeDisconnected:
		b.result.Outcome, b.err = end.Outcome, fmt.Errorf("%w: a player left the match", ErrDisconnected)
	case end.Result() != b.result:
		b.result.Outcome, b.err = rollback.OutcomeDesync, errors.New("the players' states differ from each other's or from ours")
	}
	if b.err != nil {
		b.result.Winner = rollback.NoPlayer
	}
	if end != nil && end.Outcome != rollback.OutcomeFinished {
		b.result.Winner = end.Result().Winner // by the referee's verdict
	}
}

// Next is when Update next has something to do, for a loop that sleeps.
func (b *Broadcast) Next() time.Time {
	if b.playing {
		return b.dueAt
	}
	return time.Now().Add(b.period)
}

// Frame is the number of frames played.
func (b *Broadcast) Frame() rollback.Frame { return b.frame }

// Buffering reports that the picture stands still until more inputs come.
func (b *Broadcast) Buffering() bool { return !b.playing && !b.Done() }

// Done reports whether the match has been played to its end.
func (b *Broadcast) Done() bool { return b.result.Outcome != rollback.OutcomeNone }

// Result is what our own simulation came to. It is OutcomeFinished only if the players' did too.
func (b *Broadcast) Result() rollback.Result { return b.result }

// Err says why the outcome is not OutcomeFinished.
func (b *Broadcast) Err() error { return b.err }
