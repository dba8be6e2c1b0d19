// Package bugs has one determinism bug after each "case" comment, in the step of that name.
package bugs

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"time"
	"unsafe"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"

	"planted/world"
)

// case IntHash
func IntHash(w *world.World, tick *rollback.Tick) {
	tile := (int(w.Enemies[0].X)*73856093 ^ int(tick.Frame)*19349663) % 7
	w.Score += int64(tile)
}

// case IntProduct
func IntProduct(w *world.World, _ *rollback.Tick) {
	interest := int(w.Gold) * int(w.Gold) / 1000
	w.Score += int64(interest)
}

// case IntProductOfFixedNumbers
func IntProductOfFixedNumbers(w *world.World, _ *rollback.Tick) {
	speed, friction := fixed.FromInt(int(w.Wave)), fixed.Ratio(9, 10)
	w.Score += int64(int(speed) * int(friction) >> 16)
}

// case IntOverflowAfterHalfAnHour
func IntOverflowAfterHalfAnHour(w *world.World, tick *rollback.Tick) {
	seconds := int(tick.Frame) * 16667 / 1_000_000
	w.Score += int64(seconds)
}

// case IntFromRandomBits
func IntFromRandomBits(w *world.World, _ *rollback.Tick) {
	w.Score += int64(int(w.Random.Uint64()>>1) % 6)
}

// case UintBelowZero
func UintBelowZero(w *world.World, tick *rollback.Tick) {
	previous := (uint(tick.Inputs[0]&3) - 1) % 7
	w.Enemies[previous].Health--
}

// case MaxIntInTheState
func MaxIntInTheState(w *world.World, _ *rollback.Tick) {
	nearest := math.MaxInt
	for _, e := range w.Enemies {
		if e.Kind == w.Wave {
			nearest = min(nearest, int(e.X))
		}
	}
	w.Score = int64(nearest)
}

// case SizeofAsABudget
type particle struct {
	owner *world.Enemy
	life  int
}

const maxParticles = 4096 / unsafe.Sizeof(particle{})

func SizeofAsABudget(w *world.World, _ *rollback.Tick) {
	w.Score += int64(min(w.Gold, int32(maxParticles)))
}

// case CapAsALimit
func CapAsALimit(w *world.World, _ *rollback.Tick) {
	targets := append([]*world.Enemy(nil), &w.Enemies[0])
	for i := 1; len(targets) < cap(targets); i++ {
		targets = append(targets, &w.Enemies[i])
	}
	w.Score += int64(len(targets))
}

// case AddressAsATieBreaker
func AddressAsATieBreaker(w *world.World, _ *rollback.Tick) {
	a, b := new(w.Enemies[0]), new(w.Enemies[1])
	if a.X == b.X && fmt.Sprintf("%p", a) < fmt.Sprintf("%p", b) {
		w.Score++
	}
}

// case FloatKnockback
func FloatKnockback(w *world.World, _ *rollback.Tick) {
	e := &w.Enemies[2]
	e.Y = int32(float64(e.Y)*0.9 + math.Sin(float64(e.X))*4)
}

// case EnvironmentVariable
func EnvironmentVariable(w *world.World, _ *rollback.Tick) {
	if os.Getenv("GOD_MODE") == "" {
		w.Enemies[0].Health--
	}
}

// case EnvironmentAtStartup
var startingLives, _ = strconv.Atoi(os.Getenv("LIVES"))

func EnvironmentAtStartup(w *world.World, _ *rollback.Tick) { w.Score += int64(startingLives) }

// case TimeZone
func TimeZone(w *world.World, tick *rollback.Tick) {
	const matchStart = 1_700_000_000
	if night := time.Unix(matchStart+int64(tick.Frame), 0).Hour() < 6; night {
		w.Score++
	}
}

// case CPUCount
func CPUCount(w *world.World, tick *rollback.Tick) {
	batch := max(len(w.Enemies)/runtime.NumCPU(), 1)
	w.Enemies[int(tick.Frame)*batch%len(w.Enemies)].Y++
}

// case OperatingSystem
func OperatingSystem(w *world.World, _ *rollback.Tick) {
	if runtime.GOOS != "android" { // phones get fewer enemies
		w.Enemies[23].X++
	}
}

// case LocalFile
func LocalFile(w *world.World, tick *rollback.Tick) {
	if tick.Frame == 0 {
		unlocked, _ := os.ReadFile("unlocks.sav")
		w.Gold += int32(len(unlocked))
	}
}

// case ClockCooldown
var launched = time.Now()

func ClockCooldown(w *world.World, _ *rollback.Tick) {
	if time.Since(launched) > time.Hour {
		w.Gold++
	}
}
