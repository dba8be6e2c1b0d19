package rollback_test

import (
	"encoding/binary"
	"fmt"
	"log"

	"github.com/backstep/backstep/rollback"
)

// playLocally plays that many frames on one machine. Player 0 holds the input 1, and player 1 holds 2.
func playLocally(game rollback.Game, frames rollback.Frame) {
	session, err := rollback.NewSession(game, rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}, Frames: frames})
	if err != nil {
		log.Fatal(err)
	}
	for !session.Done() {
		session.Update(session.Next(), func(player rollback.Player) rollback.Input { return rollback.Input(player + 1) })
	}
}

// A small state of integers, arrays and structs needs nothing but its step.
func ExampleFlat() {
	type tug struct{ Rope int32 }
	var state tug
	game, err := rollback.Flat(&state, func(t *tug, tick *rollback.Tick) {
		t.Rope += int32(tick.Inputs[0]) - int32(tick.Inputs[1])
	})
	if err != nil {
		log.Fatal(err)
	}
	playLocally(game, 60)
	fmt.Println(state.Rope)
	// Output: -60
}

// Of this world's 4 MiB, a frame saves and hashes only the few pages that its step marks.
func ExampleTracked() {
	type world struct {
		Tiles [2048][2048]uint8
		Dug   int32
	}
	state := new(world)
	game, err := rollback.Tracked(state, func(w *world, tick *rollback.Tick) {
		for _, input := range tick.Inputs {
			tunnel := rollback.MarkSlice(tick, w.Tiles[tick.Frame%2048][input%256*8:][:8])
			for i := range tunnel {
				tunnel[i] = 1
			}
			*rollback.Mark(tick, &w.Dug) += int32(len(tunnel))
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	playLocally(game, 60)
	fmt.Println(state.Dug, state.Tiles[59][7], state.Tiles[59][8])
	// Output: 960 0 1
}

// emulator stands for an engine that has its own Save, and a slow one.
type emulator struct {
	cycles uint64
	saves  int
}

func (e *emulator) Step(*rollback.Tick) { e.cycles += 29_780 }

func (e *emulator) Save(buffer []byte) []byte {
	e.saves++
	return binary.LittleEndian.AppendUint64(buffer, e.cycles)
}

func (e *emulator) Load(snapshot []byte) { e.cycles = binary.LittleEndian.Uint64(snapshot) }

// The session saves the first state, and then one in ten.
func ExampleSparse() {
	machine := &emulator{}
	game, err := rollback.Sparse(machine, 10)
	if err != nil {
		log.Fatal(err)
	}
	playLocally(game, 600)
	fmt.Println(machine.saves, "saves")
	// Output: 61 saves
}

// Slices, strings, maps and pointers need no code to save them, and a difference is named by its key.
func ExampleReflected() {
	type hero struct {
		Bag   map[string]int32
		Trail []rollback.Frame
	}
	type party struct{ Heroes []*hero }
	state := party{Heroes: []*hero{{Bag: map[string]int32{}}, {Bag: map[string]int32{}}}}
	game, err := rollback.Reflected(&state, func(p *party, tick *rollback.Tick) {
		for player, hero := range p.Heroes {
			hero.Bag["gold"] += int32(tick.Inputs[player])
			hero.Trail = append(hero.Trail, tick.Frame)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	playLocally(game, 60)

	before := game.Save(nil)
	state.Heroes[1].Bag["gold"] = 999
	fmt.Println(rollback.Diff(game, before, game.Save(nil)))
	// Output: [Heroes[1].Bag["gold"]: 120 != 999]
}
