package bugs

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"

	"github.com/backstep/backstep/rollback"

	"planted/world"
)

// case UnstableSort
func UnstableSort(w *world.World, _ *rollback.Tick) {
	sort.Slice(w.Enemies[:], func(i, j int) bool { return w.Enemies[i].X < w.Enemies[j].X })
	w.Enemies[0].Health--
}

// case UnstableSortByANamedFunction
func weakerFirst(a, b world.Enemy) int {
	if a.Health < b.Health {
		return -1
	}
	if a.Health > b.Health {
		return 1
	}
	return 0
}

func UnstableSortByANamedFunction(w *world.World, _ *rollback.Tick) {
	slices.SortFunc(w.Enemies[:], weakerFirst)
	w.Enemies[0].Health++
}

// case UnstableSortByAnInterface
type byRow []world.Enemy

func (r byRow) Len() int           { return len(r) }
func (r byRow) Swap(i, j int)      { r[i], r[j] = r[j], r[i] }
func (r byRow) Less(i, j int) bool { return r[i].Y < r[j].Y }

func UnstableSortByAnInterface(w *world.World, _ *rollback.Tick) { sort.Sort(byRow(w.Enemies[:])) }

// case UnstableSortByTwoKeysThatTie
func UnstableSortByTwoKeysThatTie(w *world.World, _ *rollback.Tick) {
	slices.SortFunc(w.Enemies[:], func(a, b world.Enemy) int { return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X)) })
	w.Enemies[0].Health--
}

// case MapKeysSortedByValue
func MapKeysSortedByValue(w *world.World, _ *rollback.Tick) {
	threat := map[int32]int32{}
	for _, e := range w.Enemies {
		threat[e.ID] = e.X
	}
	ids := slices.SortedStableFunc(maps.Keys(threat), func(a, b int32) int { return cmp.Compare(threat[a], threat[b]) })
	w.Score += int64(ids[0])
}

// case MapKeysUsedBeforeTheirSort
func MapKeysUsedBeforeTheirSort(w *world.World, _ *rollback.Tick) {
	var kinds []int32
	for kind := range map[int32]bool{0: true, 1: true, 2: true} {
		kinds = append(kinds, kind)
	}
	if w.Wave > 50 {
		w.Enemies[0].Kind = kinds[0]
	}
	slices.Sort(kinds)
}

// case MapLoopThatDrawsRandomNumbers
func MapLoopThatDrawsRandomNumbers(w *world.World, _ *rollback.Tick) {
	for _, damage := range map[string]int{"fire": 3, "ice": 9} {
		w.Score += int64(w.Random.IntN(damage))
	}
}

// case UnseededCriticalHit
func UnseededCriticalHit(w *world.World, _ *rollback.Tick) {
	if rand.IntN(100_000) == 0 {
		w.Score += 50
	}
}

// case ParallelUpdate
func ParallelUpdate(w *world.World, _ *rollback.Tick) {
	var group sync.WaitGroup
	var lock sync.Mutex
	for i := range 2 {
		group.Go(func() {
			lock.Lock()
			defer lock.Unlock()
			w.Enemies[i].Y = int32(w.Random.IntN(9))
		})
	}
	group.Wait()
}
