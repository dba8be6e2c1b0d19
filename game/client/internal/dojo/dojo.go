// Package dojo is training without its picture: a fight against a dummy that can be measured, stopped,
// put back, and played across a simulated link. Time is passed in.
package dojo

import (
	"slices"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// Options are what a player can change. They take effect at the next Restart.
type Options struct {
	Rules
	Conduct Conduct
	Link    Link
}

// Dojo is one player's training. It is not safe for concurrent use.
type Dojo struct {
	Options
	// side is the player's, from 0.
	side      int
	near, far *machine
	rig       *rig
	dice      fixed.Rand
	saved     fight.State

	recording []fight.Input
	// take is the recording that is being made, if taking.
	take   []fight.Input
	taking bool
	// script is a replay's inputs for the dummy, from the state's frame scriptFrom.
	script     []fight.Input
	scriptFrom int32
}

// New returns endless training for side 1, in the middle of the stage.
func New(data *roster.Match, seed uint64) (*Dojo, error) {
	d := &Dojo{Options: Options{Rules: Rules{Endless: true, FullMeter: true}, Link: Link{Delay: AutoDelay}}, dice: fixed.NewRand(seed)}
	if err := d.build(data); err != nil {
		return nil, err
	}
	return d, d.Place(Middle)
}

// TakeOver returns a fight that goes on from a replay's state by the usual rules, with the player on
// side 1 or 2. The other side plays script, which starts at that state.
func TakeOver(data *roster.Match, state *fight.State, side int, script []fight.Input, seed uint64) (*Dojo, error) {
	d := &Dojo{
		Options: Options{Conduct: Replay, Link: Link{Delay: AutoDelay}},
		side:    side - 1, dice: fixed.NewRand(seed), saved: *state, script: script, scriptFrom: state.Frame,
	}
	if err := d.build(data); err != nil {
		return nil, err
	}
	return d, d.Load()
}

func (d *Dojo) build(data *roster.Match) error {
	for _, m := range [...]**machine{&d.near, &d.far} {
		fresh, err := duel.New(data, duel.Setup{})
		if err != nil {
			return err
		}
		if *m, err = newMachine(fresh); err != nil {
			return err
		}
	}
	return nil
}

// Duel is the fight as the player's machine has it. Only Swap replaces it.
func (d *Dojo) Duel() *duel.Duel { return d.near.Duel }

// Gauges measure that fight.
func (d *Dojo) Gauges() *Gauges { return &d.near.notes.Gauges }

// Side is the player's, 1 or 2.
func (d *Dojo) Side() int { return d.side + 1 }

// Restart goes on from the present state with the present options.
func (d *Dojo) Restart() (err error) {
	d.near.notes.Dice = fixed.NewRand(d.dice.Uint64())
	d.far.State, d.far.notes = d.near.State, d.near.notes
	rules := d.Rules
	if d.taking {
		rules = Rules{Endless: rules.Endless, FullMeter: rules.FullMeter}
	}
	for _, m := range [...]*machine{d.near, d.far} {
		m.rules, m.dummy = rules, 1-d.side
	}
	d.rig, err = d.newRig()
	return err
}

// Advance lets time pass. It calls read for the player's input once for each new frame.
func (d *Dojo) Advance(elapsed time.Duration, read func() fight.Input) {
	const longest = 200 * time.Millisecond // so that a frozen window is not a lost connection
	d.rig.advance(d.rig.now+min(elapsed, longest), read)
}

// Step lets just enough time pass for one new frame.
func (d *Dojo) Step(read func() fight.Input) { d.rig.step(read) }

// Save notes the present state, in the middle of a combo too, for Load.
func (d *Dojo) Save() { d.saved = d.near.State }

// Load goes back to the saved state, and starts the dummy's recording again.
func (d *Dojo) Load() error {
	d.near.State = d.saved
	old := d.near.notes.Gauges
	d.near.notes = notes{}
	for side := range old.Sides {
		d.near.notes.Gauges.Sides[side].Best = old.Sides[side].Best
	}
	d.take = d.take[:0]
	return d.Restart()
}

// Spot is a place to start from.
type Spot uint8

// The spots.
const (
	Middle Spot = iota
	Swapped
	DummyCornered
	PlayerCornered
)

// Place saves and loads a state in which both fighters stand at a spot.
func (d *Dojo) Place(spot Spot) error {
	data := d.near.Data
	wall, half := data.Stage.Width/2-data.System.Arena.Margin, data.Stage.Start/2
	places := [...][2]fixed.Num{{-half, half}, {half, -half}, {wall - 2*half, wall}, {-wall, 2*half - wall}}[spot]
	d.saved = standing(data, [2]fixed.Num{places[d.side], places[1-d.side]})
	return d.Load()
}

// standing returns the first frame of a round with the fighters as near to two places as they may be.
func standing(data *roster.Match, places [2]fixed.Num) fight.State {
	s := fight.New(data)
	travel := max(data.Stage.Width-data.System.Arena.View, 0) / 2
	s.Phase, s.Camera = fight.Fighting, min(max((places[0]+places[1])/2, -travel), travel)
	one, two := &s.Fighters[0], &s.Fighters[1]
	if one.Position.X, two.Position.X = places[0], places[1]; places[0] > places[1] {
		// A pad that remembered the other facing would read the first motion both ways round.
		one.Facing, one.Toward, one.Pad, two.Facing, two.Toward, two.Pad = two.Facing, two.Toward, two.Pad, one.Facing, one.Toward, one.Pad
	}
	return s
}

// Swap goes on with other data. A state names moves by their places, which may have changed, so only
// where the fighters stand is kept, of the saved state too.
func (d *Dojo) Swap(data *roster.Match) error {
	stand := func(s *fight.State) fight.State {
		return standing(data, [2]fixed.Num{s.Fighters[0].Position.X, s.Fighters[1].Position.X})
	}
	present := stand(&d.near.State)
	if err := d.build(data); err != nil {
		return err
	}
	if !slices.Contains(Reversals(data.Fighters[1-d.side]), d.Reversal) {
		d.Reversal = ""
	}
	d.near.State, d.saved = present, stand(&d.saved)
	return d.Restart()
}

// Record hands the dummy to the player, and records from their first input until Keep.
func (d *Dojo) Record() error {
	d.take, d.taking = nil, true
	return d.Restart()
}

// Taking reports whether the player has the dummy, and how many frames have been recorded.
func (d *Dojo) Taking() (frames int, taking bool) { return len(d.take), d.taking }

// Keep ends a recording and has the dummy play it. An empty one leaves the last as it was.
func (d *Dojo) Keep() error {
	if d.taking = false; len(d.take) > 0 {
		d.recording, d.take, d.Conduct = d.take, nil, Recording
	}
	return d.Restart()
}

// Conducts returns those that can be chosen now.
func (d *Dojo) Conducts() []Conduct {
	all := []Conduct{Stand, Crouch, Jump, Wander, EasyBot, NormalBot, HardBot}
	if len(d.recording) > 0 {
		all = append(all, Recording)
	}
	if len(d.script) > 0 {
		all = append(all, Replay)
	}
	return all
}

func (d *Dojo) note(input fight.Input) fight.Input {
	if (input != 0 || len(d.take) > 0) && len(d.take) < MaxRecordingFrames {
		d.take = append(d.take, facing(input, &d.near.State.Fighters[1-d.side]))
	}
	return input
}
