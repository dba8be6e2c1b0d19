// Package training is the logic of training mode, with no drawing: a fight against a dummy that can be
// measured, frozen, saved and loaded, and played across a simulated link. Time is passed in.
package training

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
	Behaviour Behaviour
	Link      Link
}

// Session is one player's training. It is not safe for concurrent use.
type Session struct {
	Options
	// side is the player's, from 0.
	side          int
	local, remote *simulation
	loop          *loop
	random        fixed.Rand
	saved         fight.State

	recording []fight.Input
	// newRecording is the one that is being made, if isRecording.
	newRecording []fight.Input
	isRecording  bool
	// script is a replay's inputs for the dummy, from the state's frame scriptFrom.
	script     []fight.Input
	scriptFrom int32
}

// New returns endless training for side 1, in the middle of the stage.
func New(data *roster.Match, seed uint64) (*Session, error) {
	s := &Session{Options: Options{Rules: Rules{Endless: true, FullMeter: true, FullGauges: true}, Link: Link{Delay: AutoDelay}}, random: fixed.NewRand(seed)}
	if err := s.build(data); err != nil {
		return nil, err
	}
	return s, s.Place(Middle)
}

// TakeOver returns a fight that goes on from a replay's state by the usual rules, with the player on
// side 1 or 2. The other side plays script, which starts at that state.
func TakeOver(data *roster.Match, state *fight.State, side int, script []fight.Input, seed uint64) (*Session, error) {
	s := &Session{
		Options: Options{Behaviour: Replay, Link: Link{Delay: AutoDelay}},
		side:    side - 1, random: fixed.NewRand(seed), saved: *state, script: script, scriptFrom: state.Frame,
	}
	if err := s.build(data); err != nil {
		return nil, err
	}
	return s, s.Load()
}

func (s *Session) build(data *roster.Match) error {
	for _, m := range [...]**simulation{&s.local, &s.remote} {
		fresh, err := duel.New(data, duel.Setup{})
		if err != nil {
			return err
		}
		if *m, err = newSimulation(fresh); err != nil {
			return err
		}
	}
	return nil
}

// Duel is the fight as the player's machine has it. Only SetData replaces it.
func (s *Session) Duel() *duel.Duel { return s.local.Duel }

// Stats measure that fight.
func (s *Session) Stats() *Stats { return &s.local.extra.Stats }

// Side is the player's, 1 or 2.
func (s *Session) Side() int { return s.side + 1 }

// Restart goes on from the present state with the present options.
func (s *Session) Restart() (err error) {
	s.local.extra.Random = fixed.NewRand(s.random.Uint64())
	s.remote.State, s.remote.extra = s.local.State, s.local.extra
	rules := s.Rules
	if s.isRecording {
		rules = Rules{Endless: rules.Endless, FullMeter: rules.FullMeter, FullGauges: rules.FullGauges}
	}
	for _, m := range [...]*simulation{s.local, s.remote} {
		m.rules = rules
		m.dummy = 1 - s.side
	}
	s.loop, err = s.newLoop()
	return err
}

// Advance lets time pass. It calls read for the player's input once for each new frame.
func (s *Session) Advance(elapsed time.Duration, read func() fight.Input) {
	const longest = 200 * time.Millisecond // so that a frozen window is not a lost connection
	s.loop.advance(s.loop.now+min(elapsed, longest), read)
}

// Step lets just enough time pass for one new frame.
func (s *Session) Step(read func() fight.Input) { s.loop.step(read) }

// Save notes the present state, in the middle of a combo too, for Load.
func (s *Session) Save() { s.saved = s.local.State }

// Load goes back to the saved state, and starts the dummy's recording again.
func (s *Session) Load() error {
	s.local.State = s.saved
	old := s.local.extra.Stats
	s.local.extra = extraState{}
	for side := range old.Sides {
		s.local.extra.Stats.Sides[side].Best = old.Sides[side].Best
	}
	s.newRecording = s.newRecording[:0]
	return s.Restart()
}

// StartPosition is a place to start from.
type StartPosition uint8

// The start positions.
const (
	Middle StartPosition = iota
	Swapped
	DummyCornered
	PlayerCornered
)

// Place saves and loads a state in which both fighters stand at a start position.
func (s *Session) Place(start StartPosition) error {
	data := s.local.Data
	wall := data.Stage.Width/2 - data.System.Arena.Margin
	half := data.Stage.Start / 2
	places := [...][2]fixed.Num{{-half, half}, {half, -half}, {wall - 2*half, wall}, {-wall, 2*half - wall}}[start]
	s.saved = standing(data, [2]fixed.Num{places[s.side], places[1-s.side]})
	return s.Load()
}

// standing returns the first frame of a round with the fighters as near to two places as they may be.
func standing(data *roster.Match, places [2]fixed.Num) fight.State {
	s := fight.New(data)
	travel := max(data.Stage.Width-data.System.Arena.View, 0) / 2
	s.Phase = fight.Fighting
	s.Camera = min(max((places[0]+places[1])/2, -travel), travel)
	one, two := &s.Fighters[0], &s.Fighters[1]
	one.Position.X, two.Position.X = places[0], places[1]
	if places[0] > places[1] {
		// A pad that remembered the other facing would read the first motion both ways round.
		one.Pad, two.Pad = two.Pad, one.Pad
		one.Facing, two.Facing = two.Facing, one.Facing
		one.Toward, two.Toward = two.Toward, one.Toward
	}
	return s
}

// SetData goes on with other data. A state refers to moves by index, which may have changed, so only the
// fighters' positions are kept, in both the present and the saved state.
func (s *Session) SetData(data *roster.Match) error {
	stand := func(s *fight.State) fight.State {
		return standing(data, [2]fixed.Num{s.Fighters[0].Position.X, s.Fighters[1].Position.X})
	}
	present := stand(&s.local.State)
	if err := s.build(data); err != nil {
		return err
	}
	if !slices.Contains(Reversals(data.Fighters[1-s.side]), s.Reversal) {
		s.Reversal = ""
	}
	if !slices.Contains(Escapes(data.Fighters[1-s.side]), s.Escape) {
		s.Escape = ""
	}
	s.local.State = present
	s.saved = stand(&s.saved)
	return s.Restart()
}

// StartRecording hands the dummy to the player, and records from their first input until StopRecording.
func (s *Session) StartRecording() error {
	s.newRecording = nil
	s.isRecording = true
	return s.Restart()
}

// RecordingProgress reports whether the player has the dummy, and how many frames have been recorded.
func (s *Session) RecordingProgress() (frames int, isRecording bool) {
	return len(s.newRecording), s.isRecording
}

// StopRecording ends a recording and has the dummy play it. An empty one leaves the last as it was.
func (s *Session) StopRecording() error {
	s.isRecording = false
	if len(s.newRecording) > 0 {
		s.recording = s.newRecording
		s.newRecording = nil
		s.Behaviour = Recording
	}
	return s.Restart()
}

// Behaviours returns those that can be chosen now.
func (s *Session) Behaviours() []Behaviour {
	all := []Behaviour{Stand, Crouch, Jump, Wander, EasyBot, NormalBot, HardBot}
	if len(s.recording) > 0 {
		all = append(all, Recording)
	}
	if len(s.script) > 0 {
		all = append(all, Replay)
	}
	return all
}

func (s *Session) recordInput(input fight.Input) fight.Input {
	if (input != 0 || len(s.newRecording) > 0) && len(s.newRecording) < MaxRecordingFrames {
		s.newRecording = append(s.newRecording, facing(input, &s.local.State.Fighters[1-s.side]))
	}
	return input
}
