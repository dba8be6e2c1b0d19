package roster

import "github.com/backstep/backstep/game/roster/internal/datafile"

// Limits that the simulation's state is sized for.
const (
	// MaxMoves is the most moves, and the most inputs, that a fighter may have.
	MaxMoves = 256
	// MaxProjectiles is the most projectiles that a fighter can have in flight.
	MaxProjectiles = 4
	// MaxMotion is the most directions in an input.
	MaxMotion = 12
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
)

func between(low, high int32) datafile.Range { return datafile.Range{Min: low, Max: high} }
func upTo(high int32) datafile.Range         { return between(0, high) }
func within(size int32) datafile.Range       { return between(-size, size) }
