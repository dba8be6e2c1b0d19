package loot

// case MapOrderTwoPackagesAway
var drops = map[string]int32{"sword": 100, "shield": 80}

func Any() int32 {
	for _, worth := range drops {
		return worth
	}
	return 0
}

// case CounterInAHelper
var lastID int32

func NextID() int32 {
	lastID++
	return lastID
}
