package pool_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/pool"
	"github.com/backstep/backstep/rollback/synctest"
)

type enemy struct {
	Health int32
	Leader pool.Handle[enemy]
}

type world struct {
	Enemies pool.Pool[enemy, [16]pool.Slot[enemy]]
	Target  pool.Handle[enemy]
}

func Example() {
	type Enemy struct{ Health int32 }
	var state struct {
		Enemies pool.Pool[Enemy, [512]pool.Slot[Enemy]]
		Target  pool.Handle[Enemy]
	}
	state.Target, _ = state.Enemies.Add(Enemy{Health: 1})
	state.Enemies.Add(Enemy{Health: 5})

	for handle, enemy := range state.Enemies.All() {
		enemy.Health--
		if enemy.Health == 0 {
			state.Enemies.Remove(handle)
		}
	}
	state.Enemies.Add(Enemy{Health: 9}) // takes the target's slot

	_, alive := state.Enemies.Get(state.Target)
	fmt.Println(state.Enemies.Len(), "enemies; the target is alive:", alive)
	// Output: 2 enemies; the target is alive: false
}

func TestAHandleNamesItsOwnValueUntilThatIsRemoved(t *testing.T) {
	var numbers pool.Pool[int, [8]pool.Slot[int]]
	random, live := fixed.NewRand(1), map[pool.Handle[int]]int{}
	issued := []pool.Handle[int]{{}, {Index: 8, Generation: 1}, {Index: 1 << 31, Generation: 1}}
	for value := range 3000 {
		switch choice := random.IntN(100); {
		case choice == 0:
			numbers.Clear()
			clear(live)
		case choice < 40:
			handle, added := numbers.Add(value)
			require.Equal(t, len(live) < 8, added)
			require.Equal(t, added, !slices.Contains(issued, handle))
			if added {
				live[handle] = value
				issued = append(issued, handle)
			}
		default:
			handle := issued[max(len(issued)-1-random.IntN(16), 0)]
			_, there := live[handle]
			require.Equal(t, there, numbers.Remove(handle))
			delete(live, handle)
		}
		listed := map[pool.Handle[int]]int{}
		for handle, number := range numbers.All() {
			got, _ := numbers.Get(handle)
			require.Same(t, number, got)
			listed[handle] = *number
		}
		require.Equal(t, live, listed)
		require.Equal(t, len(live), numbers.Len())
	}
	for _, handle := range issued {
		_, want := live[handle]
		_, got := numbers.Get(handle)
		require.Equal(t, want, got)
	}
}

func TestALoopSeesWhatItAddsOnlyInLaterSlots(t *testing.T) {
	var letters pool.Pool[rune, [4]pool.Slot[rune]]
	a, _ := letters.Add('a')
	letters.Add('b')
	c, _ := letters.Add('c')
	seen := ""
	for _, letter := range letters.All() {
		seen += string(*letter)
		if *letter == 'b' {
			letters.Remove(c)
			letters.Remove(a)
			letters.Add('x')
			letters.Add('y')
		}
	}
	assert.Equal(t, "aby", seen)
}

func step(w *world, tick *rollback.Tick) {
	if tick.Inputs[0]&1 != 0 {
		w.Target, _ = w.Enemies.Add(enemy{Health: int32(tick.Inputs[1]), Leader: w.Target})
	}
	for handle, e := range w.Enemies.All() {
		if _, led := w.Enemies.Get(e.Leader); !led {
			e.Health--
		}
		if e.Health < 0 {
			w.Enemies.Remove(handle)
		}
	}
}

func TestAPoolRollsBackInAFlatStateWithoutAllocating(t *testing.T) {
	var state, decoded world
	game, err := rollback.Flat(&state, step)
	require.NoError(t, err)
	_, err = synctest.Run(game, 300, synctest.Random(1, 7), synctest.Config{})
	require.NoError(t, err)

	tick := &rollback.Tick{Inputs: []rollback.Input{1, 2}}
	assert.Zero(t, testing.AllocsPerRun(20, func() { game.Step(tick) }))

	require.Positive(t, state.Enemies.Len())
	text, err := json.Marshal(state)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &decoded))
	assert.Equal(t, state, decoded)
}
