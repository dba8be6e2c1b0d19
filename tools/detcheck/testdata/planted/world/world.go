// Package world is a small sound game, to whose step each case adds one bug or one safe idiom.
package world

import (
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

type Enemy struct{ ID, Kind, Health, X, Y int32 }

type World struct {
	Score   int64
	Random  fixed.Rand
	Enemies [24]Enemy
	Gold    int32
	Wave    int32
}

type Step func(*World, *rollback.Tick)

func New(steps ...Step) rollback.Game {
	first := &World{Gold: 100}
	for i := range int32(len(first.Enemies)) {
		first.Enemies[i] = Enemy{ID: i, Kind: i % 3, Health: 100, X: i * 7 % 5, Y: i % 4}
	}
	game, err := rollback.Flat(first, func(w *World, tick *rollback.Tick) {
		for _, input := range tick.Inputs {
			w.Enemies[w.Random.IntN(len(w.Enemies))].X += int32(input&3) - 1
			w.Gold += int32(input) * 20
		}
		w.Wave = int32(tick.Frame / 100)
		for _, step := range steps {
			step(w, tick)
		}
	})
	if err != nil {
		panic(err)
	}
	return game
}
