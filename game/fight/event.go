package fight

import "github.com/backstep/backstep/game/roster"

// maxEvents is more than a real frame has. The rest are dropped, which costs only a sound.
const maxEvents = 12

// EventKind is what happened.
type EventKind uint8

// The kinds of event. An event belongs to the side that did it: the attacker, unless noted.
const (
	EventHit EventKind = iota + 1
	EventCounterHit
	EventBlock
	// EventAbsorb is a hit taken by armour or caught by a counter.
	EventAbsorb
	// EventWhiff is an attack whose first active frame touched nothing.
	EventWhiff
	// EventThrow is the catch, and EventSlam the end of a throw, when it does its damage.
	EventThrow
	EventSlam
	// EventTech and EventClash (of projectiles) come once for each side.
	EventTech
	EventClash
	// EventKO and EventKnockdown (hitting the floor) belong to the side that falls.
	EventKO
	EventKnockdown
	EventJump
	EventLand
	// EventSuper begins a freeze.
	EventSuper
	// EventSound is a cue in a move: the side's Moves[Move].Sounds[Sound].
	EventSound
	// EventWallBounce and EventFloorBounce are a reaction that a wall or the floor turns into another.
	// They belong to the side that flies.
	EventWallBounce
	EventFloorBounce
	// EventEntityHurt belongs to the side whose entity is struck, and Move is the entity's.
	EventEntityHurt
)

// Event is something to be seen or heard. Nothing in the fight depends on events.
type Event struct {
	// X and Y are in whole centimetres.
	X, Y int16
	Kind EventKind
	// Side is 1 or 2.
	Side     uint8
	Strength roster.Strength
	// Facing is the way that the blow went, or else the way that the side faced.
	Facing int8
	// Move is the side's move behind a hit, block, absorb, whiff, throw, slam, super or sound.
	Move  uint8
	Sound uint8
}

// Events returns what happened in the last Step. The slice points into s.
func (s *State) Events() []Event { return s.EventList[:s.EventCount] }

// emit records an event of p's at a place. It is p's current move's unless e names another.
func (p *player) emit(e Event, at roster.Vec) {
	s := p.state
	// From rules 2, where entities can fill the list, each side has half of it.
	if s.EventCount == maxEvents || p.version >= 2 && p.eventCount == maxEvents/2 {
		return
	}
	p.eventCount++
	e.X = int16(at.X.Int())
	e.Y = int16(at.Y.Int())
	e.Side = p.side
	if e.Facing == 0 {
		e.Facing = p.Facing
		e.Move = uint8(max(p.Move, 0))
	}
	s.EventList[s.EventCount] = e
	s.EventCount++
}

// emitAtFeet records an event at p's feet.
func (p *player) emitAtFeet(kind EventKind) { p.emit(Event{Kind: kind}, p.Position) }
