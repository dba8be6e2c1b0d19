package fight_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// The rules are tested on the fighter of the format's golden files, whose numbers never change.
var loadKit = sync.OnceValues(func() (*roster.Roster, error) { return roster.Load(os.DirFS("../roster/testdata/format1")) })

const (
	fullHealth = 1000
	touching   = 50
	wall       = 655
)

func kitMatch(tb testing.TB) *roster.Match {
	tb.Helper()
	content, err := loadKit()
	require.NoError(tb, err)
	m, err := content.Match("kit", "kit", "floor")
	require.NoError(tb, err)
	return m
}

// fixture is a round under way, driven by scripts.
type fixture struct {
	fight.State
	t        *testing.T
	match    *roster.Match
	one, two *fight.Fighter
	events   []fight.Event
	// moves are the names of those that each side has begun.
	moves [2][]string
}

// newFixture puts side 1 at X 0 and side 2 a gap to the right.
func newFixture(t *testing.T, gap int) *fixture {
	t.Helper()
	return fixtureOf(t, kitMatch(t), gap)
}

func fixtureOf(t *testing.T, m *roster.Match, gap int) *fixture {
	t.Helper()
	r := &fixture{t: t, match: m}
	r.State = fight.New(r.match)
	r.one, r.two = &r.Fighters[0], &r.Fighters[1]
	r.until(func() bool { return r.Phase == fight.Fighting }, "")
	r.place(0, gap)
	return r
}

func (r *fixture) place(one, two int) {
	r.one.Position.X, r.two.Position.X = fixed.FromInt(one), fixed.FromInt(two)
	r.Camera = min(max(fixed.FromInt((one+two)/2), -360*fixed.One), 360*fixed.One)
}

// script reads words such as "2 3 6L 5*10": the stick as seen on screen, buttons, and frames.
func script(text string) []fight.Input {
	var inputs []fight.Input
	for word := range strings.FieldsSeq(text) {
		word, times, _ := strings.Cut(word, "*")
		frames, _ := strconv.Atoi(times)
		in := fight.NewInput(roster.Direction(word[0]-'0'), 0, 1)
		for _, letter := range word[1:] {
			in |= fight.Light << strings.IndexRune("LMHSKD", letter)
		}
		inputs = append(inputs, slices.Repeat([]fight.Input{in}, max(frames, 1))...)
	}
	return inputs
}

func (r *fixture) step(inputs [2]fight.Input) {
	before := r.Fighters
	r.Step(r.match, inputs)
	r.events = append(r.events, r.Events()...)
	for i := range r.Fighters {
		f := &r.Fighters[i]
		if f.Action == fight.Perform && (f.Move != before[i].Move || f.Frame < before[i].Frame) {
			r.moves[i] = append(r.moves[i], f.Performing(r.match.Fighters[i]).Name)
		}
	}
}

// play runs both scripts to the end of the longer. The shorter goes on in neutral.
func (r *fixture) play(one, two string) *fixture {
	scripts := [2][]fight.Input{script(one), script(two)}
	for frame := range max(len(scripts[0]), len(scripts[1])) {
		var inputs [2]fight.Input
		for i, s := range scripts {
			if frame < len(s) {
				inputs[i] = s[frame]
			}
		}
		r.step(inputs)
	}
	return r
}

// until repeats side 1's script until done, and returns how many times.
func (r *fixture) until(done func() bool, one string) (times int) {
	r.t.Helper()
	for ; !done(); times++ {
		require.Less(r.t, times, 2000, "it never happened")
		if one == "" {
			one = "5"
		}
		r.play(one, "")
	}
	return times
}

func (r *fixture) untilTwoIs(action fight.Action, one string) int {
	r.t.Helper()
	return r.until(func() bool { return r.two.Action == action }, one)
}

// settle waits until both fighters are free on the ground.
func (r *fixture) settle() *fixture {
	r.t.Helper()
	r.until(func() bool { return r.one.Free() && r.two.Free() && !r.one.Airborne() && !r.two.Airborne() }, "")
	return r
}

func (r *fixture) count(kind fight.EventKind) (n int) {
	for _, event := range r.events {
		if event.Kind == kind {
			n++
		}
	}
	return n
}

// lost returns the health that each side has lost.
func (r *fixture) lost() [2]int32 {
	return [2]int32{fullHealth - r.one.Health, fullHealth - r.two.Health}
}

func (r *fixture) gap() int { return (r.two.Position.X - r.one.Position.X).Int() }

func inFlight(f *fight.Fighter) (n int) {
	for _, projectile := range f.Projectiles {
		if projectile.Hits > 0 {
			n++
		}
	}
	return n
}
