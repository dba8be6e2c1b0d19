package sim

import (
	"encoding/gob"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"os"
	"weak"

	"github.com/backstep/backstep/rollback"
)

type arena struct {
	Gold   [2]int32
	Bag    map[string]int32
	Random rand.PCG
	Steps  int `rollback:"-"`
}

var sounds rollback.Effects[string]

func newArena() {
	_, _ = os.ReadFile("arena.toml")
	rollback.Reflected(&arena{}, (*arena).step)
}

func (a *arena) step(tick *rollback.Tick) {
	sounds.Emit(tick, "bell")
	if tick.Pass == 0 {
		a.Steps++
		for _, gold := range a.Gold {
			if gold == 0 {
				continue
			}
			println(gold)
		}
	}
	if tick.Confirmed { // want `Tick.Confirmed decides a change of the state, at .*tick.go:\d+: each machine`
		a.Gold[0]++
	}
	if tick.Confirmed && a.Gold[0] > 9 { // want `Tick.Confirmed decides`
		tick.End(0)
	}
	switch tick.Pass { // want `Tick.Pass decides`
	case 0:
		println(a.Random.Uint64())
	}
	if tick.Pass == 2 { // want `Tick.Pass decides`
		return
	}
	a.Gold[1] = 0
	_, _ = os.ReadFile("cheats") // want `asks about this machine through os.ReadFile`
}

func (a *arena) hiddenRanges(out *gob.Encoder) (last string) {
	maps.DeleteFunc(a.Bag, func(_ string, count int32) bool { a.Gold[0] += count; return count == 0 })
	maps.DeleteFunc(a.Bag, func(string, int32) bool { return a.Random.Uint64()%2 == 0 }) // want `order from maps.DeleteFunc`
	maps.DeleteFunc(a.Bag, func(name string, _ int32) bool { last = name; return true }) // want `order from maps.DeleteFunc`
	_ = out.Encode(a.Gold)
	_ = out.Encode(a) // want `order from \(\*encoding/gob.Encoder\).Encode`
	return last
}

func unsteady(target weak.Pointer[arena], hash maphash.Hash) {
	_ = target.Value() // want `depends on the garbage collector`
	_ = hash.Sum64()   // want `random numbers from \(\*hash/maphash.Hash\).Sum64`
}

func countFrom(n int) func() int { return func() int { n++; return n } }

func adder(n int) func(int) int { return func(m int) int { m += n; return m } }

var nextSerial = countFrom(0) // want `keeps n in the closure nextSerial, which changes it at`

var addTwo = adder(2)
