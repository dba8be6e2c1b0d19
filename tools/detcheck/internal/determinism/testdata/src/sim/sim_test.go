package sim

import "time"

func testsMayDoAnything() float64 {
	count++
	return time.Since(started).Seconds()
}
