package tournament

import (
	"cmp"
	"slices"
	"strconv"
)

// Part is one section of a bracket, ready to be drawn.
type Part struct {
	Section Section
	// Rounds are in order, and none is empty.
	Rounds [][]Set
}

// Arrange groups sets by section and round. It leaves out a set that was Skipped.
func Arrange(sets []Set) (parts []Part) {
	for _, set := range sets {
		if set.State == Skipped {
			continue
		}
		at := slices.IndexFunc(parts, func(part Part) bool { return part.Section == set.Section })
		if at < 0 {
			at, parts = len(parts), append(parts, Part{Section: set.Section})
		}
		rounds := parts[at].Rounds
		if len(rounds) == 0 || rounds[len(rounds)-1][0].Round != set.Round {
			rounds = append(rounds, nil)
		}
		rounds[len(rounds)-1] = append(rounds[len(rounds)-1], set)
		parts[at].Rounds = rounds
	}
	return parts
}

// Compare orders entrants for a table: first those who are still in, by their sets, and then the others by place.
func (e Entrant) Compare(other Entrant) int {
	if e.Place > 0 || other.Place > 0 {
		return cmp.Compare(e.Place, other.Place)
	}
	return cmp.Or(cmp.Compare(other.Won, e.Won), cmp.Compare(e.Lost, other.Lost))
}

// Remark says how a set stands, unless it was simply played or has yet to be called.
func (s Set) Remark() string {
	return cmp.Or(s.Decision.Title(), map[SetState]string{Called: "Called", Playing: "Live"}[s.State])
}

// ScoreText is what a bracket shows beside the entrant with index 0 or 1: their wins, or W for a set won with none.
func (s Set) ScoreText(index int) string {
	switch {
	case s.State == Waiting:
		return ""
	case s.Winner == index+1 && s.Score[index] == 0:
		return "W"
	}
	return strconv.Itoa(s.Score[index])
}
