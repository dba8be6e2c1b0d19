package netplay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstep/backstep/netplay/internal/groupplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// GroupPhase is what a group's match is doing. Later releases may add some.
type GroupPhase string

// The phases.
const (
	// GroupWaiting lasts until the match starts. It returns while no player's game is running.
	GroupWaiting = GroupPhase(groupplay.Waiting)
	// GroupCatchingUp is a game on its way to the match's present, whose state is not worth drawing.
	GroupCatchingUp = GroupPhase(groupplay.CatchingUp)
	GroupPlaying    = GroupPhase(groupplay.Playing)
	GroupPaused     = GroupPhase(groupplay.Paused)
	GroupLoading    = GroupPhase(groupplay.Loading)
	// GroupReconnecting is for when the relay is silent, or the match is moving to another.
	GroupReconnecting = GroupPhase(groupplay.Reconnecting)
	GroupDone         = GroupPhase(groupplay.Done)
)

// Phase is that as of the last Update.
func (g *Group) Phase() GroupPhase { return GroupPhase(g.play.View().Phase) }

// CatchingUp reports whether that is the phase, and how far the game has got, from 0 to 1.
func (g *Group) CatchingUp() (progress float64, catchingUp bool) {
	if view := g.play.View(); view.Phase == groupplay.CatchingUp {
		return view.Progress, true
	}
	return 0, false
}

// GroupRoom is who is in a group's room, for a lobby or a list of players. It lags the frames a little, so the step must go
// by rollback.Tick.Joins instead. Its text is safe to print.
type GroupRoom struct {
	// Code is empty without a relay, and for a spectator who came by the match's id.
	Code string
	// Queued is set while the queue is filling the room.
	Queued     bool
	Seats      []GroupSeat
	Spectators int
	// Unrefereed says why no referee simulates the match, and is empty while one does.
	Unrefereed string
	// Chat has the last 100 lines. [Relay.Say] adds one.
	Chat []ChatLine
}

// GroupSeat is one seat in a group's room.
type GroupSeat struct {
	Taken bool
	// PublicKey is that of the player's machine.
	PublicKey [32]byte
	Name      string
	// Choice is not to be trusted.
	Choice []byte
	Ready  bool
	// Away is set while the seat is held for a player whose inputs have stopped.
	Away bool
}

// Room describes the room. It is cheap enough to call for every frame drawn.
func (g *Group) Room() GroupRoom {
	known := cmp.Or(g.play.View().Room, &wire.GroupRoom{})
	room := GroupRoom{Code: known.Code, Queued: known.Queued, Spectators: known.Spectators, Unrefereed: known.Unrefereed}
	room.Seats, room.Chat = make([]GroupSeat, len(known.Seats)), chatLines(g.play.Chat(), len(known.Seats))
	for i, seat := range known.Seats {
		room.Seats[i] = GroupSeat{Taken: seat.Taken, Name: seat.Name, Choice: seat.Choice, Ready: seat.Ready, Away: seat.Away}
		copy(room.Seats[i].PublicKey[:], seat.Key)
	}
	return room
}

// Notice is a sentence for the player about what the match is waiting for, or what has gone wrong. It is empty if there
// is nothing to tell, and is safe to print. While the phase is GroupPlaying it is only a remark, and should not hide the game.
func (g *Group) Notice() string {
	view := g.play.View()
	room := cmp.Or(view.Room, &wire.GroupRoom{})
	switch view.Phase {
	case groupplay.Waiting:
		return waitingNotice(view.Frame, room)
	case groupplay.CatchingUp:
		return fmt.Sprintf("Catching up with the match: %.0f%%", 100*view.Progress)
	case groupplay.Paused:
		if by := slices.IndexFunc(room.Seats, func(seat wire.GroupSeat) bool { return seat.Pausing && seat.Name != "" }); by >= 0 {
			return room.Seats[by].Name + " has paused the match."
		}
		return "The match is paused."
	case groupplay.Loading:
		return "Waiting for every player to finish loading."
	case groupplay.Reconnecting:
		return "Waiting for the relay."
	case groupplay.Playing, groupplay.Done:
	}
	if view.AwaitsVerdict {
		return "Waiting for the result."
	}
	if view.Diverged {
		return "Your game differs from the match's, so what you see may be wrong."
	}
	return room.Notice
}

func waitingNotice(frame rollback.Frame, room *wire.GroupRoom) string {
	if frame > 0 {
		return "Waiting for a player to come back."
	}
	ready := 0
	for _, seat := range room.Seats {
		if seat.Ready {
			ready++
		}
	}
	return fmt.Sprintf("Waiting for players: %d ready, of %d seats.", ready, len(room.Seats))
}
