// Package idioms has safe code after each "case" comment, which looks like a bug to a careless tool.
package idioms

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"

	"planted/helper/ai"
	"planted/helper/tuning"
	"planted/world"
)

// case AddressInAReadOnlyTable
type kind struct {
	damage int32
	drops  []int32
}

var kinds = [...]kind{{1, []int32{3, 1}}, {2, []int32{5, 4}}, {3, []int32{9, 2}}}

func AddressInAReadOnlyTable(w *world.World, _ *rollback.Tick) {
	k := &kinds[w.Enemies[0].Kind]
	w.Score += int64(k.damage)
}

// case TablePointerReturnedAndPassedOn
func kindOf(e *world.Enemy) *kind { return &kinds[e.Kind] }

func hurt(e *world.Enemy, by *kind) { e.Health -= by.damage }

func TablePointerReturnedAndPassedOn(w *world.World, _ *rollback.Tick) {
	hurt(&w.Enemies[0], kindOf(&w.Enemies[1]))
}

// case PointerMethodThatOnlyReads
func (k *kind) worth() int32 { return k.drops[0] }

func PointerMethodThatOnlyReads(w *world.World, _ *rollback.Tick) { w.Gold += kinds[w.Wave%3].worth() }

// case ChangingACopyOfATableRow
func ChangingACopyOfATableRow(w *world.World, _ *rollback.Tick) {
	boosted := kinds[1]
	boosted.damage *= 2
	boosted.drops = slices.Clone(boosted.drops)
	slices.Sort(boosted.drops)
	w.Gold += boosted.damage + boosted.drops[0]
}

// case TableBuiltAtStartup
var squares [16]int32

func init() { buildSquares() }

func buildSquares() {
	for i := range squares {
		squares[i] = int32(i * i)
	}
}

func TableBuiltAtStartup(w *world.World, _ *rollback.Tick) { w.Gold += squares[w.Wave%16] }

// case TableOfFunctions
var behaviours = [...]func(*world.Enemy, *kind){hurt, func(e *world.Enemy, k *kind) { e.Y += k.damage }}

func TableOfFunctions(w *world.World, _ *rollback.Tick) {
	behaviours[w.Wave%2](&w.Enemies[5], &kinds[0])
}

// case ExportedTableThatOthersOnlyRead
func ExportedTableThatOthersOnlyRead(w *world.World, _ *rollback.Tick) {
	w.Gold += tuning.Prices[w.Wave%3]
}

// case SentinelError
var errPoor = errors.New("too little gold")

func buy(w *world.World) error {
	if w.Gold < 500 {
		return errPoor
	}
	w.Gold -= 500
	return nil
}

func SentinelError(w *world.World, _ *rollback.Tick) {
	if errors.Is(buy(w), errPoor) {
		w.Score--
	}
}

// case KeysCollectedAndSorted
var bonuses = map[string]int32{"speed": 2, "armour": 3, "luck": 5}

func KeysCollectedAndSorted(w *world.World, _ *rollback.Tick) {
	names := make([]string, 0, len(bonuses))
	for name := range bonuses {
		names = append(names, name)
	}
	sort.Strings(names)
	w.Gold += bonuses[names[0]]
}

// case KeysFilteredAndSorted
func KeysFilteredAndSorted(w *world.World, _ *rollback.Tick) {
	var names []string
	for name, bonus := range bonuses {
		if bonus > w.Wave%4 {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	w.Gold += bonuses[names[0]]
}

// case KeysCollectedByTheLibrary
func KeysCollectedByTheLibrary(w *world.World, _ *rollback.Tick) {
	names := slices.Collect(maps.Keys(bonuses))
	slices.Sort(names)
	w.Gold += bonuses[names[0]] + bonuses[slices.Sorted(maps.Keys(bonuses))[1]]
}

// case SumOverAMap
func SumOverAMap(w *world.World, _ *rollback.Tick) {
	for _, bonus := range bonuses {
		w.Score += int64(bonus)
	}
}

// case StableSort
func StableSort(w *world.World, _ *rollback.Tick) {
	slices.SortStableFunc(w.Enemies[:], func(a, b world.Enemy) int { return cmp.Compare(a.X, b.X) })
}

// case SortWithATieBreaker
func SortWithATieBreaker(w *world.World, _ *rollback.Tick) {
	sort.Slice(w.Enemies[:], func(i, j int) bool {
		a, b := w.Enemies[i], w.Enemies[j]
		if a.Y != b.Y {
			return a.Y < b.Y
		}
		return a.ID < b.ID
	})
}

// case SortByID
func SortByID(w *world.World, _ *rollback.Tick) {
	slices.SortFunc(w.Enemies[:], func(a, b world.Enemy) int { return int(a.ID - b.ID) })
}

// case SortOfPlainNumbers
func SortOfPlainNumbers(w *world.World, _ *rollback.Tick) {
	rolls := []int{w.Random.IntN(6), w.Random.IntN(6), w.Random.IntN(6)}
	sort.Slice(rolls, func(i, j int) bool { return rolls[i] > rolls[j] })
	w.Score += int64(rolls[0])
}

// case IntAsAnIndex
func IntAsAnIndex(w *world.World, _ *rollback.Tick) {
	const columns = 6
	w.Enemies[int(w.Wave%4)*columns+int(w.Enemies[0].Kind)].Health++
}

// case MaxIntAsAStartingValue
func MaxIntAsAStartingValue(w *world.World, _ *rollback.Tick) {
	least := math.MaxInt
	for _, e := range w.Enemies {
		least = min(least, int(e.X))
	}
	w.Score += int64(least)
}

// case HashInSizedIntegers
func HashInSizedIntegers(w *world.World, tick *rollback.Tick) {
	hash := uint32(w.Gold)*73856093 ^ uint32(tick.Frame)*19349663
	w.Enemies[int(hash%24)].Health++
	w.Enemies[int(w.Random.Uint64()%24)].Health--
}

// case CapToReuseABuffer
func resized(buffer []int32, size int) []int32 {
	if cap(buffer) < size {
		buffer = make([]int32, size)
	}
	return buffer[:size]
}

func CapToReuseABuffer(w *world.World, _ *rollback.Tick) {
	w.Score += int64(len(resized(nil, int(w.Wave))))
}

// case FloatConstant
func FloatConstant(w *world.World, _ *rollback.Tick) {
	const friction = fixed.Num(0.75 * 65536)
	w.Score += int64(fixed.Num(w.Gold).Mul(friction))
}

// case DurationsAndUTC
func DurationsAndUTC(w *world.World, tick *rollback.Tick) {
	played := time.Duration(tick.Frame) * time.Second / 60
	w.Score += int64(time.Unix(1_700_000_000, 0).UTC().Add(played).Hour())
}

// case GeneratorSeededFromTheState
func GeneratorSeededFromTheState(w *world.World, _ *rollback.Tick) {
	w.Score += rand.New(rand.NewPCG(w.Random.Uint64(), 0)).Int64N(6)
}

// case EffectOnTheFirstPass
func EffectOnTheFirstPass(w *world.World, tick *rollback.Tick) {
	var sounds rollback.Effects[int32]
	if tick.Pass == rollback.PassNew {
		sounds.Emit(tick, w.Wave)
	}
}

// case HelperThatAlsoDraws
func HelperThatAlsoDraws(w *world.World, _ *rollback.Tick) {
	if (ai.Bar{Full: 100, Now: w.Enemies[0].Health}).Low() {
		w.Score++
	}
}
