package bugs

import (
	"math/rand/v2"

	"github.com/backstep/backstep/rollback"

	"planted/helper/ai"
	"planted/helper/loot"
	"planted/helper/tuning"
	"planted/world"
)

// case GlobalThatTheMenuSets
var Difficulty int32 = 1

func GlobalThatTheMenuSets(w *world.World, _ *rollback.Tick) { w.Enemies[0].Health += Difficulty }

// case GlobalWithASetterInAHelper
func GlobalWithASetterInAHelper(w *world.World, _ *rollback.Tick) { w.Enemies[0].X += tuning.Speed() }

// case GlobalBoundToAFlag
func GlobalBoundToAFlag(w *world.World, _ *rollback.Tick) {
	if tuning.Options.FriendlyFire {
		w.Enemies[1].Health--
	}
}

// case FloatInAHelper
func FloatInAHelper(w *world.World, _ *rollback.Tick) {
	w.Score += int64(ai.Distance(w.Enemies[0], w.Enemies[1]))
}

// case MapOrderTwoPackagesAway
func MapOrderTwoPackagesAway(w *world.World, _ *rollback.Tick) {
	if w.Wave == 40 {
		w.Gold += ai.BossReward()
	}
}

// case ClockBehindAnInterface
func ClockBehindAnInterface(w *world.World, _ *rollback.Tick) {
	w.Enemies[3].Y = ai.NewPlanner().Plan(w.Enemies[3])
}

// case CounterInAHelper
func CounterInAHelper(w *world.World, _ *rollback.Tick) {
	if w.Wave == 40 {
		w.Enemies[0].ID = loot.NextID()
	}
}

// case UpgradeWrittenToTheTable
type weapon struct {
	damage int32
	spread []int32
}

var weapons = [...]weapon{{3, []int32{0}}, {5, []int32{-1, 1}}}

func weaponOf(kind int32) *weapon { return &weapons[kind%2] }

func (w *weapon) upgrade() { w.damage++ }

func UpgradeWrittenToTheTable(w *world.World, _ *rollback.Tick) {
	if w.Wave == 40 {
		weaponOf(w.Enemies[0].Kind).upgrade()
	}
	w.Score += int64(weapons[0].damage)
}

// case CopyThatSharesASlice
func CopyThatSharesASlice(w *world.World, _ *rollback.Tick) {
	mirrored := weapons[1]
	if w.Wave == 40 {
		for i := range mirrored.spread {
			mirrored.spread[i] *= -1
		}
	}
	w.Score += int64(mirrored.spread[0])
}

// case StaleCache
var pathLength = map[int32]int32{}

func StaleCache(w *world.World, _ *rollback.Tick) {
	e := w.Enemies[w.Gold%24]
	if _, known := pathLength[e.ID]; !known {
		pathLength[e.ID] = e.X + e.Y
	}
	w.Score += int64(pathLength[e.ID])
}

// case SeededGeneratorOutsideTheState
var dice = rand.New(rand.NewPCG(1, 2))

func SeededGeneratorOutsideTheState(w *world.World, _ *rollback.Tick) { w.Score += dice.Int64N(6) }

// case PreviousInputInAClosure
var PreviousInputInAClosure = func() world.Step {
	var before rollback.Input
	return func(w *world.World, tick *rollback.Tick) {
		if tick.Inputs[0]&^before != 0 {
			w.Score++
		}
		before = tick.Inputs[0]
	}
}()

// case SparksSkippedInARebuild
func SparksSkippedInARebuild(w *world.World, tick *rollback.Tick) {
	if tick.Pass != rollback.PassRebuilt {
		_ = w.Random.IntN(360) // a spark's angle
	}
}

// case RewardOnlyWhenConfirmed
func RewardOnlyWhenConfirmed(w *world.World, tick *rollback.Tick) {
	if tick.Confirmed && tick.Inputs[0]&1 != 0 {
		w.Gold++
	}
}

// case WinnerNumberedFromOne
func WinnerNumberedFromOne(_ *world.World, tick *rollback.Tick) {
	if tick.Frame == 200 {
		tick.End(2)
	}
}
