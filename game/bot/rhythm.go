package bot

// rhythm finds out whether the opponent starts moves at regular times. That shows a slow habit much sooner than
// counting its repeats does.
type rhythm struct {
	// frame counts those that the bot has seen.
	frame int32
	// starts are the frames on which their last moves and jumps began, oldest first.
	starts []int32
	// period is the frames from one repetition to the next, or 0 if they keep to none.
	period int32
}

// addStart notes a move or jump that began on the present frame.
func (r *rhythm) addStart() {
	const kept, fewestPairs, shortestPeriod = 12, 6, 16
	if len(r.starts) == kept {
		r.starts = append(r.starts[:0], r.starts[1:]...)
	}
	earlier, lastPeriod := r.starts, r.period
	r.starts, r.period = append(r.starts, r.frame), 0
	// A period must fit a third of all pairs of starts, which is far more than it would by chance.
	toBeat := max(fewestPairs, len(r.starts)*len(earlier)/2/3) - 1
	try := func(period int32) {
		if period < shortestPeriod {
			return
		}
		if pairs := r.pairsApart(period); pairs > toBeat {
			toBeat, r.period = pairs, period
		}
	}
	try(lastPeriod)
	for _, start := range earlier {
		try(r.frame - start)
	}
}

// pairsApart counts the pairs of starts that are a whole number of periods apart.
func (r *rhythm) pairsApart(period int32) (pairs int) {
	for i, later := range r.starts {
		for _, earlier := range r.starts[:i] {
			if (later-earlier)%period == 0 {
				pairs++
			}
		}
	}
	return pairs
}
