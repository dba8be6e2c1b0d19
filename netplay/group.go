package netplay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/internal/groupplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// groupMatch is a match on a relay, or one on this machine alone.
type groupMatch interface {
	Update(read func(local int) rollback.Input)
	Next() time.Time
	View() groupplay.View
	Chat() []wire.Chat
	Ready(choices [][]byte)
	Command(local int, data []byte) error
	Pause(paused bool)
	Load(load wire.GroupLoad)
	Leave()
	WriteReplay(ctx context.Context, out io.Writer) error
}

// Group is a match of 1 to 16 players who may drop in and out. The relay closes each frame at a deadline with the
// inputs that have come, so nobody waits for anybody. Call Update until it is Done. Its methods belong to one
// goroutine at a time.
type Group struct {
	play    groupMatch
	choices [][]byte        // by local player
	load    *wire.GroupLoad // the latest, or nil
}

// Update brings the game up to now, and rolls it back where a closed frame differs from its prediction. For each new
// frame it calls read for each of our players, by their index in GroupConfig.Players. A spectator may give nil. While
// catching up it works for about 12 ms in a call.
//
// A player whose game has not called it for 33 s loses their seats, except during a pause or a load.
func (g *Group) Update(read func(local int) rollback.Input) {
	if read == nil {
		read = func(int) rollback.Input { return 0 }
	}
	g.play.Update(read)
}

// Next is when Update next has something to do. A loop with no display to wait for sleeps until then.
func (g *Group) Next() time.Time { return g.play.Next() }

// Done reports whether the match is over for us.
func (g *Group) Done() bool { return g.Phase() == GroupDone }

// Err says why a match that is Done has OutcomeDisconnected, and is ErrLeft after Leave. Otherwise it is nil,
// unless the step has panicked, or has named a winner who is not one of the seats.
func (g *Group) Err() error { return g.play.View().Err }

// Leave gives up our seats and the room at once, and the others play on. It may be called from a callback.
func (g *Group) Leave() { g.play.Leave() }

// Header says what is played, as given to GroupConfig.Open.
func (g *Group) Header() replay.Header { return g.play.View().Header }

// Frame is the number of frames that the game's state has been through, predicted ones included. It goes back by a
// second or two if the relay dies, and the match is resumed.
func (g *Group) Frame() rollback.Frame { return g.play.View().Frame }

// Confirmed is the number of frames that were simulated as the relay closed them.
func (g *Group) Confirmed() rollback.Frame { return g.play.View().Confirmed }

// Players returns the seats of our players from the start, in the order of GroupConfig.Players. A spectator has none. They change only if
// the queue moves us to another room, or the relay is lost before the match's first second is over.
func (g *Group) Players() []rollback.Player { return slices.Clone(g.play.View().Seats) }

// Ready lets our players into the match, after GroupConfig.NotReady. Choices, if given, replace theirs, with one for each.
// The match starts once enough players are ready, and either all in the room are or ten seconds have passed.
func (g *Group) Ready(choices ...[]byte) error {
	switch {
	case len(g.choices) == 0:
		return errors.New("netplay: Ready is for a player, not a spectator")
	case len(choices) > 0 && len(choices) != len(g.choices):
		return fmt.Errorf("netplay: Ready was given %d choices for %d players", len(choices), len(g.choices))
	}
	next := slices.Clone(g.choices)
	for local, choice := range choices {
		if err := checkGroupBytes("a choice", choice); err != nil {
			return err
		}
		next[local] = cloneOrNil(choice)
	}
	g.choices = next
	g.play.Ready(next)
	return nil
}

// Command gives the step an occasional act of one of our players, of up to rollback.MaxCommandBytes: see
// rollback.Tick.Commands. It counts once, on the same frame everywhere, about a round trip from now. A machine's commands
// keep their order. After a burst of 8, the relay takes 4 a second from it, and it is an error to have over 16 waiting.
func (g *Group) Command(local int, data []byte) error {
	view := g.play.View()
	switch {
	case view.Phase == groupplay.Done:
		return errors.New("netplay: Command was called after the match had ended")
	case local < 0 || local >= len(view.Seats):
		return fmt.Errorf("netplay: Command was given player %d, but this machine has %d, numbered from 0", local, len(view.Seats))
	}
	if err := checkGroupBytes("a command", data); err != nil {
		return err
	}
	return g.play.Command(local, cloneOrNil(data))
}

// Pause holds the match for everyone, until any player calls Unpause or GroupConfig.MaxPause has passed. Unless it is
// alone, a machine must then wait 30 s to pause again; [Group.Notice] tells of a refusal.
func (g *Group) Pause() { g.play.Pause(true) }

// Unpause ends a pause, whoever began it.
func (g *Group) Unpause() { g.play.Pause(false) }

// Loading says that we have begun to load what the step called for on that frame, such as the next level. Once most
// machines have said so for the same frame, the match is held until all have called Loaded, or GroupConfig.MaxLoad has
// passed. The hold starts about a round trip after that frame, so have the step call for a load a second before it is needed.
func (g *Group) Loading(frame rollback.Frame) {
	if g.load == nil || g.load.Frame != int32(frame) {
		g.load = &wire.GroupLoad{Frame: int32(frame)}
		g.play.Load(*g.load)
	}
}

// Loaded says that we have finished what the last Loading began.
func (g *Group) Loaded() {
	if g.load != nil && !g.load.Done {
		g.load.Done = true
		g.play.Load(*g.load)
	}
}

// WriteReplay writes the whole match from its first frame, or before its end all that there is so far. If we came late, it
// first fetches the earlier frames from the relay, so call it before Leave. After the step has panicked, the replay ends
// with that frame, on the inputs that the step was given, so playing it panics again.
func (g *Group) WriteReplay(ctx context.Context, out io.Writer) error {
	return g.play.WriteReplay(ctx, out)
}

// GroupResult is how a group's match ended. It is the relay's, if there is a Verdict. If we have left or lost the
// relay before the end, it has only the outcome and our confirmed frames.
type GroupResult struct {
	rollback.Result
	// Standings has one for each seat, or is empty if the match has no result.
	Standings []rollback.Standing
	// Verdict is VerdictValid if the referee simulated every frame, VerdictUnverified if the result is that of most
	// players, and empty if no relay has spoken. Reason, which is safe to print, may say more.
	Verdict, Reason string
}

// Result is the end of the match, once it is Done.
func (g *Group) Result() GroupResult {
	view := g.play.View()
	result := GroupResult{Result: view.Result, Standings: slices.Clone(view.Standings)}
	if view.Verdict != nil {
		result.Verdict, result.Reason = view.Verdict.Kind, view.Verdict.Reason
	}
	return result
}

// GroupStats describe a group's match so far, on this machine. Holds do not count as stalls or hitches.
type GroupStats struct {
	rollback.Stats
	// JoinedFrame is the first on which this process's players were in their seats, or -1.
	JoinedFrame rollback.Frame
	// Inputs counts those of ours whose frames have closed, and LateInputs those for which the frame had another.
	Inputs, LateInputs int
	// Margin is how long before its deadline an input usually reaches the relay.
	Margin time.Duration
}

// Stats describes the match so far. [Relay.Stats] describes the connection.
func (g *Group) Stats() GroupStats { return GroupStats(g.play.View().Stats) }
