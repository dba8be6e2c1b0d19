package online

import (
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// acceptTimeout is shorter than the relay's own, after which it would put us back in the queue.
const acceptTimeout = 20 * time.Second

// lobby is where two players are between matches: a netplay.Relay, whose methods these are, or a directLobby.
type lobby interface {
	Room() netplay.Room
	Choose(choice []byte, ready bool) error
	Say(text string) error
	Await(ctx context.Context) (*netplay.Conn, [2][]byte, error)
	Err() error
	Close() error
}

// awaitMatch waits until both players are ready, or for a spectator until a match runs.
func (f *Flow) awaitMatch() {
	f.Phase = Waiting
	if f.ctx.Err() != nil {
		return
	}
	if f.Mode == Spectate {
		f.awaitBroadcast()
		return
	}
	f.sendChoice()
	lobby := f.lobby
	f.startTask(func(ctx context.Context) func() {
		conn, choices, err := lobby.Await(ctx)
		if err != nil {
			return func() { f.retryOrEnd(err) }
		}
		return func() { f.offer(conn, choices) }
	})
}

func (f *Flow) sendChoice() {
	if f.lobby != nil {
		f.offerPack()
		_ = f.lobby.Choose(f.encodeChoice(), f.Ready) // two names are far within the size limit
	}
}

func (f *Flow) updateWaiting() {
	switch {
	case f.relay == nil, f.Mode == Tournament:
	case f.task == nil && f.relay.Err() != nil: // a task would report the error itself
		f.end(f.relay.Err())
	case f.Mode == Queue && f.Ready && f.entered && !f.relay.Room().Queued && !f.HasOpponent():
		f.Search() // we wanted a rematch, but the opponent has left
	default:
		f.updatePacks()
	}
}

// Choose changes the fighter or the stage, after which the player is not ready.
func (f *Flow) Choose(choice duel.Choice) {
	if f.Phase == Waiting {
		f.Choice = choice
		f.SetReady(false)
	}
}

// SetReady says whether the player wants a match. In the queue, with no opponent, that is whether to search.
func (f *Flow) SetReady(ready bool) {
	if f.Phase != Waiting {
		return
	}
	f.Notice = ""
	if ready && !f.Ready {
		f.Log("ready to play")
	}
	if ready && f.LocalMember().SittingOut {
		f.relay.SitOut(false)
	}
	switch {
	case f.Mode != Queue || f.HasOpponent():
		f.Ready = ready
		f.sendChoice()
	case ready:
		f.Search()
	default:
		f.stopSearching()
	}
}

// Say sends a line of chat.
func (f *Flow) Say(text string) error {
	if f.MatchID != "" {
		return errors.New("the chat is for those who have the room's code")
	}
	if f.lobby == nil || f.relay != nil && (!f.entered || f.relay.Room().Queued) {
		return errors.New("there is nobody to hear it yet")
	}
	return f.lobby.Say(text)
}

// Search leaves any opponent, and asks the queue for another.
func (f *Flow) Search() {
	request, err := f.Choice.Queue(f.Roster)
	if err != nil {
		f.end(err)
		return
	}
	request.MaxPing, request.Blocked = f.QueueLimits.MaxPing, f.QueueLimits.Blocked
	// The opponent whom we are leaving must not see us as ready, or a rematch could start.
	f.Ready = false
	f.sendChoice()
	f.Phase = Waiting
	f.Ready = true
	f.queuedAt = time.Now()
	f.enter(func(ctx context.Context) error { return f.relay.Queue(ctx, request) })
}

func (f *Flow) stopSearching() {
	f.Phase = Waiting
	f.Ready = false
	f.entered = false
	f.Conn = nil
	f.startTask(func(context.Context) func() {
		f.relay.Exit()
		return func() {}
	})
}

func (f *Flow) offer(conn *netplay.Conn, choices [2][]byte) {
	// A player who got ready while the link was on the screen has accepted it already.
	sawLink := f.relay == nil || f.Ready && conn == f.Conn || f.InLounge() // where others would have to wait
	f.StopFetching()
	f.noteLackedPack()
	f.Phase = Offered
	f.Ready = false
	f.Notice = ""
	f.Conn = conn
	f.choices = choices
	f.offeredAt = time.Now()
	if sawLink || f.Unattended || f.Mode == Tournament {
		f.Accept()
	}
}

func (f *Flow) updateOffered() {
	if err := f.Conn.Err(); err != nil {
		f.retryOrEnd(err)
	} else if left, limited := f.TimeToAccept(); limited && left <= 0 {
		f.Notice = "You did not accept in time, so you have left the queue."
		f.stopSearching()
	}
}

// TimeToAccept is how long an offer from the queue still stands.
func (f *Flow) TimeToAccept() (left time.Duration, limited bool) {
	return acceptTimeout - time.Since(f.offeredAt), f.Mode == Queue && f.Phase == Offered
}

// Accept takes the offered match.
func (f *Flow) Accept() {
	if f.Phase != Offered {
		return
	}
	f.Phase = Starting
	conn := f.Conn
	available := f.Roster
	choices := f.choices
	f.startMatch(func(ctx context.Context, m *Match) error { return m.play(ctx, conn, available, choices) })
}

// Decline turns down a match that is Offered or Starting. The queue does not offer that opponent again.
func (f *Flow) Decline() {
	conn := f.Conn
	switch {
	case f.Phase == Starting:
		f.task.cancel() // the task's outcome says whether the match began after all
	case f.Phase != Offered:
	case f.Mode == Queue:
		blocked := &f.QueueLimits.Blocked
		*blocked = append(*blocked, conn.Opponent().PublicKey)
		*blocked = (*blocked)[max(len(*blocked)-wire.MaxBlocked, 0):]
		f.Search()
	default:
		f.Phase = Waiting
		f.Conn = nil
		f.startTask(func(context.Context) func() {
			_ = conn.Refuse("they declined it") // if this fails, the lost connection tells them as much
			return f.awaitMatch
		})
	}
}
