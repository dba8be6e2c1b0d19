package rollback

import "github.com/backstep/backstep/rollback/internal/paged"

// Frame numbers a step of the simulation, from 0. It also counts steps: the state "after n
// frames" is the one that frame n starts from.
type Frame int32

// Player numbers a player, from 0.
type Player int

// NoPlayer is the winner of a match that nobody won.
const NoPlayer Player = -1

// Input is what one player holds on one frame. The game gives the bits their meaning; low bits
// are the cheapest to send. Zero is a controller at rest.
//
// Report what is held rather than what was just pressed, and find presses in the step: a missing
// input is predicted by repeating the last one.
type Input uint64

// Absent is the input of a player who has left a match of three or more machines, or one with Config.PlayAlone, on
// every frame after their last. It is the same on every machine and in a replay, so the step may act on it; one
// that looks only at lower bits sees a controller at rest. In such a match, a controller that gives
// this value counts as giving 0. In a group it is the input of every empty seat.
const Absent Input = 1 << 63

// Game is a deterministic simulation: the same state and inputs always give the same next state.
// [Flat], [Tracked] and [Reflected] make one from a struct. Implement it yourself for any other state.
//
// A referee's snapshot comes from another machine. To refuse one that Load could not take, add a method
//
//	CheckSnapshot(snapshot []byte) error
type Game interface {
	// Step simulates one frame.
	Step(tick *Tick)
	// Save appends the whole state to buffer and returns the result. Equal states must give equal
	// bytes on every platform, since these bytes are what is checksummed.
	Save(buffer []byte) []byte
	// Load restores a state that Save wrote. It must neither change nor keep the slice.
	Load(snapshot []byte)
}

// Pass tells why a frame is being simulated.
type Pass uint8

const (
	// PassNew is a frame's first simulation.
	PassNew Pass = iota
	// PassResimulated follows a wrong prediction.
	PassResimulated
	// PassRebuilt repeats confirmed frames, to repair a desync or to resume a match.
	PassRebuilt
)

// Tick is what a step is given. It is valid until the step returns.
//
// Pass and Confirmed differ between machines. They are for logs and effects, and must never
// influence the state.
type Tick struct {
	Frame Frame
	// Inputs has one input for each player, or in a group for each seat.
	Inputs []Input
	Pass   Pass
	// Confirmed reports that none of the inputs is a prediction. A frame that was predicted
	// rightly is confirmed later without another step; see [Session.Confirmed].
	Confirmed bool

	ended    bool
	winner   Player
	progress *progress     // nil outside a session
	group    *groupTick    // nil outside a group
	memory   *paged.Memory // nil outside a tracked game
}

// End makes this frame the match's last, unless a rollback undoes it. The winner is one of the
// match's players, or NoPlayer. Any other is an error: see [Session.Err].
func (t *Tick) End(winner Player) {
	t.ended = true
	t.winner = winner
}

// Ended reports what the step passed to End, for code that steps a game without a session.
func (t *Tick) Ended() (winner Player, ended bool) {
	if !t.ended {
		return NoPlayer, false
	}
	return t.winner, true
}

// Fingerprint identifies the layout of a game's snapshots. Checksums are comparable only between
// equal fingerprints, so netplay refuses an opponent with another, and an old replay is verified by
// its winner and length instead. [FlatAs] keeps an old fingerprint for a state that has changed.
//
// For a [Flat], [Tracked] or [Reflected] game it covers the fields' names, types and order. Any other game may have a method
//
//	Fingerprint() uint64
//
// that gives a number other than 0, and a new one whenever Save's format changes. Without, it is 0.
func Fingerprint(game Game) uint64 {
	if own, ok := game.(interface{ Fingerprint() uint64 }); ok {
		return own.Fingerprint()
	}
	return 0
}
