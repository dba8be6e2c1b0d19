// Package fight is the simulation of a 2D fighting game: a State, and a Step that advances it by
// one frame from two players' inputs.
//
// A State is a plain value, so a copy is a whole snapshot. Step uses only integers and reads
// nothing but its arguments, so it gives the same result on every machine. It favours neither
// side: swap the players and mirror the stage, and the same fight happens mirrored.
//
// Places are in centimetres, with X 0 at the middle of the stage and Y 0 on the floor. What the
// fighters can do comes from a roster.Match, which must be the same for every call on one State.
package fight

import (
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

const (
	// GameID names this game in handshakes and replays.
	GameID = "backstep-fight"
	// RulesVersion is the first version of the rules, which every release plays. A match's own version
	// follows its data: see roster.Match.Rules.
	RulesVersion = 1
	// FramesPerSecond is the rate at which Step is meant to be called.
	FramesPerSecond = 60
)

// Phase is the part of a round that is being played.
type Phase uint8

// The phases, in order. After RoundOver comes the next round's Intro, or MatchOver.
const (
	Intro Phase = iota
	Fighting
	RoundOver
	MatchOver
)

// Ending is how a round ended.
type Ending uint8

// The endings.
const (
	Undecided Ending = iota
	KO
	DoubleKO
	TimeOut
)

// State is a whole match at one frame. It may gain fields: the snapshots of each rules version have
// a layout of their own, in package duel.
type State struct {
	// Fighters are side 1, who starts on the left, and side 2.
	Fighters [2]Fighter
	// Entities are what each side has spawned.
	Entities [2][roster.MaxEntities]Entity
	// Frame counts steps since the match began, and PhaseFrame since the phase did.
	Frame, PhaseFrame int32
	// Timer is the frames left in the round.
	Timer int32
	// Freeze is the frames left of a super's freeze, during which nothing moves.
	Freeze int32
	// Camera is the X at the middle of the view.
	Camera fixed.Num
	// Round counts from 1.
	Round  uint8
	Phase  Phase
	Ending Ending
	// EventCount and EventList are what Events returns.
	EventCount uint8
	EventList  [maxEvents]Event
}

// Action is what a fighter is doing.
type Action uint8

// The actions. A fighter is free to act in those up to Jump.
const (
	Stand Action = iota
	WalkForward
	WalkBack
	Crouch
	Jump
	Prejump
	Land
	// Perform is doing Fighter.Move.
	Perform
	// Throwing follows a caught throw: Move's Throw.Hold frames of carrying, then its Recovery.
	Throwing
	// Teching is reeling from a broken throw, on both sides of it.
	Teching
	Blockstun
	Hitstun
	// Held is being carried by the opponent's throw.
	Held
	// Launched is flying after a hit, to land in KnockedDown.
	Launched
	// Flipping is falling out of reach after a hit in the air, to land on one's feet.
	Flipping
	KnockedDown
	Rise
	// Victory is the winner's pose.
	Victory
)

// Fighter is one side's part of the state.
type Fighter struct {
	// Buffer holds the commands that were entered and have not come out yet.
	Buffer      roster.Set
	Projectiles [roster.MaxProjectiles]Projectile
	Pad         Pad

	// Position is that of the feet. Velocity is in the world's directions.
	Position, Velocity roster.Vec
	// Slide is the pushback still to travel.
	Slide fixed.Num

	Health, Meter int32
	// Frame counts the frames of the Action from 1, and is 0 in the hitstop that precedes it. In
	// Perform it is the move's frame, and runs past the move's end while waiting to land.
	Frame int32
	// Duration is the length of an Action that has one, such as Hitstun or Rise.
	Duration int32
	// Hitstop is the frames left for which this fighter is frozen by a hit.
	Hitstop int32
	// Combo and ComboDamage are what this fighter has taken since they were last free.
	Combo, ComboDamage int32
	// Juggle is the hits taken since being launched.
	Juggle        int32
	ThrowImmunity int32
	// Absorbed is the hits that this move's armour has taken.
	Absorbed int32
	// AirUses counts the limited moves made in this jump.
	AirUses int32
	// HitsLanded counts this fighter's hits and throws over the whole match.
	HitsLanded int32
	// Spent has the bit of each of the move's hits that has connected.
	Spent uint32
	// Variables are in the order of the roster.Fighter's.
	Variables [roster.MaxVariables]int32
	// ReactionUses counts how often this combo has caused each of the opponent's reactions.
	ReactionUses [roster.MaxReactions]uint8

	// Move is the move in Perform and Throwing, and otherwise roster.NoMove.
	Move   roster.MoveID
	Action Action
	// Facing is 1 for right and -1 for left.
	Facing int8
	// Toward is the way to the opponent. It keeps its value while both have the same X.
	Toward int8
	// Crouched is set in Crouch, and in a stun that is taken crouching.
	Crouched bool
	// Outcome is what the move has done so far.
	Outcome roster.Outcomes
	// Shortcut is set if the move was started with the Special button.
	Shortcut bool
	// Presses is how many buttons started the move.
	Presses uint8
	// BufferAge is how long Buffer has waited, not counting frozen frames.
	BufferAge uint8
	// Stance is a place in the roster.Fighter's Stances.
	Stance uint8
	// CanTech is set while Held if the throw can be broken.
	CanTech bool
	// Flashing is set while this fighter's super holds the freeze.
	Flashing bool
	// Wins counts rounds won, and WonRound is set once this round is among them.
	Wins     uint8
	WonRound bool
	// JumpDirection is 1 for a jump forward, -1 for one back and 0 for one straight up.
	JumpDirection int8
	// Recoils is set if Slide came from the opponent's body, which a wall then pushes back.
	Recoils bool
	// Reaction, unless 0, is the kind of Hitstun, Launched or KnockedDown. See Reacting.
	Reaction roster.ReactionID
}

// Projectile is one in flight, or a free slot if Hits is 0.
type Projectile struct {
	Position, Velocity roster.Vec
	// Age counts the frames flown, and Hits the hits left.
	Age, Hits int32
	// Hitstop is the frames left until it flies on and can hit again.
	Hitstop int32
	// Move and Index find its data: the owner's Moves[Move].Projectiles[Index].
	Move, Index uint8
	Facing      int8
	Shortcut    bool
}

// Data returns the projectile's description, from its owner's data.
func (p *Projectile) Data(owner *roster.Fighter) *roster.Projectile {
	return &owner.Moves[p.Move].Projectiles[p.Index]
}

// Box returns where the projectile hits.
func (p *Projectile) Box(owner *roster.Fighter) roster.Box {
	return p.Data(owner).Box.At(p.Position, p.Facing)
}

// New returns the state before the first frame of a match.
func New(m *roster.Match) State {
	var s State
	b := s.withData(m)
	b.beginRound()
	return s
}

// Result reports whether the match is over and which side, 1 or 2, won it. A draw has winner 0.
func (s *State) Result() (winner int, over bool) {
	if s.Phase != MatchOver {
		return 0, false
	}
	return s.leader(), true
}

// Decided is like Result, but is true from the end of the last round, while the outro still plays.
func (s *State) Decided(match *roster.Match) (winner int, decided bool) {
	if int32(max(s.Fighters[0].Wins, s.Fighters[1].Wins)) < match.System.Round.Wins {
		return 0, false
	}
	return s.leader(), true
}

// leader is the side that has won more rounds, or 0.
func (s *State) leader() int {
	switch one, two := s.Fighters[0].Wins, s.Fighters[1].Wins; {
	case one > two:
		return 1
	case two > one:
		return 2
	}
	return 0
}

// Hits returns how many hits and throws both sides have landed in the match.
func (s *State) Hits() int { return int(s.Fighters[0].HitsLanded + s.Fighters[1].HitsLanded) }

// Seconds returns the number that the round's clock shows.
func (s *State) Seconds() int { return int(s.Timer+FramesPerSecond-1) / FramesPerSecond }

// Free reports whether the fighter can start a move.
func (f *Fighter) Free() bool { return f.Action <= Jump }

// Airborne reports whether the fighter is off the ground, or leaving it.
func (f *Fighter) Airborne() bool { return f.Position.Y > 0 || f.Velocity.Y > 0 }

// Performing returns the move that the fighter is doing, or nil.
func (f *Fighter) Performing(data *roster.Fighter) *roster.Move {
	if f.Action != Perform {
		return nil
	}
	return &data.Moves[f.Move]
}

// Body returns the fighter's hurt and push boxes on this frame, before they are placed.
func (f *Fighter) Body(data *roster.Fighter) *roster.Body {
	posture := roster.Standing
	if move := f.Performing(data); move != nil {
		for i := range move.Bodies {
			if move.Bodies[i].On.Has(f.Frame) {
				return &move.Bodies[i].Body
			}
		}
		posture = move.Posture
	} else if f.Crouched {
		posture = roster.Crouching
	}
	if f.Airborne() {
		posture = roster.Airborne
	}
	return &data.Bodies[posture]
}

// Place puts a box of the fighter's data in the world.
func (f *Fighter) Place(box roster.Box) roster.Box { return box.At(f.Position, f.Facing) }

// along turns a forward distance or speed into one along X.
func along(direction int8, n fixed.Num) fixed.Num { return fixed.Num(direction) * n }

// directed turns a vector of a fighter's data into one in the world.
func directed(direction int8, v roster.Vec) roster.Vec {
	return roster.Vec{X: along(direction, v.X), Y: v.Y}
}

// offset returns the place that is v from origin, for someone facing direction.
func offset(origin roster.Vec, direction int8, v roster.Vec) roster.Vec {
	return roster.Vec{X: origin.X + along(direction, v.X), Y: origin.Y + v.Y}
}
