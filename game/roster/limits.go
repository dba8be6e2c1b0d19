package roster

import "github.com/backstep/backstep/game/internal/datafile"

// Limits that the simulation's state is sized for.
const (
	// MaxMoves is the most moves, and the most inputs, that a fighter may have.
	MaxMoves = 256
	// MaxProjectiles is the most projectiles that a fighter can have in flight.
	MaxProjectiles = 4
	// MaxMotion is the most directions in an input.
	MaxMotion = 12
	// MaxButtons is the most buttons that a game may have.
	MaxButtons = 8
	// MaxVariables and MaxReactions are the most that a fighter may have, with those of the mechanics.
	MaxVariables = 48
	MaxReactions = 32
	// MaxEntities is the most entities that a fighter can have at once.
	MaxEntities = 12
	// MaxEntityVariables is the most variables that an entity may have of its own.
	MaxEntityVariables = 4
)

// Limits that also bound what an expression can make of a number.
const (
	// MaxFrames is the longest move or stun.
	MaxFrames = maxFrames
	// MaxDistance is in centimetres, and MaxSpeed in centimetres a frame.
	MaxDistance = maxDistance
	MaxSpeed    = maxSpeed
	// MaxPoints is of health, damage or meter.
	MaxPoints = maxPoints
	// MaxPercent is the most that modifiers scale a stat to.
	MaxPercent = maxPercent
)

// The other limits. Places are Q16.16 and overflow past 32,767 cm; the widest stage, the longest
// warp and the farthest box together stay below half of that.
const (
	maxFileBytes = 256 << 10
	maxFolders   = 256
	maxNameBytes = 32

	maxEntries = 32 // of each kind in a move's timeline; a state has one bit for each hit
	maxBoxes   = 8
	maxStances = 15

	maxFrames     = 600
	maxDistance   = 2000
	maxStageWidth = 10000
	maxSpeed      = 100
	maxPoints     = 100000 // of health, damage or meter
	maxHits       = 100
	maxPercent    = 400

	maxMechanics     = 32
	maxTags          = 32
	maxEntityKinds   = 32
	maxRules         = 64 // in a file
	maxButtonLetters = 8
	maxPips          = 20
	maxValue         = 1000000 // of a variable
	maxTerms         = 8192    // in all of a fighter's expressions
	maxFrameTerms    = 2048    // in those outside moves
)

func between(low, high int32) datafile.Range { return datafile.Range{Min: low, Max: high} }
func upTo(high int32) datafile.Range         { return between(0, high) }
func within(size int32) datafile.Range       { return between(-size, size) }
