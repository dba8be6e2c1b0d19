package rollback

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Limits of a session.
const (
	// MinPlayers is the fewest in a match against someone. A session may also seat one player alone.
	MinPlayers = 2
	MaxPlayers = 4
	MaxDelay   = 15
	MaxWindow  = 30
	// MaxPacketBytes is the size of the largest packet that a session sends or accepts.
	MaxPacketBytes = 1024
)

const (
	maxRunahead = 8
	minPeriod   = time.Millisecond
	maxPeriod   = time.Second
)

// What a Config's zero fields stand for.
const (
	DefaultPeriod  = time.Second / 60
	DefaultTimeout = 15 * time.Second
)

// Peer names a machine. The caller chooses the numbers, and they mean nothing to other machines.
type Peer int

// Local is this machine.
const Local Peer = 0

// Config sets up a session. Seats, Frames and Period must describe the same match on every
// machine; each may choose its own Delay, Window, Runahead, Predict and PlayAlone.
type Config struct {
	// Seats says which machine each player sits at: {Local, 1} on one side of a 1v1 match and
	// {1, Local} on the other. At least one is Local, and a machine may have several.
	Seats []Peer
	// Delay is the number of frames between reading a local input and its taking effect. Each
	// frame of delay saves the other machines one frame of rollback. 2 suits most links.
	Delay int
	// Window is the most frames that may be predicted before the game waits for input. 8 suits
	// most links; 0 is lockstep, which never rolls back.
	Window int
	// Runahead, from 0 to 8, keeps the game's state that many frames ahead of the match, which hides as many frames of
	// Delay or of the game's own lag. Rollbacks get that much deeper, on this machine alone and even in lockstep.
	// Beyond Delay, the local players are predicted too.
	Runahead int
	// Predict, if set, guesses an input that has not come, from the player's last real one, which is age frames older.
	// Otherwise that is repeated. Guesses cannot cause a desync, so it need not be deterministic.
	Predict func(player Player, last Input, age int) Input
	// PlayAlone goes on with the match when the last other machine has gone. Its players are then [Absent].
	PlayAlone bool
	// Frames, if not 0, ends the match after that many frames.
	Frames Frame
	// Period is the length of a frame, from 1 ms to 1 s.
	Period time.Duration
	// Start, if set, is when frame 0 runs; otherwise it runs in the first Update. Agree on it with
	// the peers so that none starts with a lead. Updates before it tell them of the neutral frames
	// that the delay begins with, which they then need not predict.
	Start time.Time
	// Timeout is how long a silent peer is waited for.
	Timeout time.Duration
	// Send carries a packet to a peer, which passes it to [Session.Receive]. It must not keep the
	// slice. A match with only local players needs none.
	Send func(to Peer, packet []byte)
	// Record, if set, is told each frame once, in order, when nothing can change it any more,
	// with the checksum of the state after it. It must not keep the slice. A [Sparse] game's frames
	// come 60 at a time, with a checksum of 0 where it has none; see [HasChecksum].
	Record func(frame Frame, inputs []Input, checksum uint64)
	// Journal, if set, is told each local input, in order, before any packet carries it.
	Journal func(frame Frame, player Player, input Input)
	// Resume, if set, continues a match that this machine dropped out of.
	Resume *Resume
}

// Check reports what NewSession would find wrong with the config.
func (c Config) Check() error {
	switch {
	case len(c.Seats) == 0 || len(c.Seats) > MaxPlayers:
		return fmt.Errorf("rollback: %d seats: a session takes 1 to %d players", len(c.Seats), MaxPlayers)
	case !slices.Contains(c.Seats, Local):
		return errors.New("rollback: no seat is Local")
	case c.Send == nil && slices.ContainsFunc(c.Seats, func(seat Peer) bool { return seat != Local }):
		return errors.New("rollback: a session with remote players needs Config.Send")
	case c.Window < 0 || c.Window > MaxWindow:
		return fmt.Errorf("rollback: window %d is outside 0 to %d", c.Window, MaxWindow)
	case c.Runahead < 0 || c.Runahead > maxRunahead:
		return fmt.Errorf("rollback: runahead %d is outside 0 to %d", c.Runahead, maxRunahead)
	case c.Frames < 0:
		return fmt.Errorf("rollback: a match cannot last %d frames", c.Frames)
	case c.Period != 0 && c.Period < minPeriod || c.Period > maxPeriod:
		return fmt.Errorf("rollback: period %v is outside 1ms to 1s", c.Period)
	case c.Timeout < 0:
		return fmt.Errorf("rollback: timeout %v is negative", c.Timeout)
	}
	return checkDelay(c.Delay)
}

func checkDelay(frames int) error {
	if frames < 0 || frames > MaxDelay {
		return fmt.Errorf("rollback: delay %d is outside 0 to %d", frames, MaxDelay)
	}
	return nil
}

// SuggestDelay returns an input delay for a link with this round trip and jitter (the round
// trip's mean deviation), given the config's Window and Period. It hides about half of the
// latency, leaves the rest to rollback, and adds more if the window would otherwise run out.
func (c Config) SuggestDelay(roundTrip, jitter time.Duration) int {
	period := c.Period
	if period <= 0 {
		period = DefaultPeriod
	}
	typical := float64(roundTrip/2) / float64(period)
	worst := float64(roundTrip/2+2*jitter) / float64(period)
	const spareFrames = 1 // for a lost packet
	delay := max(math.Round((typical+worst)/4), math.Ceil(worst)+spareFrames-float64(c.Window))
	return int(min(max(delay, 1), MaxDelay))
}
