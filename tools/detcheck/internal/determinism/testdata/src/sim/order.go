package sim

import (
	"cmp"
	"maps"
	"slices"
	"sort"
)

type unit struct{ ID, Speed, Grid int }

func sorts(units []unit, order, speeds []int) {
	slices.SortFunc(units, func(a, b unit) int { return a.Speed - b.Speed })              // want `sorts by one key with slices.SortFunc.*stable`
	slices.SortFunc(units, func(a, b unit) int { return cmp.Compare(a.Grid, b.Grid) })    // want `sorts by one key`
	sort.Slice(order, func(i, j int) bool { return speeds[order[i]] < speeds[order[j]] }) // want `sorts by one key`

	slices.SortFunc(order, cmp.Compare)
	slices.SortFunc(order, func(a, b int) int { return b - a })
	sort.Sort(sort.Reverse(sort.IntSlice(order)))
	slices.SortFunc(units, func(a, b unit) int {
		if by := cmp.Compare(a.Speed, b.Speed); by != 0 {
			return by
		}
		return a.ID - b.ID
	})
}

func loopsThatShowTheOrder(m, inverse map[int]int, names map[int]string) (keys []int, text string, sum int) {
	for key := range m { // want `ranges over a map`
		keys = append(keys, key)
	}
	sort.Slice(keys, func(i, j int) bool { return m[keys[i]] < m[keys[j]] }) // want `sorts by one key`
	for key := range m {                                                     // want `ranges over a map`
		if len(keys) < 3 {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for key := range m { // want `ranges over a map`
		keys = append(keys, key)
	}
	if sum > 0 {
		slices.Sort(keys)
	}
	for key, value := range m { // want `ranges over a map`
		inverse[value] = key
	}
	for _, name := range names { // want `ranges over a map`
		text += name
	}
	for key := range m { // want `ranges over a map`
		sum += key
		break
	}
	for key := range m { // want `ranges over a map`
		inverse[key] = sum
		sum++
	}
	keys = slices.Collect(maps.Keys(m)) // want `order from maps.Keys`
	return keys, text, sum
}

func loopsThatDoNot(m, other map[int]int) (keys []int, sum int) {
	for key, value := range m {
		if value == 0 {
			delete(m, key)
			continue
		}
		other[key] = 2 * value
		sum += value
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys, sum
}

func extremesAndSearches(m map[int]int, units map[int]*unit) (most, least, bits, which int, found bool) {
	for _, value := range m {
		most = max(most, value)
		if value < least {
			least = value
		}
		bits |= value
	}
	for _, value := range m {
		if value > 3 {
			found = true
			break
		}
	}
	for _, value := range m {
		if value > 3 {
			return 0, 0, 0, 0, true
		}
	}

	for key, value := range m { // want `ranges over a map`
		if value > most {
			most, which = value, key
		}
	}
	for key, value := range m { // want `ranges over a map`
		most = max(most, value)
		most += key
	}
	for key, value := range m { // want `ranges over a map`
		most = max(most, value)
		if most == value {
			which += key
		}
	}
	for key, value := range m { // want `ranges over a map`
		most = max(key, value)
	}
	for key, value := range m { // want `ranges over a map`
		if value > 3 {
			which = key
			break
		}
	}
	for _, u := range units { // want `ranges over a map`
		if u.Speed > 3 {
			u.Speed = 0
			break
		}
	}
	for key, value := range m { // want `ranges over a map`
		if value > 3 {
			return key, 0, 0, 0, true
		}
	}
	return most, least, bits, which, found
}
