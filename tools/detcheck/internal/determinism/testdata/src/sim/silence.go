package sim

func silenced(m map[int]int) (sum int) {
	_ = &table[0] //detcheck:ignore an earlier release objected to this

	for _, n := range m { //detcheck:ignore a sum is the same in any order
		count += n // want `variable count`
	}
	//detcheck:ignore only the profiler reads it
	count++
	count++ // want `variable count`

	count++ /* want `gives no reason` `variable count` */ //detcheck:ignore

	sum++ /* want `no finding to silence` */ //detcheck:ignore it was a float once
	return sum
}

//detcheck:skip it runs before any match
func load(scale float64) { count = int(scale) }

//detcheck:skip
func skippedWithoutAReason() { count = 1 } // want `variable count`
