package synctest

import (
	"fmt"
	"strings"

	"github.com/backstep/backstep/rollback"
)

// Kind is the rule that a game broke.
type Kind uint8

const (
	// StepDiffers is a frame that came out differently after a rollback.
	StepDiffers Kind = iota + 1
	// TwinDiffers is a frame that came out differently in Config.Twin.
	TwinDiffers
	// SaveVaries is a Save that gave two different snapshots of one state.
	SaveVaries
	// SaveShares is a Save that returned memory which the game goes on using.
	SaveShares
	// LoadDiffers is a Load after which Save gives another snapshot.
	LoadDiffers
	// LoadChanges is a Load that wrote to its snapshot.
	LoadChanges
	// LoadKeeps is a Load that left the state pointing into its snapshot.
	LoadKeeps
	// NoSuchWinner is a step that gave Tick.End a player who does not exist.
	NoSuchWinner
	// UnmarkedWrite is a change to a rollback.Tracked state that the step did not mark.
	UnmarkedWrite
	// NotATree is a rollback.Reflected state whose parts share memory, or that is nested too deeply.
	NotATree
	// StepShares is a step that changed a group's joins or commands, or left the state pointing into them.
	StepShares
)

// explain gives what happened, what the two values of a difference are, and the likely causes.
func (k Kind) explain() (what, values, causes string) {
	switch k {
	case StepDiffers:
		return "the same inputs gave another state", "first time != after the rollback",
			"the step reads something that is not in the snapshot: a package-level variable, a field that Save leaves out, " +
				"a map's order, the clock, a random generator outside the state, or Tick.Pass or Tick.Confirmed"
	case TwinDiffers:
		return "the game differs from a twin that never rolls back", "game != twin",
			"the first state varies (a seed from the clock, say), Save writes an address, code outside the step changes the state, " +
				"or a wrong prediction left its mark on something that is not in the snapshot"
	case SaveVaries:
		return "Save gave different bytes for one state", "one save != another",
			"Save ranges over a map, writes the time, or changes the state"
	case SaveShares:
		return "Save returned memory that the game goes on using", "when saved != later",
			"Save returns or keeps a slice of the game's own, instead of appending a copy to its buffer"
	case LoadDiffers:
		return "Load did not restore what Save wrote", "saved != after loading",
			"Load skips a field, adds to a slice or map without emptying it, or lets two slices share memory"
	case LoadChanges:
		return "Load changed the snapshot", "before != after", "Load decodes in place, instead of into a copy"
	case LoadKeeps:
		return "Load kept the snapshot, so the state changes when that is reused", "loaded != after its reuse",
			"Load assigns part of the snapshot to a slice of the state, instead of copying it"
	case NoSuchWinner:
		return "the step named a winner who does not exist", "allowed != given",
			"players are numbered from 0, not 1, and a draw is rollback.NoPlayer"
	case UnmarkedWrite:
		return "the state changed where it was not marked", "before the step != after",
			"the step writes there without rollback.Mark or MarkSlice, it marks a copy, or code outside the step changes the state"
	case NotATree:
		return "the state is not a tree", "",
			"the step assigns a pointer, slice or map to a second place without copying what it refers to"
	case StepShares:
		return "the step changed or kept a join or a command", "after the step != after their reuse",
			"the step writes to Tick.Joins or Tick.Commands, or assigns a Choice or Data to the state instead of copying it"
	}
	return "unknown failure", "", "none known"
}

// String says what happened.
func (k Kind) String() string {
	what, _, _ := k.explain()
	return what
}

// Error is the failure of a sync test.
type Error struct {
	Kind Kind
	// Frame is the first frame after which the state was wrong. It is -1 for the first state.
	Frame rollback.Frame
	// Depth is the depth of the rollback that showed it, or 0 if it took none.
	Depth int
	// Differences has the expected value as A and the one found as B. It gives byte offsets in the
	// snapshot for a game with its own Save, and names fields for any other. A differing end of the
	// match has the path "Tick.End", and a differing standing one like "Tick.Standings[2]".
	Differences []rollback.Difference
	// ReplayFile is the replay that reproduces the failure, if one was written.
	ReplayFile string

	detail string
}

func (e *Error) Error() string {
	what, values, causes := e.Kind.explain()
	var text strings.Builder
	if e.Frame < 0 {
		text.WriteString("sync test failed before frame 0")
	} else {
		fmt.Fprintf(&text, "sync test failed after frame %d", e.Frame)
	}
	if e.Depth > 0 {
		fmt.Fprintf(&text, ", in a rollback of depth %d", e.Depth)
	}
	text.WriteString(": " + what)
	if len(e.Differences) > 0 {
		fmt.Fprintf(&text, " (%s)", values)
	}
	for _, difference := range e.Differences {
		fmt.Fprintf(&text, "\n  %v", difference)
	}
	if e.detail != "" {
		text.WriteString("\n  " + e.detail)
	}
	text.WriteString("\nLikely causes: " + causes + ".")
	if e.ReplayFile != "" {
		text.WriteString("\nReplay: " + e.ReplayFile)
	}
	return text.String()
}
