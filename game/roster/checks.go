package roster

// The checks here are of how a fighter's moves fit together.

// checkClashes reports a move that another with the same input always beats.
func (f *Fighter) checkClashes(readers []moveReader, priorities []int32) {
	for i := range f.Commands {
		loser := &f.Commands[i]
		for j := range i {
			winner := &f.Commands[j]
			a, b := &f.Moves[winner.Move], &f.Moves[loser.Move]
			if a != b && winner.clashes(loser) && !a.FollowUp && !b.FollowUp && a.Cost == b.Cost &&
				a.Stances == b.Stances && priorities[winner.Move] == priorities[loser.Move] {
				readers[loser.Move].table.Failf("input",
					"input %s also starts %s; change one, or tell them apart by cost, stance or priority", loser.Text, a.Name)
			}
		}
	}
}

// branches returns the moves that m can change to without an input, NoMove among them.
func (m *Move) branches() []MoveID {
	branches := m.automaticBranches()
	for i := range m.Hits {
		branches = append(branches, m.Hits[i].OnHit)
	}
	for _, counter := range m.Counters {
		branches = append(branches, counter.Then)
	}
	return branches
}

// checkReachable reports moves that nothing leads to.
func (f *Fighter) checkReachable(readers []moveReader) {
	var branched, cancelled Set
	for id := range f.Moves {
		for _, branch := range f.Moves[id].branches() {
			if branch != NoMove {
				branched.Add(int(branch))
			}
		}
		for _, cancel := range f.Moves[id].Cancels {
			for word := range cancelled {
				cancelled[word] |= cancel.Into[word]
			}
		}
	}
	for id, r := range readers {
		switch {
		case branched.Has(id):
		case !r.hasInput:
			r.table.Failf("input", "nothing starts this move; give it an input, or name it in another move")
		case r.move.FollowUp && !cancelled.Has(id):
			r.table.Failf("follow_up", "no move cancels into this follow-up; name it in a cancel")
		}
	}
}

// automaticBranches are those that need no input from either player. A loop of on_hit is not among
// them, since the combo limit ends it.
func (m *Move) automaticBranches() []MoveID {
	branches := []MoveID{m.Next, m.OnLand}
	for i := range m.Hits {
		branches = append(branches, m.Hits[i].OnBlock)
	}
	return branches
}

// checkLoops reports moves that lead back to themselves, which would trap a fighter.
func (f *Fighter) checkLoops(readers []moveReader) {
	for start := range f.Moves {
		var seen Set
		var visit func(id MoveID)
		visit = func(id MoveID) {
			for _, next := range f.Moves[id].automaticBranches() {
				if next != NoMove && !seen.Has(int(next)) {
					seen.Add(int(next))
					visit(next)
				}
			}
		}
		visit(MoveID(start))
		if seen.Has(start) {
			readers[start].table.Failf("next", "next, on_land or on_block lead back to this move, so it never ends; break the loop")
		}
	}
}
