package rollback

import "time"

// EventKind says what an Event is about. Later releases may add kinds.
type EventKind uint8

const (
	// Interrupted means that a peer has been silent for half a second.
	Interrupted EventKind = iota + 1
	// Resumed means that an interrupted peer has been heard again.
	Resumed
	// Disconnected means that a peer left or timed out. The match goes on while another machine
	// remains, or with Config.PlayAlone; see [Absent]. If the peer is Local, the others have gone on without us.
	Disconnected
	// Desynced means that a peer's states differ from ours. The session has already rebuilt its
	// own from the last agreed one; the third desync ends the match instead.
	Desynced
)

// Event is news about a peer.
type Event struct {
	Kind EventKind
	Peer Peer
	// Desync is set for Desynced.
	Desync *Desync
}

// Desync holds this machine's states, as they were before the repair, for the frames among which
// the first difference lies. Compare their checksums with the peer's to find that frame, then the
// two states with [Diff]. Package netplay does so.
type Desync struct {
	// Number counts the match's desyncs from 1. It is the same on every machine.
	Number int
	// First is the first frame that had not been agreed.
	First Frame
	// States are the snapshots after frames First, First+1 and so on. It is empty for a [Tracked] or
	// [Sparse] game; [Desync.State] serves them all.
	States [][]byte
	// Checksums are of the states after frames First, First+1 and so on, with 0 where a sparse game has none.
	Checksums []uint64

	stateAfter func(frames Frame) []byte // in place of States
}

// State returns the snapshot after a frame, or nil if Checksums has nothing for that frame.
func (d *Desync) State(frame Frame) []byte {
	index := int64(frame) - int64(d.First)
	switch {
	case index >= 0 && index < int64(len(d.States)):
		return d.States[index]
	case index >= 0 && index < int64(len(d.Checksums)) && d.stateAfter != nil:
		return d.stateAfter(frame + 1)
	}
	return nil
}

// Outcome says how a match ended.
type Outcome uint8

const (
	// OutcomeNone is a match that has not ended.
	OutcomeNone Outcome = iota
	// OutcomeFinished is a match played to its end.
	OutcomeFinished
	// OutcomeDisconnected is a match that this machine left, or was left alone in.
	OutcomeDisconnected
	// OutcomeDesync is a match whose machines could not be kept in agreement.
	OutcomeDesync
)

// String returns "none", "finished", "disconnected" or "desync".
func (o Outcome) String() string {
	switch o {
	case OutcomeFinished:
		return "finished"
	case OutcomeDisconnected:
		return "disconnected"
	case OutcomeDesync:
		return "desync"
	}
	return "none"
}

// Result is the end of a match. The game is left in its state after Frames frames, all confirmed.
// After a step's panic, the last of them is the one that panicked, some may be predicted, and Checksum is 0.
type Result struct {
	Outcome  Outcome
	Winner   Player
	Frames   Frame
	Checksum uint64
}

// Stats describe a session so far.
type Stats struct {
	// Delay is the input delay in effect, which lags a little behind a reduction.
	Delay int
	// Predicted is how many of the newest frames rest on a prediction.
	Predicted int
	// Rollbacks counts wrong predictions, and RollbackFrames the frames that they undid.
	Rollbacks, RollbackFrames int
	// LastRollback and MaxRollback are depths in frames.
	LastRollback, MaxRollback int
	// StalledFrames counts frames that were due while the window was used up, even if they were made up later.
	StalledFrames int
	// Elapsed is the time from the first new frame to the latest.
	Elapsed time.Duration
	// LongestHitch is the longest time between two new frames.
	LongestHitch time.Duration
	Desyncs      int
	// Slow reports that this machine cannot keep up with the frame rate at present, so the match runs slower for everyone.
	Slow bool
}

// PeerStats describe the link to one peer.
type PeerStats struct {
	// RoundTrip is smoothed over about half a second; Jitter is its mean deviation.
	RoundTrip, Jitter time.Duration
	// Gap is how many frames this machine is ahead of the peer. The one ahead rolls back more.
	Gap float64
	// Imbalanced reports that for five seconds the peer has not kept pace, or has reported timing
	// that its packets contradict: its machine is too slow, or it is cheating.
	Imbalanced bool
	// Slow reports that the peer's machine cannot keep up at present, and that we have slowed to its speed.
	Slow bool
	// Silence is the time since the peer's last packet.
	Silence                      time.Duration
	PacketsSent, PacketsReceived int
	BytesSent                    int64
	// PacketsRejected counts the packets for which Receive returned an error.
	PacketsRejected int
}
