package main

import (
	"errors"
	"slices"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const (
	framesBeforeKO = 4 * fight.FramesPerSecond
	framesAfterKO  = 70
	// A super counts as this many blows, so that any finish with one beats any without.
	superScore = 100
)

// finish is the last seconds of a round that ends in a knockout.
type finish struct {
	match  *roster.Match
	states []fight.State
}

// bestFinish plays matches between different fighters on the last stage, and returns the finish with the highest score.
func bestFinish(content *roster.Roster, matches int) (best finish, err error) {
	fighters, stages := content.Fighters(), content.Stages()
	for seed := range matches {
		match, err := content.Match(fighters[0], fighters[1+seed%(len(fighters)-1)], stages[len(stages)-1])
		if err != nil {
			return best, err
		}
		for _, next := range finishes(match, uint64(seed)) {
			if next.score() > best.score() {
				best = next
			}
		}
	}
	if best.match == nil {
		return best, errors.New("no round ended in a knockout; play more matches")
	}
	return best, nil
}

func finishes(match *roster.Match, seed uint64) (all []finish) {
	state := fight.New(match)
	one, two := bot.New(match, 1, bot.Hard, seed), bot.New(match, 2, bot.Hard, seed)
	var states []fight.State
	for state.Phase != fight.MatchOver {
		state.Step(match, [2]fight.Input{one.Input(&state), two.Input(&state)})
		states = append(states, state)
	}
	for at := framesBeforeKO; at+framesAfterKO < len(states); at++ {
		if slices.ContainsFunc(states[at].Events(), func(event fight.Event) bool { return event.Kind == fight.EventKO }) {
			all = append(all, finish{match, states[at-framesBeforeKO : at+framesAfterKO]})
		}
	}
	return all
}

// score is higher the more both sides strike each other, and highest if a super comes near the end.
func (f *finish) score() int {
	var blows [2]int
	super := 0
	for i := range f.states {
		for _, event := range f.states[i].Events() {
			switch {
			case event.Kind == fight.EventHit || event.Kind == fight.EventCounterHit:
				blows[event.Side-1]++
			case event.Kind == fight.EventSuper && i > framesBeforeKO/2:
				super = superScore
			}
		}
	}
	return super + blows[0] + blows[1] + min(blows[0], blows[1])
}
