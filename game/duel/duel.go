// Package duel joins the fighting game to the library: it makes a fight a rollback.Game, restores
// one from a replay, and agrees on one with an opponent.
package duel

import (
	"encoding/json"
	"fmt"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Setup is what, besides its data, decides how a duel goes.
type Setup struct {
	// Endless starts a new fight whenever one is over, for runs of a given length.
	Endless bool `json:"endless,omitempty"`
}

// Duel is one fight.
type Duel struct {
	Data  *roster.Match
	Setup Setup
	State fight.State
	// Game steps State.
	Game rollback.Game
	// Effects, if set, is given the events of each step.
	Effects *rollback.Effects[fight.Event]
	Faults  Faults
	// NoKnockouts, which is for training, has each step use State.StepWithoutKnockouts and put its result in Spared.
	NoKnockouts bool
	Spared      [2]int32
}

// New returns a duel before its first frame.
func New(data *roster.Match, setup Setup) (*Duel, error) {
	d := &Duel{Data: data, Setup: setup, State: fight.New(data)}
	var err error
	d.Game, err = gameForRules(data.Rules(), &d.State, d.step)
	return d, err
}

func (d *Duel) step(state *fight.State, tick *rollback.Tick) {
	inputs := [2]fight.Input{fight.Input(tick.Inputs[0]), fight.Input(tick.Inputs[1])}
	if d.Spared = [2]int32{}; d.NoKnockouts {
		d.Spared = state.StepWithoutKnockouts(d.Data, inputs)
	} else {
		state.Step(d.Data, inputs)
	}
	d.Faults.inject(state, tick)
	if d.Effects != nil {
		for _, event := range state.Events() {
			d.Effects.Emit(tick, event)
		}
	}
	switch side, over := state.Result(); {
	case over && d.Setup.Endless:
		next := fight.New(d.Data)
		for i := range next.Fighters {
			next.Fighters[i].HitsLanded = state.Fighters[i].HitsLanded
		}
		*state = next
	case over:
		tick.End(rollback.Player(side - 1))
	}
}

// NewEffects returns a value for Duel.Effects. A rollback that only moves a hit does not replay it.
func NewEffects() *rollback.Effects[fight.Event] {
	return &rollback.Effects[fight.Event]{Same: func(a, b fight.Event) bool {
		a.X, a.Y = b.X, b.Y
		return a == b
	}}
}

// Input is what a player sends for what they hold. Opposite directions are cancelled here as they
// are in the fight, so that a pad file can say exactly what a replay holds.
func Input(held fight.Input) rollback.Input {
	const facingRight = 1
	return rollback.Input(fight.NewInput(held.Direction(facingRight), held.Buttons(), facingRight))
}

// Header describes the duel for a replay.
func (d *Duel) Header(players [2]string) replay.Header {
	header := replay.Header{
		Game: fight.GameID, Rules: d.Data.Rules(), Players: players[:],
		Layout: rollback.Fingerprint(d.Game), Data: d.Data.Encode(),
	}
	if d.Setup != (Setup{}) {
		header.Setup, _ = json.Marshal(d.Setup) // booleans always encode
	}
	return header
}

// FromHeader returns the duel that a replay starts from, with the data that is inside the replay.
func FromHeader(header replay.Header) (*Duel, error) {
	switch {
	case header.Group:
		return nil, fmt.Errorf("it is a group's replay, of the game %.80q with %d seats, and this program plays only 1v1 fights; open it with that game", header.Game, len(header.Players))
	case header.Game != fight.GameID || len(header.Players) != 2:
		return nil, fmt.Errorf("it is a replay of another game, %.80q with %d players", header.Game, len(header.Players))
	case header.Rules < fight.RulesVersion || header.Rules > roster.NewestRules():
		return nil, fmt.Errorf("it was played under rules version %d and this program knows up to %d, so update it", header.Rules, roster.NewestRules())
	}
	var setup Setup
	if len(header.Setup) > 0 {
		if err := json.Unmarshal(header.Setup, &setup); err != nil {
			return nil, fmt.Errorf("its setup is damaged: %w", err)
		}
	}
	data, err := roster.DecodeMatch(header.Data)
	if err != nil {
		return nil, fmt.Errorf("its gameplay data is unusable: %w", err)
	}
	d, err := New(data, setup)
	switch {
	case err != nil:
		return nil, err
	case data.Rules() != header.Rules:
		return nil, fmt.Errorf("it names rules version %d, but its gameplay data is for version %d", header.Rules, data.Rules())
	case header.Layout != 0 && header.Layout != rollback.Fingerprint(d.Game):
		return nil, fmt.Errorf("its checksums are not of the state that rules version %d has, so no release of this game recorded it", header.Rules)
	}
	return d, nil
}
