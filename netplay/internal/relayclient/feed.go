package relayclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// maxUnwatchedFeeds is how many matches are kept for a spectator who does not call AwaitFeed.
const maxUnwatchedFeeds = 4

var errFeedLost = fmt.Errorf("%w: the match ended, or was lost, while the connection to the relay was down", neterr.ErrDisconnected)

// FeedStatus is what the relay has sent a spectator of one match. What it points to is never
// overwritten, so a copy may be read without the lock.
type FeedStatus struct {
	Begin wire.Begin
	// Inputs are by player, from frame 0.
	Inputs [2][]rollback.Input
	// Snapshot, unless nil, is the latest state to go on from. Inputs before its frame may be blank.
	Snapshot *Snapshot
	// Download is of the next one.
	Download wire.Download
	End      *wire.End
	// Err is why nothing more will come, though there may be no End.
	Err error
}

// Snapshot is one that has come whole.
type Snapshot struct {
	wire.Snapshot
	Delta []byte
}

type feedState struct {
	status    FeedStatus
	announced *wire.Snapshot
	// interruptedAt, unless 0, is when we came to a relay that has yet to show that it has the match.
	interruptedAt time.Duration
}

func (member *membership) handleFeed(message wire.Message) error {
	switch feed := member.feed; {
	case message.Begin != nil && feed != nil && feed.status.Begin.ID == message.Begin.ID: // from a relay that has taken it over
		feed.interruptedAt = 0
		feed.expect(message.Begin.Snapshot)
	case message.Begin != nil:
		feed.abandon() // if it has no end, its relay has died, and it was not taken up again
		member.feed = &feedState{status: FeedStatus{Begin: *message.Begin}}
		member.feed.expect(message.Begin.Snapshot)
		member.unwatched = appendBounded(member.unwatched, member.feed, maxUnwatchedFeeds)
	case feed == nil:
	case message.Piece != nil:
		feed.addPiece(message.Piece)
	case message.End != nil:
		feed.status.End = message.End
	case message.Inputs != nil:
		player := wire.PlayerOf(message.Inputs.Side)
		if player == rollback.NoPlayer || int(message.Inputs.First) > len(feed.status.Inputs[player]) {
			return errors.New("inputs out of order")
		}
		feed.status.Inputs[player] = message.Inputs.Extend(feed.status.Inputs[player])
	}
	return nil
}

// abandon ends a feed of which no more will come. It does nothing to a nil one, or to one that has ended.
func (f *feedState) abandon() {
	if f != nil && f.status.End == nil {
		f.status.End = &wire.End{Outcome: rollback.OutcomeDisconnected}
	}
}

// expect takes the snapshot of a Begin, which may be nil.
func (f *feedState) expect(snapshot *wire.Snapshot) {
	f.announced, f.status.Download = snapshot, wire.Download{}
	if snapshot != nil {
		f.status.Download.Bytes = snapshot.DeltaBytes
	}
}

// addPiece passes over a snapshot of a frame up to which we have all the inputs, as after a short break.
func (f *feedState) addPiece(piece *wire.Piece) {
	status := &f.status
	if last := status.Download.Add(piece); !last {
		return
	}
	frames := int(f.announced.Frames)
	for player, inputs := range status.Inputs {
		if len(inputs) < frames {
			status.Inputs[player] = append(inputs, make([]rollback.Input, frames-len(inputs))...)
			status.Snapshot = &Snapshot{*f.announced, status.Download.Data}
		}
	}
	status.Download = wire.Download{}
}

// Feed is a spectator's handle on one match.
type Feed struct {
	loop  *transport.Loop[*machine]
	state *feedState // only touched within the loop
}

// AwaitFeed waits for a match of the room's that it has not returned before.
func (c *Client) AwaitFeed(ctx context.Context) (*Feed, error) {
	feed := &Feed{loop: c.loop}
	err := c.awaitMember(ctx, func(m *machine) bool {
		if unwatched := m.membership.unwatched; len(unwatched) > 0 {
			feed.state, m.membership.unwatched = unwatched[0], unwatched[1:]
		}
		return feed.state != nil
	})
	if err != nil {
		return nil, err
	}
	return feed, nil
}

// Status returns what the relay has sent so far.
func (f *Feed) Status() (status FeedStatus) {
	f.loop.Do(func(m *machine) {
		status = f.state.status
		status.Err = cmp.Or(m.link.Err(), m.membership.denied)
		if since := f.state.interruptedAt; status.Err == nil && since > 0 && m.link.Now()-since > wire.RejoinTime {
			status.Err = errFeedLost
		}
	})
	return status
}
