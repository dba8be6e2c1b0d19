package fight_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// masher gives random input: any value at all, mixed with whole commands and with walking in,
// without which fighters seldom meet.
type masher struct {
	random fixed.Rand
	data   *roster.Fighter
	queue  []fight.Input
}

func newMashers(m *roster.Match, seed uint64) [2]masher {
	return [2]masher{{random: fixed.NewRand(2 * seed), data: m.Fighters[0]}, {random: fixed.NewRand(2*seed + 1), data: m.Fighters[1]}}
}

func (p *masher) next(toward int8) fight.Input {
	hold := func(in fight.Input, frames int) {
		p.queue = append(p.queue, slices.Repeat([]fight.Input{in}, frames)...)
	}
	for len(p.queue) == 0 {
		switch p.random.IntN(4) {
		case 0:
			hold(fight.Input(p.random.Uint64()), 1+p.random.IntN(6))
		case 1:
			hold(fight.NewInput(roster.Direction(1+p.random.IntN(9)), 0, toward), p.random.IntN(20))
		case 2:
			hold(fight.NewInput(6, 0, toward), p.random.IntN(20))
		case 3:
			if len(p.data.Commands) == 0 {
				continue
			}
			c := p.data.Commands[p.random.IntN(len(p.data.Commands))]
			hold(0, 1)
			for i, direction := range c.Motion {
				hold(fight.NewInput(direction, 0, toward), 1)
				if c.Charge && i == 0 {
					hold(fight.NewInput(direction, 0, toward), 45)
				}
			}
			if !c.Chord {
				c.Buttons &= -c.Buttons
			}
			p.queue[len(p.queue)-1] |= fight.NewInput(5, c.Buttons, toward)
		}
	}
	in := p.queue[0]
	p.queue = p.queue[1:]
	return in
}

func mash(players *[2]masher, s *fight.State) [2]fight.Input {
	return [2]fight.Input{players[0].next(s.Fighters[0].Toward), players[1].next(s.Fighters[1].Toward)}
}

// pairings returns every ordered pair of the built-in fighters and the test fighter.
func pairings(tb testing.TB) []*roster.Match {
	tb.Helper()
	content, err := roster.Builtin()
	require.NoError(tb, err)
	fighters := []*roster.Fighter{kitMatch(tb).Fighters[0]}
	var stages []*roster.Match
	for i, name := range content.Fighters() {
		m, err := content.Match(name, name, content.Stages()[i%len(content.Stages())])
		require.NoError(tb, err)
		fighters, stages = append(fighters, m.Fighters[0]), append(stages, m)
	}
	var matches []*roster.Match
	for _, one := range fighters {
		for _, two := range fighters {
			m := *stages[len(matches)%len(stages)]
			m.Fighters = [2]*roster.Fighter{one, two}
			matches = append(matches, &m)
		}
	}
	return matches
}

// skylinePairings returns every ordered pair of the second game's fighters.
func skylinePairings(tb testing.TB) (matches []*roster.Match) {
	tb.Helper()
	content, err := roster.Load(assets.Pack("skyline"))
	require.NoError(tb, err)
	for _, one := range content.Fighters() {
		for _, two := range content.Fighters() {
			m, err := content.Match(one, two, content.Stages()[0])
			require.NoError(tb, err)
			matches = append(matches, m)
		}
	}
	return matches
}

func bothGames(tb testing.TB) []*roster.Match {
	tb.Helper()
	return append(pairings(tb), skylinePairings(tb)...)
}

func title(m *roster.Match) string { return m.Fighters[0].Name + "_" + m.Fighters[1].Name }

// mirrored returns s with the sides swapped and the stage turned round.
func mirrored(s fight.State) fight.State {
	s.Fighters[0], s.Fighters[1] = s.Fighters[1], s.Fighters[0]
	s.Entities[0], s.Entities[1] = s.Entities[1], s.Entities[0]
	for i, e := range s.Events() {
		s.EventList[i].Side = 3 - e.Side
	}
	return flipped(s)
}

// flipped returns s with the stage turned round.
func flipped(s fight.State) fight.State {
	s.Camera = -s.Camera
	for i := range s.Fighters {
		f := &s.Fighters[i]
		f.Position.X, f.Velocity.X, f.Slide, f.Facing, f.Toward = -f.Position.X, -f.Velocity.X, -f.Slide, -f.Facing, -f.Toward
		for j := range f.Pad.Runs {
			f.Pad.Runs[j].Facing *= -1
		}
		for j := range s.Entities[i] {
			e := &s.Entities[i][j]
			e.Position.X, e.Velocity.X, e.Facing = -e.Position.X, -e.Velocity.X, -e.Facing
		}
		for j := range f.Projectiles {
			projectile := &f.Projectiles[j]
			projectile.Position.X, projectile.Velocity.X, projectile.Facing = -projectile.Position.X, -projectile.Velocity.X, -projectile.Facing
		}
	}
	for i, e := range s.Events() {
		e.X, e.Facing = -e.X, -e.Facing
		s.EventList[i] = e
	}
	return s
}

// bySide orders the events, which are listed side 1 first within each stage of a step.
func bySide(s fight.State) fight.State {
	slices.SortStableFunc(s.Events(), func(a, b fight.Event) int { return cmp.Compare(a.Side, b.Side) })
	return s
}

// playMirrored plays a match beside its mirror image, and returns its end.
func playMirrored(t *testing.T, m *roster.Match, seed uint64) fight.State {
	t.Helper()
	swapped := *m
	swapped.Fighters = [2]*roster.Fighter{m.Fighters[1], m.Fighters[0]}
	s, twin, players := fight.New(m), fight.New(&swapped), newMashers(m, seed)
	for s.Phase != fight.MatchOver {
		inputs := mash(&players, &s)
		s.Step(m, inputs)
		twin.Step(&swapped, [2]fight.Input{inputs[1].Mirrored(), inputs[0].Mirrored()})
		if want, got := bySide(mirrored(s)), bySide(twin); want != got {
			require.Equal(t, want, got, "seed %d, frame %d", seed, s.Frame)
		}
		requireInRange(t, &s, m, seed)
	}
	return s
}

func requireInRange(t *testing.T, s *fight.State, m *roster.Match, seed uint64) {
	if fault := outOfRange(s, m); fault != "" || s.Frame > longestMatch {
		t.Helper()
		t.Fatalf("seed %d, frame %d: %s\n%+v", seed, s.Frame, cmp.Or(fault, "no end"), *s)
	}
}

const longestMatch = 3 * 120 * fight.FramesPerSecond

func TestSwappingThePlayersMirrorsEveryFrame(t *testing.T) {
	for _, m := range bothGames(t) {
		t.Run(title(m), func(t *testing.T) {
			for seed := range uint64(4) {
				end := playMirrored(t, m, seed)
				require.Positive(t, end.Hits())
			}
		})
	}
}

func playFlipped(t *testing.T, m *roster.Match, seed uint64) {
	t.Helper()
	s, players := fight.New(m), newMashers(m, seed)
	for s.Phase != fight.MatchOver {
		twin, inputs := flipped(s), mash(&players, &s)
		s.Step(m, inputs)
		twin.Step(m, [2]fight.Input{inputs[0].Mirrored(), inputs[1].Mirrored()})
		// Each round begins with side 1 on the left.
		if s.Phase != fight.Intro && flipped(s) != twin {
			require.Equal(t, flipped(s), twin, "%s, frame %d", title(m), s.Frame)
		}
	}
}

// A rule such as "side 1 goes left" survives swapping and mirroring together, but not this.
func TestLeftAndRightPlayAlike(t *testing.T) {
	for seed, m := range bothGames(t) {
		playFlipped(t, m, uint64(seed))
	}
}

func playLevel(t *testing.T, m *roster.Match, seed uint64) {
	t.Helper()
	s, players := fight.New(m), newMashers(m, seed)
	for s.Phase != fight.MatchOver {
		in := players[0].next(s.Fighters[0].Toward)
		s.Step(m, [2]fight.Input{in, in.Mirrored()})
		if want, got := bySide(mirrored(s)), bySide(s); want != got {
			require.Equal(t, want, got, "%s, seed %d, frame %d", title(m), seed, s.Frame)
		}
	}
}

// Exact ties are rare under random input, and they are where a side gets favoured.
func TestMirroredPlayStaysLevel(t *testing.T) {
	for _, m := range bothGames(t) {
		for seed := uint64(0); seed < 8 && m.Fighters[0] == m.Fighters[1]; seed++ {
			playLevel(t, m, seed)
		}
	}
}

// outOfRange returns what is wrong with a state, whatever the data, or "".
func outOfRange(s *fight.State, m *roster.Match) string {
	arena := &m.System.Arena
	for i := range s.Fighters {
		f := &s.Fighters[i]
		switch {
		case f.Health < 0 || f.Health > m.Fighters[i].Health:
			return "health"
		case f.Meter < 0 || f.Meter > m.System.Combat.MaxMeter:
			return "meter"
		case f.Position.X.Abs() > m.Stage.Width/2-arena.Margin, f.Position.Y < 0, f.Position.Y > arena.Ceiling:
			return "position"
		case (f.Position.X - s.Camera).Abs() > arena.View/2-arena.Margin+1:
			return "place in view"
		case f.Combo > m.System.Combat.ComboLimit+roster.MaxProjectiles+int32(len(m.Fighters[1-i].Entities))*roster.MaxEntities:
			return "combo"
		case f.Action == fight.Held && s.Fighters[1-i].Action != fight.Throwing:
			return "held by no one"
		case s.Phase > fight.Fighting && f.Health == 0 && f.Action != fight.Launched && f.Action != fight.KnockedDown:
			return "up with no health"
		}
		for index, v := range m.Fighters[i].Variables {
			if f.Variables[index] < v.Min || f.Variables[index] > v.Max {
				return "variable " + v.Name
			}
		}
		for j := range s.Entities[i] {
			if at := s.Entities[i][j].Position; max(at.X.Abs(), at.Y.Abs()) > 6000*fixed.One {
				return "entity's position"
			}
		}
	}
	return ""
}

func TestAMillionRandomFramesStayInRangeAndEnd(t *testing.T) {
	t.Run("backstep", func(t *testing.T) { playAMillionFrames(t, pairings(t)) })
	t.Run("skyline", func(t *testing.T) { playAMillionFrames(t, skylinePairings(t)) })
}

func playAMillionFrames(t *testing.T, matches []*roster.Match) {
	t.Helper()
	const longestBusy = 6 * fight.FramesPerSecond
	var frames, hits int
	var longestCombo int32
	for seed := uint64(0); frames < 1_000_000; seed++ {
		m := matches[int(seed)%len(matches)]
		s, players := fight.New(m), newMashers(m, seed)
		var busy [2]int
		for ; s.Phase != fight.MatchOver; frames++ {
			s.Step(m, mash(&players, &s))
			fault := outOfRange(&s, m)
			for i := range s.Fighters {
				// A fighter who starts a move, or is hit again, on the first free frame is not stuck.
				f := &s.Fighters[i]
				if busy[i]++; f.Free() || s.Phase != fight.Fighting || f.Frame <= 1 && f.Presses > 0 || f.Combo == 1 && f.Frame == 0 {
					busy[i] = 0
				}
				if busy[i] > longestBusy {
					fault = "stuck"
				}
				longestCombo = max(longestCombo, f.Combo)
			}
			if fault != "" || s.Frame > longestMatch {
				t.Fatalf("%s, seed %d, frame %d: %s\n%+v", title(m), seed, s.Frame, cmp.Or(fault, "no end"), s)
			}
		}
		hits += s.Hits()
	}
	t.Logf("%d frames, %d hits, longest combo %d", frames, hits, longestCombo)
}

func TestTheStateIsSmallAndFlat(t *testing.T) {
	// binary.Size refuses pointers, maps, strings and platform-sized integers.
	packed, size := binary.Size(fight.State{}), int(reflect.TypeFor[fight.State]().Size())
	assert.Positive(t, packed)
	assert.LessOrEqual(t, size, 8<<10)
	assert.Less(t, size-packed, 64, "the state has too much padding; put larger fields before smaller ones")
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, m := range bothGames(t) {
		inputs := recordBots(m)
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			s := fight.New(m)
			for _, in := range inputs {
				s.Step(m, in)
			}
		}), title(m))
	}
}

// Replays hold only inputs, so the same inputs must give the same fight in every release and on
// every processor. If this fails, put the change under a new rules version: see CONTRIBUTING.md.
func TestTheRulesOfVersionOneNeverChange(t *testing.T) {
	m, digest := kitMatch(t), sha256.New()
	for seed := range uint64(20) {
		s, players := fight.New(m), newMashers(m, seed)
		for s.Phase != fight.MatchOver {
			s.Step(m, mash(&players, &s))
			for i := range s.Fighters {
				f := &s.Fighters[i]
				require.NoError(t, binary.Write(digest, binary.LittleEndian,
					[]int32{int32(f.Position.X), int32(f.Position.Y), f.Health, f.Meter}))
			}
		}
	}
	assert.Equal(t, 1, fight.RulesVersion)
	assert.Equal(t, "fdf812b64b8e343d", fmt.Sprintf("%.8x", digest.Sum(nil)))
}
