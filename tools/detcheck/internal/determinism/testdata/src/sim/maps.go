package sim

import (
	"maps"
	"slices"
	"sync"
)

type scores map[string]int

func mapOrder(m scores, shared *sync.Map, list []int) (sum int) {
	for name := range m { // want `ranges over a map: Go picks a new order.*use an array`
		sum = 31*sum + len(name)
	}
	for _, score := range m { // want `ranges over a map`
		sum += sum * score
	}
	for score := range maps.Values(m) { // want `order from maps.Values`
		sum += score
	}
	_ = slices.Collect(maps.Keys(m))                    // want `order from maps.Keys`
	_ = slices.Sorted(slices.Values(keep(maps.All(m)))) // want `order from maps.All`
	shared.Range(func(_, _ any) bool { return true })   // want `order from \(\*sync.Map\).Range`

	for range m {
		sum++
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		sum += m[name]
	}
	for _, n := range list {
		sum += n
	}
	_ = maps.Collect(maps.All(m))
	return sum
}

func keep[T any](T) []int { return nil }

func generic[M ~map[int]int](m M) (last int) {
	for last = range m { // want `ranges over a map`
	}
	return last
}
