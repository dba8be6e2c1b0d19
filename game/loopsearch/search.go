// Package loopsearch looks, in the real simulation, for ways in which one fighter can keep another from playing: a
// combo that only the system's combo_limit ends, and pressure in the corner that no guess gets out of.
// docs/fighter-format.md describes what counts as either.
//
// The search is random, with a seed. It keeps the best route to each kind of position that it has reached, and tries
// one more attack from the most promising. What it finds is real, but it can miss a route that needs rare timing.
//
// It is exported for the commands' sake, and its Go names are not promised to later releases.
package loopsearch

import (
	"context"
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

const (
	// LoopFrames is how long pressure must hold the defender to count as a loop.
	LoopFrames = 20 * fight.FramesPerSecond
	// longestCycle is the most contacts in a cycle that the search tries to repeat.
	longestCycle = 6
	// maxPositions bounds the memory of a search.
	maxPositions = 20_000
)

// Route is a sequence of attacks by side 1.
type Route struct {
	// Inputs are the attacker's, in order. A number alone is a jump.
	Inputs []string `json:"inputs"`
	Corner bool     `json:"corner"`
	// Hits counts blocked attacks too.
	Hits   int32 `json:"hits"`
	Damage int32 `json:"damage"`
	// Frames is the time from the first hit to the last, without the freeze of a super.
	Frames int32 `json:"frames"`
	// Endless marks an infinite or a loop.
	Endless bool `json:"endless"`
}

// Result is what side 1 of a match can do to side 2.
type Result struct {
	Fighters [2]string `json:"fighters"`
	// LongestCombo has the most hits, and StrongestCombo the most damage.
	LongestCombo   Route `json:"longest_combo"`
	StrongestCombo Route `json:"strongest_combo"`
	// LongestPressure is the longest time for which no guess gets the defender out.
	LongestPressure Route `json:"longest_pressure"`
}

// Search tries that many attacks for a combo, and as many for pressure. It fails only when ctx ends.
func Search(ctx context.Context, m *roster.Match, tries int, seed uint64) (Result, error) {
	combos, pressure := newSearch(m, comboGoal, seed), newSearch(m, pressureGoal, seed)
	for _, s := range []*search{combos, pressure} {
		for try := 0; try < tries && !s.longest.endless; try++ {
			if err := ctx.Err(); err != nil {
				return Result{}, err
			}
			s.tryOne()
		}
	}
	return Result{
		Fighters:     [2]string{m.Fighters[0].Name, m.Fighters[1].Name},
		LongestCombo: combos.longest.route(), StrongestCombo: combos.strongest.route(), LongestPressure: pressure.longest.route(),
	}, nil
}

// goal is what a search is for.
type goal uint8

const (
	comboGoal goal = iota
	pressureGoal
)

// link is the part of a route from one contact to the next, with the totals so far.
type link struct {
	previous             *link
	plan                 plan
	inputs               []string
	hits, damage, frames int32
	corner, endless      bool
}

func (l *link) route() Route {
	r := Route{Inputs: []string{}, Corner: l.corner, Hits: l.hits, Damage: l.damage, Frames: l.frames, Endless: l.endless}
	for ; l != nil; l = l.previous {
		r.Inputs = slices.Insert(r.Inputs, 0, l.inputs...)
	}
	return r
}

// lastPlans returns the plans of the last count links in order, or nil if the route is shorter.
func (l *link) lastPlans(count int) (plans []plan) {
	for ; len(plans) < count; l = l.previous {
		if l.previous == nil {
			return nil
		}
		plans = slices.Insert(plans, 0, l.plan)
	}
	return plans
}

// position is a state from which the search can go on.
type position struct {
	*link
	state fight.State
	// stance is how the defender waits for the next attack.
	stance stance
	tries  int32
}

type search struct {
	match    *roster.Match
	goal     goal
	random   fixed.Rand
	attacker attacker
	defender defender

	starts []*position
	// kinds has the best position of each kind, and groups the same ones by the attacker's move.
	kinds              map[positionKind]*position
	groups             [][]*position
	groupOf            map[roster.MoveID]int
	longest, strongest *link
}

func newSearch(m *roster.Match, g goal, seed uint64) *search {
	return &search{
		match: m, goal: g, random: fixed.NewRand(seed), attacker: newAttacker(m.Fighters[0]), defender: newDefender(m.Fighters[1]),
		starts: startingPositions(m, g), kinds: map[positionKind]*position{}, groupOf: map[roster.MoveID]int{},
		longest: &link{}, strongest: &link{},
	}
}

// tryOne tries a random plan from one position.
func (s *search) tryOne() {
	from := s.pick()
	from.tries++
	next, ok := s.play(from, s.attacker.randomPlan(&s.random, &from.state.Fighters[0], s.candidates(from)))
	if !ok || !s.improves(&next) || s.canEscape(from, &next) {
		return
	}
	s.keep(&next)
	for length := 1; length <= longestCycle; length++ {
		s.repeat(next, next.lastPlans(length))
	}
}

// candidates returns the commands that a plan may end with. A loop uses its moves again, so often it is one of the route's.
func (s *search) candidates(from *position) []int {
	const reuseShare = 3
	if s.random.IntN(reuseShare) == 0 {
		if plans := from.lastPlans(1 + s.random.IntN(1+s.random.IntN(longestCycle))); len(plans) > 0 && len(plans[0]) > 0 {
			return []int{plans[0][len(plans[0])-1].command}
		}
	}
	return s.attacker.commands
}

// pick gives each of the attacker's moves the same share of the tries. Among the positions that one move has led to, it
// prefers one that is far along its route and has not been tried much.
func (s *search) pick() *position {
	const startShare, rivals = 10, 3
	if len(s.groups) == 0 || s.random.IntN(startShare) == 0 {
		return s.starts[s.random.IntN(len(s.starts))]
	}
	promise := func(p *position) int32 { return 1000 * (2 + p.hits) / (8 + p.tries) }
	group := s.groups[s.random.IntN(len(s.groups))]
	best := group[s.random.IntN(len(group))]
	for range rivals {
		if other := group[s.random.IntN(len(group))]; promise(other) > promise(best) {
			best = other
		}
	}
	return best
}

// repeat plays a cycle of plans for as long as it works, so that a loop has to be found only once.
func (s *search) repeat(from position, cycle []plan) {
	for i := 0; len(cycle) > 0 && !s.longest.endless; i++ {
		next, ok := s.play(&from, cycle[i%len(cycle)])
		if !ok || s.canEscape(&from, &next) {
			return
		}
		s.keep(&next)
		from = next
	}
}

// exceeds reports whether one route is nearer the goal than another.
func (s *search) exceeds(a, b *link) bool {
	if s.goal == pressureGoal {
		return a.frames > b.frames
	}
	return a.hits > b.hits || a.hits == b.hits && a.damage > b.damage
}

func (s *search) improves(p *position) bool {
	old := s.kinds[kindOf(s.match, p)]
	return old == nil || s.exceeds(p.link, old.link) || s.goal == comboGoal && p.damage > s.strongest.damage
}

func (s *search) keep(p *position) {
	if s.goal == pressureGoal {
		// The bound on hits is for attacks that connect on every frame, or only during freezes.
		p.endless = p.frames >= LoopFrames || p.hits >= LoopFrames
	} else {
		p.endless = p.hits >= s.match.System.Combat.ComboLimit
	}
	if p.endless || s.exceeds(p.link, s.longest) {
		s.longest = p.link
	}
	if p.damage > s.strongest.damage {
		s.strongest = p.link
	}
	kind := kindOf(s.match, p)
	switch old := s.kinds[kind]; {
	case old == nil && len(s.kinds) < maxPositions:
		s.add(kind, *p)
	case old != nil && s.exceeds(p.link, old.link):
		*old = *p
	}
}

func (s *search) add(kind positionKind, p position) {
	group, known := s.groupOf[kind.move]
	if !known {
		group = len(s.groups)
		s.groupOf[kind.move], s.groups = group, append(s.groups, nil)
	}
	s.kinds[kind], s.groups[group] = &p, append(s.groups[group], &p)
}
