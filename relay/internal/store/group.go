package store

import "time"

// MaxGroupPlayers bounds Group.Players.
const MaxGroupPlayers = 256

// Group is a group's match and its result. Groups are never rated.
type Group struct {
	// ID is 32 hex digits.
	ID    string
	Game  string
	Rules int
	Seats int
	// Relay is the serving relay's name.
	Relay          string
	Started, Ended time.Time
	Period         time.Duration
	Queued, Modded bool
	// Players are in the order in which they joined. One who joined twice is listed twice.
	Players []GroupPlayer

	// Verdict is Live, Valid if the referee simulated every frame, or else Unverified.
	Verdict Verdict
	// Finished is set if the match was played to its end. Any other may yet be resumed from a player's ticket.
	Finished bool
	Reason   string
	// Winner is a seat from 1, or 0.
	Winner   int
	Frames   int32
	Checksum uint64
	// Replay may be nil.
	Replay []byte
}

// GroupPlayer is one player's time in a seat.
type GroupPlayer struct {
	// Seat counts from 1.
	Seat int
	// Key is zero if the player left before this relay resumed the match.
	Key  [32]byte
	Name string
	// Joined is the player's first frame. Left is the frame after their last, or 0 if they stayed to the end.
	Joined, Left int32
	// Place and Score are the seat's standing, for the last player in it.
	Place int
	Score int64
}
