package netplay

import (
	"context"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/playback"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Broadcast is a match seen by a spectator. It runs on real inputs alone, so it never rolls back.
// Its methods belong to one goroutine at a time.
type Broadcast struct {
	// Header says what is played. Make the game from it; it is not to be trusted.
	Header replay.Header

	feed     *relayclient.Feed
	playback playback.Playback
}

// Watch waits, after [Relay.Spectate], for the room's running match or else its next.
func (r *Relay) Watch(ctx context.Context) (*Broadcast, error) {
	if err := r.checkRole("Watch", relayclient.SpectatorRole); err != nil {
		return nil, err
	}
	feed, err := r.client.AwaitFeed(ctx)
	if err != nil {
		return nil, err
	}
	return newBroadcast(feed)
}

func newBroadcast(feed *relayclient.Feed) (*Broadcast, error) {
	begin := feed.Status().Begin
	header, err := decodeOpening(begin.Opening, begin.ID, begin.Date)
	if err != nil {
		return nil, fmt.Errorf("netplay: the match cannot be watched: %w", err)
	}
	return &Broadcast{Header: header, feed: feed, playback: *playback.New(header.Period)}, nil
}

// Update steps the game through the frames that are due. Give it the same game each time, starting
// in its first state. To catch up it runs many frames as PassResimulated, for about 12 ms in a call.
// If the past is slow to simulate, it first loads a snapshot from the referee.
func (b *Broadcast) Update(game rollback.Game) {
	status, now := b.feed.Status(), time.Now()
	b.playback.Update(now, game, &status, func() bool { return time.Since(now) < catchUpSlice })
}

// CatchingUp reports that the game is on its way to the match's present, and how far it has got, from 0 to 1.
func (b *Broadcast) CatchingUp() (progress float64, catchingUp bool) { return b.playback.CatchingUp() }

// Next is when Update next has something to do, for a loop that sleeps.
func (b *Broadcast) Next() time.Time { return b.playback.Next(time.Now()) }

// Frame is the number of frames played.
func (b *Broadcast) Frame() rollback.Frame { return b.playback.Frame() }

// Buffering reports that the picture stands still until more inputs come.
func (b *Broadcast) Buffering() bool { return b.playback.Phase() == playback.Buffering }

// Done reports whether the match has been played to its end.
func (b *Broadcast) Done() bool { return b.playback.Phase() == playback.Done }

// Result is what our own simulation came to. It is OutcomeFinished only if the players' did too.
func (b *Broadcast) Result() rollback.Result { return b.playback.Result() }

// Err says why the outcome is not OutcomeFinished.
func (b *Broadcast) Err() error { return b.playback.Err() }
