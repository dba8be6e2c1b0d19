package duel

import (
	"fmt"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

// gameForRules returns the fight with the snapshots of a rules version.
func gameForRules(rules int, state *fight.State, step func(*fight.State, *rollback.Tick)) (rollback.Game, error) {
	switch rules {
	case 1:
		return rollback.FlatAs[stateV1](state, step)
	case 2:
		return rollback.FlatAs[stateV2](state, step)
	}
	return nil, fmt.Errorf("rules version %d has no snapshot layout", rules)
}

// stateV1 is fight.State as rules version 1 saves it. Replays and released programs hold checksums
// of these bytes, so it never changes, and it uses no type of another package that might.
type stateV1 struct {
	Fighters                                 [2]fighterV1
	Frame, PhaseFrame, Timer, Freeze, Camera int32
	Round, Phase, Ending, EventCount         uint8
	EventList                                [12]eventV1
}

type fighterV1 struct {
	Buffer             [4]uint64
	Projectiles        [4]projectileV1
	Pad                padV1
	Position, Velocity vecV1

	Slide, Health, Meter, Frame, Duration, Hitstop, Combo, ComboDamage int32
	Juggle, ThrowImmunity, Absorbed, AirUses, HitsLanded               int32

	Spent                      uint32
	Move                       int16
	Action                     uint8
	Facing, Toward             int8
	Crouched                   bool
	Outcome                    uint8
	Shortcut                   bool
	Presses, BufferAge, Stance uint8
	CanTech, Flashing          bool
	Wins                       uint8
	WonRound                   bool
	JumpDirection              int8
	Recoils                    bool
}

type projectileV1 struct {
	Position, Velocity vecV1
	Age, Hits, Hitstop int32
	Move, Index        uint8
	Facing             int8
	Shortcut           bool
}

type padV1 struct {
	Runs [24]struct {
		Direction       uint8
		Facing          int8
		Frames, Buttons uint8
	}
	Ages [4]uint8
}

type eventV1 struct {
	X, Y                 int16
	Kind, Side, Strength uint8
	Facing               int8
	Move, Sound          uint8
}

type vecV1 struct{ X, Y int32 }

// stateV2 is fight.State as rules version 2 saves it.
type stateV2 struct {
	Fighters                                 [2]fighterV2
	Entities                                 [2][12]entityV2
	Frame, PhaseFrame, Timer, Freeze, Camera int32
	Round, Phase, Ending, EventCount         uint8
	EventList                                [12]eventV1
}

type fighterV2 struct {
	Buffer             [4]uint64
	Projectiles        [4]projectileV1
	Pad                padV2
	Position, Velocity vecV1

	Slide, Health, Meter, Frame, Duration, Hitstop, Combo, ComboDamage int32
	Juggle, ThrowImmunity, Absorbed, AirUses, HitsLanded               int32

	Spent                      uint32
	Variables                  [48]int32
	ReactionUses               [32]uint8
	Move                       int16
	Action                     uint8
	Facing, Toward             int8
	Crouched                   bool
	Outcome                    uint8
	Shortcut                   bool
	Presses, BufferAge, Stance uint8
	CanTech, Flashing          bool
	Wins                       uint8
	WonRound                   bool
	JumpDirection              int8
	Recoils                    bool
	Reaction                   uint8
}

type padV2 struct {
	Runs [24]struct {
		Direction       uint8
		Facing          int8
		Frames, Buttons uint8
	}
	Ages, MoreAges [4]uint8
	Held           [8]uint16
}

type entityV2 struct {
	Position, Velocity        vecV1
	Variables                 [4]int32
	Age, Hits, Frame, Hitstop int32
	Spent                     uint32
	Move                      int16
	Kind                      uint8
	Facing                    int8
	Outcome                   uint8
	Shortcut                  bool
}
