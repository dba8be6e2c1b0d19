package art

import "slices"

const (
	maxKeys        = 32 // in one list
	maxEffects     = 8  // named by one move
	maxAfterimages = 4
)

// Limb is what a move strikes with.
type Limb uint8

// The limbs. The whole Body is not aimed.
const (
	Body Limb = iota
	NearHand
	FarHand
	BothHands
	NearFoot
	FarFoot
	PropTip
)

func limbNames() []string {
	return []string{"body", "near_hand", "far_hand", "both_hands", "near_foot", "far_foot", "prop"}
}

// Phase is a part of a move.
type Phase uint8

// The phases. FromActive is Active and Recovery together. Hold and Release follow a caught throw.
const (
	WholeMove Phase = iota
	Freeze
	Startup
	Active
	Recovery
	FromActive
	Hold
	Release
	PhaseCount
)

func phaseNames() []string {
	return []string{"move", "freeze", "startup", "active", "recovery", "from_active", "hold", "release"}
}

// Ease is how the body moves to a key from the one before.
type Ease uint8

// The easings: gently at both ends, evenly, faster and faster, slower and slower, and all at once.
const (
	Smooth Ease = iota
	Linear
	EaseIn
	EaseOut
	Snap
)

func easeNames() []string { return []string{"smooth", "linear", "in", "out", "snap"} }

// Key is a pose that is reached once a share of a phase has passed.
type Key struct {
	Pose string
	At   float64
	Ease Ease
	// Limb, unless it is Body, strikes in place of the move's own. Only the key of a hit has one.
	Limb Limb
}

// Move is how a move or an action is drawn. The fight's data times it.
type Move struct {
	// Keys are by phase. Those of WholeMove, if there are any, replace Startup, Active and Recovery.
	Keys [PhaseCount][]Key
	// Hits, if there are any, replace the keys of Active with one for each hit.
	Hits []Key
	// Victim has the opponent's poses through Hold.
	Victim []Key
	// Windup, Strike and Recover are the main pose of Startup, Active and Recovery. They are empty if the
	// move takes its poses from a stand-in.
	Windup, Strike, Recover string
	Limb                    Limb
	// Twirl spins the prop by this many degrees a frame until the move's last hit.
	Twirl float64
	// Frames, unless 0, is the length of an action, or that of one loop of the keys of Active or WholeMove.
	Frames float64
	// Like names the moves that this one was made from, nearest first. It has their drawings if it has none.
	Like    []string
	Effects []string
	// Flame keeps a special's flame, which effects otherwise replace.
	Flame bool
	// Glow, unless empty, is the colour that outlines the body and takes the place of "energy".
	Glow        string
	Afterimages int
	// Zoom is how much larger the picture grows in the freeze, or 0.
	Zoom float64
}

// Uses reports whether any of the move's keys has a pose.
func (m *Move) Uses(pose string) bool {
	all := slices.Concat(slices.Concat(m.Keys[:]...), m.Hits, m.Victim)
	return slices.ContainsFunc(all, func(key Key) bool { return key.Pose == pose })
}

// The actions that can have keys.
const (
	IntroAction    = "intro"
	VictoryAction  = "victory"
	StandAction    = "stand"
	WalkAction     = "walk"
	WalkBackAction = "walk_back"
	RiseAction     = "rise"
)
