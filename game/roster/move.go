package roster

import (
	"github.com/backstep/backstep/game/internal/expr"
	"github.com/backstep/backstep/rollback/fixed"
)

// MoveID is an index into Fighter.Moves.
type MoveID int16

// NoMove stands where a MoveID names nothing.
const NoMove MoveID = -1

// Set is a set of a fighter's moves or commands, by their indexes.
type Set [MaxMoves / 64]uint64

// Add puts index in the set.
func (s *Set) Add(index int) { s[index/64] |= 1 << (index % 64) }

// Remove takes index out of the set.
func (s *Set) Remove(index int) { s[index/64] &^= 1 << (index % 64) }

// Has reports whether index is in the set.
func (s *Set) Has(index int) bool { return s[index/64]&(1<<(index%64)) != 0 }

// Kind is the class of a move, by which cancels refer to it.
type Kind uint8

// The kinds of move.
const (
	Normal Kind = iota
	Special
	Super
	Movement
)

func kindNames() []string { return []string{"normal", "special", "super", "movement"} }

func (k Kind) String() string { return kindNames()[k] }

// Strength picks a hit's defaults from the system's constants. It also sizes sparks and sounds.
type Strength uint8

// The strengths, weakest first.
const (
	StrengthLight Strength = iota
	StrengthMedium
	StrengthHeavy
	StrengthSpecial
	StrengthSuper
	strengthCount
)

func strengthNames() []string { return []string{"light", "medium", "heavy", "special", "super"} }

// Posture picks one of a fighter's bodies.
type Posture uint8

// The postures.
const (
	Standing Posture = iota
	Crouching
	Airborne
)

func postureNames() []string { return []string{"stand", "crouch", "air"} }

// Guard is how a hit must be blocked.
type Guard uint8

// A high is blocked standing or crouching, a low only crouching, an overhead only standing.
const (
	High Guard = iota
	Low
	Overhead
	Unblockable
)

func guardNames() []string { return []string{"high", "low", "overhead", "unblockable"} }

func (g Guard) String() string { return guardNames()[g] }

// Attacks is a set of the ways to attack.
type Attacks uint8

// The ways to attack. An air strike is one made off the ground.
const (
	GroundStrikes Attacks = 1 << iota
	AirStrikes
	Projectiles
	Throws
)

// Outcomes is a set of what a move can have done so far.
type Outcomes uint8

// The outcomes. A move counts as whiffed until it touches the opponent.
const (
	Whiffed Outcomes = 1 << iota
	Landed
	Blocked
)

// Face is the way that a move turns whoever starts it.
type Face uint8

// The ways to face. FaceOn does not turn, and FaceBack turns round.
const (
	FaceOn Face = iota
	FaceOpponent
	FaceOwner
	FaceBack
)

func faceNames() []string { return []string{"on", "opponent", "owner", "back"} }

// Move is a timeline of frames, counted from 1. A move or an entry with an If counts only while that holds.
type Move struct {
	Name    string
	Kind    Kind
	Posture Posture
	Frames  int32
	// Active runs from the first frame that attacks to the last. It is zero if none does.
	Active Span

	// FollowUp marks a move that only a cancel can start.
	FollowUp bool
	// Stances has a bit for each stance that the move can start from.
	Stances uint16
	// EnterStance is the stance that the move changes to, or -1.
	EnterStance int8
	// AirUses and ProjectileLimit forbid the move once the fighter has made that many limited
	// moves in this jump, or has that many projectiles out. Zero is no limit.
	AirUses, ProjectileLimit int32
	Cost, Gain, Freeze       int32

	// Landing is the recovery on touching the ground. If it is set, the move lasts until then.
	Landing      int32
	Next, OnLand MoveID

	Hits        []Hit
	Throw       *Throw
	Projectiles []Projectile
	// Limbs can be hit as well as the body.
	Limbs      []Limb
	Bodies     []BodyChange
	Motions    []Motion
	Warps      []Warp
	Invincible []Defence
	Armour     []Defence
	Counters   []Defence
	Cancels    []Cancel
	Sounds     []Sound

	// Entity, unless 0, is the entity that makes this move in place of the fighter.
	Entity EntityID
	// From is what the move can interrupt without a cancel. Zero is being free.
	From States
	If   *expr.Expr
	// Costs are paid, Do is run and the turn to Face is made as the move starts.
	Costs []Cost
	Do    *expr.Script
	Face  Face
	// Tags has a bit for each of the system's tags that the move has.
	Tags     uint32
	Changes  []Change
	Branches []Branch
	Spawns   []Spawn
}

// StartsFreely reports whether the move's input works for a fighter who is free.
func (m *Move) StartsFreely() bool { return !m.FollowUp && (m.From == 0 || m.From&freeStates != 0) }

// Cost takes Points from the fighter's Variables[Variable], which must be at least Needs.
type Cost struct {
	Variable      int
	Points, Needs int32
}

// Change runs a script on each of some frames.
type Change struct {
	On Span
	If *expr.Expr
	Do *expr.Script
}

// Branch changes to the move To, or with NoMove ends the move.
type Branch struct {
	On Span
	If *expr.Expr
	To MoveID
}

// Number is a field of an Effect that an expression can give.
type Number uint8

// The numbers.
const (
	NumberDamage Number = iota
	NumberHitstun
	NumberBlockstun
	NumberPushback
)

// Computed gives a Number on each contact, kept between Min and Max.
type Computed struct {
	Number   Number
	Value    *expr.Expr
	Min, Max int32
}

// Effect is what a hit does to the fighter that it touches.
type Effect struct {
	Strength Strength
	Guard    Guard
	Damage   int32
	// ChipPercent of the damage goes through a block. MinPercent is the floor of combo scaling.
	ChipPercent, MinPercent     int32
	Hitstop, Hitstun, Blockstun int32
	Pushback                    int32
	// Gain is the attacker's meter. A block gives half, and the defender gets half of that.
	Gain int32
	// Juggle is how many hits a launched opponent may have taken for this one still to connect.
	Juggle int32
	// Launch, unless zero, knocks the opponent off their feet.
	Launch Vec

	// Computed, unless nil, replaces some of the numbers above, which then hold typical values. It is
	// a pointer so that effects can be compared.
	Computed *[]Computed
	// CounterReaction is for a counter hit, and AirReaction for an opponent off the ground.
	Reaction, AirReaction, CounterReaction ReactionID
	// OffTheGround lets it hit an opponent who is knocked down.
	OffTheGround       bool
	DoOnHit, DoOnBlock *expr.Script
}

// Hit is a strike. Hits that share a Bit connect once between them.
type Hit struct {
	Effect
	On    Span
	Boxes []Box
	Bit   uint32
	// OnHit and OnBlock are the moves that the attacker changes to.
	OnHit, OnBlock MoveID
	If             *expr.Expr
}

// Throw catches a push box, carries the opponent along Path for Hold frames, and lets go.
type Throw struct {
	On  Span
	Box Box
	// Air throws catch only jumping fighters, and the others only grounded ones.
	Air, Techable  bool
	Hold, Recovery int32
	Path           []Vec
	Damage, Gain   int32
	Launch         Vec

	If, ComputedDamage *expr.Expr
	Reaction           ReactionID
	DoOnHit            *expr.Script
}

// Projectile is released on Frame, at the place At.
type Projectile struct {
	Effect
	Frame        int32
	At, Velocity Vec
	Gravity      fixed.Num
	Box          Box
	Life, Hits   int32
	If           *expr.Expr
}

// Body is where a fighter can be hit, and where they push and can be thrown.
type Body struct {
	Hurt []Box
	Push Box
	// Ghost bodies pass through the opponent.
	Ghost bool
}

// BodyChange replaces the body on some frames.
type BodyChange struct {
	Body
	On Span
}

// Limb is an extra hurt box on some frames.
type Limb struct {
	On  Span
	Box Box
}

// Motion sets the velocity, along one axis or both, on each of some frames.
type Motion struct {
	On           Span
	Velocity     Vec
	SetsX, SetsY bool
	// Add makes it add to the velocity instead.
	Add bool
	// ComputedX and ComputedY, unless nil, give whole centimetres a frame in place of Velocity.
	If, ComputedX, ComputedY *expr.Expr
}

// Warp moves a fighter at once, to a place measured from an origin.
type Warp struct {
	Frame int32
	To    Vec
	// FromOpponent is From.Opponent.
	FromOpponent bool
	From         Origin
	If           *expr.Expr
}

// Defence is a window of invincibility, of armour that absorbs Hits hits, or of a counter that
// answers with the move Then.
type Defence struct {
	On      Span
	Against Attacks
	Hits    int32
	Then    MoveID
	If      *expr.Expr
}

// Cancel lets other moves cut this one short.
type Cancel struct {
	On   Span
	When Outcomes
	Into Set
	If   *expr.Expr
}

// Sound is a cue for whoever plays the sounds.
type Sound struct {
	Frame int32
	Name  string
	If    *expr.Expr
}
