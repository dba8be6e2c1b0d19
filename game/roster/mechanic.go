package roster

import (
	"github.com/backstep/backstep/game/internal/expr"
	"github.com/backstep/backstep/rollback/fixed"
)

// The types here are the general parts of format 2, from which a mechanic file or a fighter.toml
// makes mechanics. Wherever a condition is nil it holds, and a nil script does nothing.

// Gauge is how a variable is shown.
type Gauge uint8

// The gauges. Pips are one mark for each point, and a timer is a bar that is hidden while empty.
const (
	NoGauge Gauge = iota
	GaugeBar
	GaugePips
	GaugeTimer
	GaugeNumber
)

func gaugeNames() []string { return []string{"none", "bar", "pips", "timer", "number"} }

// Variable is a number that a fighter keeps between Min and Max.
type Variable struct {
	Name            string
	Min, Max, Start int32
	// Keep carries the value from round to round.
	Keep  bool
	Gauge Gauge
	// PerFrame, unless nil, is added on each frame of the fight.
	PerFrame *expr.Expr
}

// States is a set of what a fighter can be doing. It has a bit for each fight.Action, in the order
// of those constants, and from bit 32 one for each reaction.
type States uint64

// The sets that the loader treats apart.
const (
	freeStates   States = 1<<5 - 1
	throwStates  States = 1<<8 | 1<<12
	reactionBits        = 32
)

// actionStates returns the names of the sets that need no declaration.
func actionStates() ([]string, []States) {
	names := []string{
		"free", "stand", "walk", "crouch", "jump", "prejump", "landing", "move", "throwing", "teching",
		"blockstun", "hitstun", "thrown", "launched", "flipping", "down", "rising",
	}
	sets := []States{freeStates, 1 << 0, 1<<1 | 1<<2}
	for action := 3; len(sets) < len(names); action++ {
		sets = append(sets, 1<<action)
	}
	return names, sets
}

// Has reports whether the set has a fight.Action, or the reaction that goes with it.
func (s States) Has(action uint8, reaction ReactionID) bool {
	return s>>action&1 != 0 || reaction != 0 && s>>(reactionBits+reaction-1)&1 != 0
}

// Triggers is a set of what can happen to a fighter on a frame.
type Triggers uint8

// The triggers, in the order of triggerNames.
const (
	RoundStarts Triggers = 1 << iota
	StartsMove
	Hits
	IsBlocked
	IsHit
	Blocks
	Lands
)

func triggerNames() []string {
	return []string{"round_starts", "starts_move", "hits", "is_blocked", "is_hit", "blocks", "lands"}
}

// Rule acts at the end of each frame on which one of When happened and If holds.
type Rule struct {
	// When is empty for every frame.
	When Triggers
	// Entity, unless 0, makes the rule run for each entity of that kind instead of for the fighter.
	Entity EntityID
	If     *expr.Expr
	Do     *expr.Script
	Spawn  *Spawn
	// Start is a move to change to, or NoMove.
	Start    MoveID
	Reaction ReactionID
	// Remove ends the entity.
	Remove bool
}

// Stat is something that a Modifier scales.
type Stat uint8

// The stats, in the order of statKeys.
const (
	StatDamage Stat = iota
	StatDamageTaken
	StatHitstun
	StatSpeed
)

func statKeys() []string {
	return []string{"damage_percent", "damage_taken_percent", "hitstun_percent", "speed_percent"}
}

// Modifier scales a Stat to Percent while If holds.
type Modifier struct {
	Stat        Stat
	If, Percent *expr.Expr
}

// Block is a way to stop hits besides holding back on the ground.
type Block struct {
	From States
	If   *expr.Expr
	// Stops has a bit for each Guard.
	Stops   uint8
	Against Attacks
	Do      *expr.Script
	// Then, unless NoMove, is a move to change to, with no chip damage and no blockstun.
	Then                                           MoveID
	ChipPercent, BlockstunPercent, PushbackPercent int32
}

// ReactionID is a place in the attacker's Fighter.Reactions, counted from 1. Zero is none.
type ReactionID uint8

// Reaction is a way of being hit, in place of plain hitstun or a plain launch.
type Reaction struct {
	Name string
	// Flying reactions begin with the velocity Launch and fall by Gravity.
	Flying  bool
	Launch  Vec
	Gravity fixed.Num
	// Crouched and Down are the postures of the others, besides standing.
	Crouched, Down bool
	// Frames is how long it lasts. A flying one with 0 lasts until the floor.
	Frames                int32
	Next, OnWall, OnFloor ReactionID
	// PerCombo, unless 0, is how often one combo can cause it.
	PerCombo              int32
	Invincible, Throwable bool
	// Do runs for the fighter who is hit.
	Do *expr.Script
}

// EntityID is a place in Fighter.Entities, counted from 1. Zero is the fighter themselves.
type EntityID uint8

// Entity is a kind of thing that a fighter spawns, and that has moves of its own.
type Entity struct {
	Name string
	// Start is its first move. Idle, unless NoMove, follows any move that ends, and any input can
	// interrupt it. OnHurt is the move for being struck, with NoMove to vanish.
	Start, Idle, OnHurt MoveID
	// Life is in frames. Hits is how many hits and clashes use it up. Zero is no limit.
	Life, Hits int32
	// Limit is the most at once. With Replace, one more takes the place of the oldest.
	Limit   int32
	Replace bool
	// Gravity, unless 0, also makes it stand on the floor.
	Gravity     fixed.Num
	StaysInView bool
	// Strikes makes its hits count as strikes rather than projectiles.
	Strikes bool
	Hurt    []Box
	// Variables are the names of its own, which begin at 0.
	Variables []string
}

// Origin is what a place is measured from. The zero value is whoever makes the move.
type Origin struct {
	Opponent, Owner bool
	Entity          EntityID
}

// Spawn makes an entity on Frame, at the place At.
type Spawn struct {
	Frame  int32
	If     *expr.Expr
	Entity EntityID
	// Move is the entity's first.
	Move         MoveID
	From         Origin
	At, Velocity Vec
	// Do runs for the new entity.
	Do *expr.Script
}
