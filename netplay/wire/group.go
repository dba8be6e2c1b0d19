package wire

import (
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Limits of a group.
const (
	// MaxLocalPlayers is for each machine.
	MaxLocalPlayers = 4
	// MaxWaitingCommands is how many of a machine's commands may be on their way to a frame.
	MaxWaitingCommands = 16
	MaxGroupSetupBytes = 16 << 10
	MaxGroupDataBytes  = 128 << 10
	MinGroupPeriod     = 8 * time.Millisecond
	MaxGroupPeriod     = 100 * time.Millisecond
	// MaxHold bounds one pause or load.
	MaxHold = 10 * time.Minute

	// BlockFrames is how many closed frames are stored, checksummed and sent on the stream together.
	BlockFrames = rollback.GroupCheckFrames
	// MaxBlockBytes is more than the limits on players, joins and commands let a block have.
	MaxBlockBytes = 32 << 10
	// MaxGroupBlocks is the most in a match, and MaxWantedBlocks the most in a message.
	MaxGroupBlocks  = replay.MaxFrames / BlockFrames
	MaxWantedBlocks = 1024
	// ResumeBlocks come with a checkpoint, for the players who had not got so far when their relay was lost.
	ResumeBlocks = 3
	// MaxEpochs is how many a GroupBegan lists.
	MaxEpochs = 16

	digestBytes = 32
)

// Group is a message about a group, with one field set. It needs FeatureGroups.
type Group struct {
	// To a relay.
	Enter        *GroupEnter   `json:"enter,omitempty"`
	Opened       *GroupOpened  `json:"opened,omitempty"`
	Ready        *GroupReady   `json:"ready,omitempty"`
	Command      *GroupCommand `json:"command,omitempty"`
	Pause        *bool         `json:"pause,omitempty"`
	Load         *GroupLoad    `json:"load,omitempty"`
	WantSnapshot bool          `json:"want_snapshot,omitempty"`
	Sum          *GroupSum     `json:"sum,omitempty"`
	End          *GroupEnd     `json:"end,omitempty"`

	// From a relay.
	Opening    *GroupOpening    `json:"opening,omitempty"`
	Room       *GroupRoom       `json:"room,omitempty"`
	Began      *GroupBegan      `json:"began,omitempty"`
	Checkpoint *GroupCheckpoint `json:"checkpoint,omitempty"`
	Snapshot   *Snapshot        `json:"snapshot,omitempty"`
	Verdict    *GroupVerdict    `json:"verdict,omitempty"`

	// To and from a relay.
	Want   *GroupWant   `json:"want,omitempty"`
	Blocks *GroupBlocks `json:"blocks,omitempty"`
}

// GroupTerms are what is fixed when a group's room is made. netplay.GroupConfig describes them.
type GroupTerms struct {
	Rules      int           `json:"rules"`
	Seats      int           `json:"seats"`
	Period     time.Duration `json:"period_ns"`
	Frames     int32         `json:"frames,omitempty"`
	Buttons    uint64        `json:"buttons,string,omitempty"`
	MinPlayers int           `json:"min_players,omitempty"`
	NoDropIn   bool          `json:"no_drop_in,omitempty"`
	MaxPause   time.Duration `json:"max_pause_ns,omitempty"`
	MaxLoad    time.Duration `json:"max_load_ns,omitempty"`
	Setup      []byte        `json:"setup,omitempty"`
	Data       []byte        `json:"data,omitempty"`
}

// Check names the field that is beyond its limits.
func (t *GroupTerms) Check() error {
	switch {
	case t.Seats < 1 || t.Seats > rollback.MaxGroupSeats:
		return fmt.Errorf("Seats is %d, but a group has 1 to %d", t.Seats, rollback.MaxGroupSeats) //nolint:staticcheck // a field's name
	case t.Period < MinGroupPeriod || t.Period > MaxGroupPeriod:
		return fmt.Errorf("Period is %v, but a group's is from %v to %v", t.Period, MinGroupPeriod, MaxGroupPeriod) //nolint:staticcheck // a field's name
	case t.Frames < 0 || t.Frames > replay.MaxFrames:
		return fmt.Errorf("Frames is %d, but must be from 0 to %d", t.Frames, replay.MaxFrames) //nolint:staticcheck // a field's name
	case t.MinPlayers < 0 || t.MinPlayers > t.Seats:
		return fmt.Errorf("MinPlayers is %d, but there are %d seats", t.MinPlayers, t.Seats)
	case min(t.MaxPause, t.MaxLoad) < 0 || max(t.MaxPause, t.MaxLoad) > MaxHold:
		return fmt.Errorf("MaxPause and MaxLoad must be from 0 to %v", MaxHold)
	case len(t.Setup) > MaxGroupSetupBytes || len(t.Data) > MaxGroupDataBytes:
		return fmt.Errorf("Setup may have %d KiB, and Data %d KiB", MaxGroupSetupBytes>>10, MaxGroupDataBytes>>10) //nolint:staticcheck // a field's name
	}
	return nil
}

// GroupEnter leaves any room or queue, and asks for seats in a group's room, or to watch it. It is answered by a
// GroupOpening, a GroupVerdict or a Denied.
type GroupEnter struct {
	Request int `json:"request"`
	// The room is named by Ticket, Match, Queue or Code, in that order. With none, a new one is made.
	Ticket []byte `json:"ticket,omitempty"`
	Match  string `json:"match,omitempty"`
	Queue  bool   `json:"queue,omitempty"`
	Code   string `json:"code,omitempty"`
	// Names are those of the sender's players. A spectator has none.
	Names []string `json:"names,omitempty"`
	// Terms are for a room that this request makes. With a Ticket they are the ticket's.
	Terms *GroupTerms `json:"terms,omitempty"`
	// Checkpoint, with the ResumeBlocks before it, lets a relay that lacks the Ticket's match resume it.
	Checkpoint []byte       `json:"checkpoint,omitempty"`
	Blocks     *GroupBlocks `json:"blocks,omitempty"`
	// Again says that the client was in this room before it reconnected.
	Again bool `json:"again,omitempty"`
	RTTs  RTTs `json:"trips,omitempty"`
}

// GroupOpening says what is played in the room. The client makes its game from that, and answers with a GroupOpened.
type GroupOpening struct {
	Request int        `json:"request"`
	ID      string     `json:"id"`
	Date    int64      `json:"date"`
	Terms   GroupTerms `json:"terms"`
}

// Header describes the match for a game and a replay, but for its layout.
func (o *GroupOpening) Header(game string) replay.Header {
	return replay.Header{
		Game: game, Rules: o.Terms.Rules, Group: true, Players: make([]string, o.Terms.Seats), MatchID: o.ID,
		Started: Date(o.Date), Period: o.Terms.Period, Setup: o.Terms.Setup, Data: o.Terms.Data,
	}
}

// GroupOpened describes the first state of the sender's game. It is answered by a GroupBegan or a Denied.
type GroupOpened struct {
	Layout uint64 `json:"layout,string"`
	State  uint64 `json:"state,string"`
}

// GroupReady says that the sender's players want to play, each with a choice.
type GroupReady struct {
	Choices [][]byte `json:"choices"`
}

// GroupRoom is all that the receiver may know of the room, sent whenever any of it changes.
type GroupRoom struct {
	// Code is empty for a spectator who came by the match's id.
	Code string `json:"code,omitempty"`
	// Queued is set while the queue is filling the room.
	Queued     bool        `json:"queued,omitempty"`
	Seats      []GroupSeat `json:"seats"`
	Spectators int         `json:"spectators,omitempty"`
	Notice     string      `json:"notice,omitempty"`
	// Unrefereed says why the relay does not simulate the match, and is empty if it does.
	Unrefereed string `json:"unrefereed,omitempty"`
}

// GroupSeat is one seat of a GroupRoom.
type GroupSeat struct {
	Taken  bool   `json:"taken,omitempty"`
	Key    []byte `json:"key,omitempty"`
	Name   string `json:"name,omitempty"`
	Choice []byte `json:"choice,omitempty"`
	Ready  bool   `json:"ready,omitempty"`
	// Away is set while the seat is held for a player whose inputs have stopped.
	Away bool `json:"away,omitempty"`
	// Pausing marks the player who has paused the match.
	Pausing bool `json:"pausing,omitempty"`
}

// Epoch is one relay's run of a match, which began with that many blocks. Each resumption starts another, and
// drops whatever frames the one before had closed beyond that.
type Epoch struct {
	ID     uint32 `json:"id"`
	Blocks int    `json:"blocks"`
}

// GroupBegan connects a client to the match's clock. It comes again when frame 0 is closed, and with a new Tag
// whenever the match is resumed.
type GroupBegan struct {
	// Tag is on the packets of this connection to the clock, and on its commands.
	Tag byte `json:"tag"`
	// Seats are the receiver's, from 0.
	Seats  []rollback.Player `json:"seats,omitempty"`
	Ticket []byte            `json:"ticket,omitempty"`
	// Epochs end with the present one.
	Epochs []Epoch `json:"epochs"`
	// Blocks is how many are whole, and Digest theirs. Rest has the frames that have been closed since.
	Blocks int    `json:"blocks"`
	Digest []byte `json:"digest"`
	Rest   []byte `json:"rest,omitempty"`
}

// GroupCheckpoint follows each block. Its Token, if any, is the relay's signed record of the match after that many blocks.
type GroupCheckpoint struct {
	Blocks int    `json:"blocks,omitempty"`
	Token  []byte `json:"token,omitempty"`
	// Sums are those that the relay has learnt since the last.
	Sums []GroupSum `json:"sums,omitempty"`
}

// GroupSum is the checksum after that many blocks.
type GroupSum struct {
	Blocks   int    `json:"blocks"`
	Checksum uint64 `json:"checksum,string"`
}

// GroupWant asks for the blocks from From up to but not including To, in place of any earlier request. The
// answer has as many of the last of them as fit in Bytes, and at least one, or none if they cannot be had.
type GroupWant struct {
	From  int `json:"from"`
	To    int `json:"to"`
	Bytes int `json:"bytes"`
}

// GroupBlocks are consecutive blocks, of which the first has the number First.
type GroupBlocks struct {
	First int `json:"first"`
	// Digest is that of all the blocks before them.
	Digest []byte   `json:"digest,omitempty"`
	Data   [][]byte `json:"data,omitempty"`
	// Sums has 8 bytes for each: the checksum after it, or 0 if that is not known.
	Sums []byte `json:"sums,omitempty"`
}

// GroupCommand is one for the step.
type GroupCommand struct {
	Tag  byte            `json:"tag"`
	Seat rollback.Player `json:"seat"`
	Data []byte          `json:"data,omitempty"`
}

// GroupLoad says that the sender has begun, or has finished, the loading that the step called for on that frame.
type GroupLoad struct {
	Frame int32 `json:"frame"`
	Done  bool  `json:"done,omitempty"`
}

// GroupEnd is how a match ended, in a player's view or the relay's.
type GroupEnd struct {
	// Outcome is 1 for finished, or 2 if everyone left. Winner is a seat from 1, or 0.
	Outcome   rollback.Outcome    `json:"outcome"`
	Winner    int                 `json:"winner,omitempty"`
	Frames    int32               `json:"frames"`
	Checksum  uint64              `json:"checksum,string"`
	Standings []rollback.Standing `json:"standings,omitempty"`
}

// NewGroupEnd converts a result.
func NewGroupEnd(result rollback.Result, standings []rollback.Standing) *GroupEnd {
	return &GroupEnd{result.Outcome, SideOf(result.Winner), int32(result.Frames), result.Checksum, standings}
}

// Result converts back.
func (e *GroupEnd) Result() rollback.Result {
	return End{e.Outcome, e.Winner, e.Frames, e.Checksum}.Result()
}

// Equal reports whether every field is.
func (e *GroupEnd) Equal(other *GroupEnd) bool {
	return e.Result() == other.Result() && slices.Equal(e.Standings, other.Standings)
}

// Fits reports whether the winner and the standings are those of a group with that many seats.
func (e *GroupEnd) Fits(seats int) bool {
	return e.Winner <= seats && (len(e.Standings) == 0 || len(e.Standings) == seats)
}

// GroupVerdict is the relay's last word on a group's match.
type GroupVerdict struct {
	ID string `json:"id"`
	// Kind is VerdictValid or VerdictUnverified.
	Kind   string   `json:"kind"`
	End    GroupEnd `json:"end"`
	Reason string   `json:"reason,omitempty"`
	// Rest has the frames after the last whole block. Stored is set instead if the relay no longer has the room.
	Rest   []byte `json:"rest,omitempty"`
	Stored bool   `json:"stored,omitempty"`
}
