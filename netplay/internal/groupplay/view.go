// Package groupplay runs the game of a group's match. [Online] keeps it in step with a relay's clock: it reads and sends
// our inputs when they are due, predicts the rest, catches up from a snapshot, and repairs a desync. [Local] closes
// the frames itself, for players who are all on one machine.
//
// Concurrency: both belong to the game's goroutine. Online takes the relay client's lock for moments, and never runs
// the game's code under it.
package groupplay

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Config sets up a match. netplay.GroupConfig describes the fields.
type Config struct {
	Game          string
	Open          func(replay.Header) (rollback.Game, error)
	Delay, Window int
	Predict       func(player rollback.Player, last rollback.Input, age int) rollback.Input
	OnDesync      func(Desync)
}

// Desync is what was found of one. netplay.DesyncReport describes the fields.
type Desync struct {
	MatchID     string
	Number      int
	Frame       rollback.Frame
	Differences []rollback.Difference
}

// Phase is what a match is doing. netplay.GroupPhase describes them.
type Phase string

// The phases.
const (
	Waiting      Phase = "waiting"
	CatchingUp   Phase = "catching-up"
	Playing      Phase = "playing"
	Paused       Phase = "paused"
	Loading      Phase = "loading"
	Reconnecting Phase = "reconnecting"
	Done         Phase = "done"
)

// Stats describe a match so far. netplay.GroupStats describes the fields.
type Stats struct {
	rollback.Stats
	JoinedFrame        rollback.Frame
	Inputs, LateInputs int
	Margin             time.Duration
}

// View is all that a game may know of its match, as of the last Update.
type View struct {
	Header           replay.Header
	Phase            Phase
	Frame, Confirmed rollback.Frame
	// Progress is from 0 to 1 while CatchingUp.
	Progress float64
	// Seats are ours.
	Seats []rollback.Player
	// Room may be nil.
	Room *wire.GroupRoom
	// Diverged says that our state is not the match's, and cannot be repaired.
	Diverged bool
	// AwaitsVerdict says that our game has ended, and the relay is slow to say how the match did.
	AwaitsVerdict bool
	Stats         Stats

	// These are set once it is Done. Verdict may be nil.
	Result    rollback.Result
	Standings []rollback.Standing
	Verdict   *wire.GroupVerdict
	Err       error
}

// present keeps a player's input from reading as an empty seat.
func present(input rollback.Input) rollback.Input {
	if input == rollback.Absent {
		return 0
	}
	return input
}
