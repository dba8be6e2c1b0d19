package ai

import (
	"math"
	"time"

	"planted/helper/loot"
	"planted/world"
)

// case FloatInAHelper
func Distance(a, b world.Enemy) int32 { return int32(math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y))) }

// case MapOrderTwoPackagesAway
func BossReward() int32 { return 2 * loot.Any() }

// case ClockBehindAnInterface
type Planner interface{ Plan(world.Enemy) int32 }

type search struct{}

func NewPlanner() Planner { return search{} }

func (search) Plan(e world.Enemy) (depth int32) {
	for start := time.Now(); depth < 3 && time.Since(start) < time.Minute; {
		depth++
	}
	return e.Kind + depth
}

// case HelperThatAlsoDraws
type Bar struct{ Full, Now int32 }

func (b Bar) Low() bool { return 4*b.Now < b.Full }

func (b Bar) Width() float64 { return float64(b.Now) / float64(b.Full) }
