package roster

import "slices"

// The checks here are of how a fighter's parts fit together.

// checkClashes reports a move that another with the same input always beats.
func (r *fighterReader) checkClashes() {
	commands := r.fighter.Commands
	for i := range commands {
		for j := range i {
			loser, winner := &commands[i], &commands[j]
			if r.moves[loser.Move].shared {
				// The fighter's own file is the one to change.
				loser, winner = winner, loser
			}
			a, b := &r.moves[winner.Move], &r.moves[loser.Move]
			if a != b && winner.clashes(loser) && a.priority == b.priority && a.move.startsLike(b.move) {
				b.table.Failf("input", "input %s also starts %s; change one, or tell them apart by cost, stance or priority", loser.Text, a.move.Name)
			}
		}
	}
}

// startsLike reports whether nothing but its input keeps m from starting whenever other can.
func (m *Move) startsLike(other *Move) bool {
	return !m.FollowUp && !other.FollowUp && m.Cost == other.Cost && m.Stances == other.Stances && m.Entity == other.Entity &&
		m.From == other.From && slices.Equal(m.Costs, other.Costs) && m.If == nil && other.If == nil
}

// checkReachable reports moves that nothing leads to. A mechanic's may be there for fighters to name.
func (r *fighterReader) checkReachable() {
	var cancelled Set
	for id := range r.moves {
		for _, cancel := range r.moves[id].move.Cancels {
			for word := range cancelled {
				cancelled[word] |= cancel.Into[word]
			}
		}
	}
	for id, m := range r.moves {
		switch {
		case r.branched.Has(id) || m.shared:
		case !m.hasInput:
			m.table.Failf("input", "nothing starts this move; give it an input, or name it in another move")
		case m.move.FollowUp && !cancelled.Has(id):
			m.table.Failf("follow_up", "no move cancels into this follow-up; name it in a cancel")
		case m.entity != 0 && r.fighter.Entities[m.entity-1].Idle == NoMove && !cancelled.Has(id):
			m.table.Warnf("input", "the entity never takes this input; give the entity an idle move, or name this one in a cancel")
		}
	}
}

// automaticBranches are those that need no input from either player. A loop of on_hit is not among
// them, since the combo limit ends it.
func (m *Move) automaticBranches() []int {
	branches := []int{int(m.Next), int(m.OnLand)}
	for i := range m.Hits {
		branches = append(branches, int(m.Hits[i].OnBlock))
	}
	return branches
}

// leadsBack reports whether start can be reached from itself. A negative successor is none.
func leadsBack(start int, successors func(int) []int) bool {
	var seen Set
	var visit func(int)
	visit = func(from int) {
		for _, next := range successors(from) {
			if next >= 0 && !seen.Has(next) {
				seen.Add(next)
				visit(next)
			}
		}
	}
	visit(start)
	return seen.Has(start)
}

// checkLoops reports moves that lead back to themselves, which would trap a fighter. An entity may loop.
func (r *fighterReader) checkLoops() {
	for id, m := range r.moves {
		if m.entity == 0 && leadsBack(id, func(id int) []int { return r.fighter.Moves[id].automaticBranches() }) {
			m.table.Failf("next", "next, on_land or on_block lead back to this move, so it never ends; break the loop")
		}
	}
}

// checkReactionLoops reports reactions that would never end. One with per_combo ends any loop that it is in.
func (r *fighterReader) checkReactionLoops() {
	following := func(index int) []int {
		if reaction := &r.fighter.Reactions[index]; reaction.PerCombo == 0 {
			return []int{int(reaction.Next) - 1, int(reaction.OnWall) - 1, int(reaction.OnFloor) - 1}
		}
		return nil
	}
	for index, t := range r.reactionTables {
		if leadsBack(index, following) {
			t.Failf("", "next, on_wall or on_floor lead back to this reaction, so it never ends; break the loop, or set per_combo")
		}
	}
}
