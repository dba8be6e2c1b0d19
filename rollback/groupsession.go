package rollback

import (
	"errors"
	"fmt"
	"slices"
)

const (
	// MaxGroupWindow is the most frames that a GroupSession predicts.
	MaxGroupWindow = 60
	// GroupCheckFrames is the spacing of a group's checksums, and of the states that a GroupSession can go back to.
	// It is exported only for netplay, and may change.
	GroupCheckFrames = sparseCheckFrames

	// rewindFrames and MaxGroupWindow, with the frames since the last check, fit in the ring.
	rewindFrames = 2 * GroupCheckFrames
	// audibleFrames is how far behind the closed frames a new frame may be, and still have its effects played.
	audibleFrames = 15
)

// GroupConfig sets up a GroupSession, and may change with it. Games use netplay.GroupConfig.
type GroupConfig struct {
	// Seats is from 1 to MaxGroupSeats.
	Seats int
	// Window, up to MaxGroupWindow, is how many frames may be predicted.
	Window int
	// Predict, if set, gives a seated player's input for a frame that is not closed, from the last closed one, which
	// is age frames older. Otherwise that is repeated. This is how local inputs take effect at once.
	Predict func(frame Frame, player Player, last Input, age int) Input
	// Check, if set, is told the checksum after each confirmed multiple of GroupCheckFrames.
	Check func(frames Frame, checksum uint64)
}

// GroupSession keeps a game ahead of the frames that a server closes. It predicts the frames that are still
// open, and rolls back when a closed one differs. Unlike a [Session] it has neither packets nor pacing:
// netplay.Group adds those. Games use that: a GroupSession is exported only for netplay, and may change.
type GroupSession struct {
	game   Game
	config GroupConfig
	states stateStore
	progress

	limit      Frame
	oldest     Frame        // the first state that is kept
	closed     []GroupFrame // from oldest on
	lastInputs []Input      // of the last closed frame; nil if none has come since the session began or went back
	predicted  [ringFrames][MaxGroupSeats]Input
	firstWrong Frame
	heard      Frame  // the most frames that were confirmed before the session went back
	checksum   uint64 // of the last confirmed state that has one

	tick      Tick
	stepping  bool // stays set if the step panics
	winner    Player
	standings []Standing
	stats     Stats
}

// NewGroupSession starts from the game's present state, which is that before frame 0.
func NewGroupSession(game Game, config GroupConfig) (*GroupSession, error) {
	switch {
	case game == nil:
		return nil, errors.New("rollback: NewGroupSession needs a game")
	case config.Seats < 1 || config.Seats > MaxGroupSeats:
		return nil, fmt.Errorf("rollback: %d seats: a group has 1 to %d", config.Seats, MaxGroupSeats)
	case config.Window < 0 || config.Window > MaxGroupWindow:
		return nil, fmt.Errorf("rollback: window %d is outside 0 to %d", config.Window, MaxGroupWindow)
	}
	s := &GroupSession{game: game, config: config, limit: never}
	s.states, _ = newStore(game)
	s.startAt(0)
	return s, nil
}

func (s *GroupSession) startAt(frames Frame) {
	s.oldest, s.closed = frames, nil
	s.checksum = s.states.start(frames)
	s.goBackTo(frames)
}

func (s *GroupSession) goBackTo(frames Frame) {
	s.heard = max(s.heard, s.confirmed)
	s.confirmed, s.current, s.end = frames, frames, never
	s.firstWrong, s.lastInputs = never, nil
	s.closed = s.closed[:frames-s.oldest]
	clear(s.ring[:])
}

// Frame is the number of frames that the game's state is after, or would be if it had not ended.
func (s *GroupSession) Frame() Frame { return s.current }

// Confirmed is how many of them were simulated as they were closed.
func (s *GroupSession) Confirmed() Frame { return s.confirmed }

// Closed is the number of the frame that Add takes next.
func (s *GroupSession) Closed() Frame { return s.oldest + Frame(len(s.closed)) }

// Add takes the next closed frame, which must have an input for each seat, and keeps its slices. Call Correct
// or Advance before the game is next drawn.
func (s *GroupSession) Add(closed GroupFrame) {
	frame := s.Closed()
	if frame < s.current && (len(closed.Joins)+len(closed.Commands) > 0 || !slices.Equal(closed.Inputs, s.predictionOf(frame))) {
		s.firstWrong = min(s.firstWrong, frame)
	}
	s.closed, s.lastInputs = append(s.closed, closed), closed.Inputs
}

func (s *GroupSession) predictionOf(frame Frame) []Input {
	return s.predicted[frame&(ringFrames-1)][:s.config.Seats]
}

// Correct rolls back if a closed frame differs from its prediction, and confirms what it can.
func (s *GroupSession) Correct() {
	if from := s.firstWrong; from < s.end {
		s.simulateAgain(from)
		s.stats.Rollbacks++
		s.stats.LastRollback = int(s.current - from)
		s.stats.RollbackFrames += s.stats.LastRollback
		s.stats.MaxRollback = max(s.stats.MaxRollback, s.stats.LastRollback)
	}
	s.firstWrong = never
	s.confirm()
}

func (s *GroupSession) simulateAgain(from Frame) {
	s.end = never
	for frame := s.states.load(from); frame < s.current; frame++ {
		s.simulate(frame, PassResimulated)
	}
	s.confirmed = min(s.confirmed, s.end-1) // a sparse game repeats confirmed frames too, and if damaged may end among them
}

// Advance calls Correct, and simulates one more frame. It reports false if the window is used up, the match is over,
// or there is no closed frame yet to predict from.
func (s *GroupSession) Advance() bool {
	s.Correct()
	ahead := int(s.current - s.Closed())
	if s.over() || ahead >= s.config.Window || ahead >= 0 && s.lastInputs == nil {
		return false
	}
	pass := PassNew
	if -ahead > audibleFrames || ahead < 0 && s.current < s.heard {
		pass, s.resumed = PassRebuilt, max(s.resumed, s.current+1)
	}
	s.simulate(s.current, pass)
	s.current++
	s.confirm()
	return true
}

// simulate steps the game through a frame. Past a predicted ending it does not, but time goes on, so that
// nothing is lost if the ending is rolled back.
func (s *GroupSession) simulate(frame Frame, pass Pass) {
	isClosed := frame < s.Closed()
	var inputs GroupFrame
	if isClosed {
		inputs = s.closed[frame-s.oldest]
	} else {
		inputs.Inputs = s.predict(frame)
	}
	s.steps++
	s.at(frame).step = s.steps
	if frame >= s.end {
		return
	}
	s.tick.SetGroupFrame(frame, inputs, pass)
	s.tick.Confirmed, s.tick.progress = isClosed, &s.progress
	s.stepping = true
	s.game.Step(&s.tick)
	s.stepping = false
	if s.tick.ended || frame+1 == s.limit {
		s.end, s.standings = frame+1, s.tick.Standings()
		s.winner, _ = s.tick.Ended()
	}
	s.states.save(frame+1, frame+1 == s.end)
}

func (s *GroupSession) predict(frame Frame) []Input {
	inputs := s.predictionOf(frame)
	copy(inputs, s.lastInputs)
	for player, last := range inputs {
		if last != Absent && s.config.Predict != nil {
			inputs[player] = s.config.Predict(frame, Player(player), last, int(frame-s.Closed())+1)
		}
	}
	return inputs
}

func (s *GroupSession) confirm() {
	whole, _ := s.states.(*wholeStore)
	for upTo := min(s.Closed(), s.current, s.end); s.confirmed < upTo; {
		if whole != nil && s.confirmed%GroupCheckFrames != 0 {
			whole.release(s.confirmed) // nothing goes back to this state any more
		}
		s.confirmed++
		checked := s.confirmed%GroupCheckFrames == 0
		if checked || s.over() || whole == nil {
			checksum, _ := s.states.confirm(s.confirmed)
			if checked || s.over() {
				s.checksum = checksum
			}
		}
		if checked {
			s.check()
		}
	}
}

func (s *GroupSession) check() {
	if s.config.Check != nil {
		s.config.Check(s.confirmed, s.checksum)
	}
	if oldest := s.confirmed - rewindFrames; oldest > s.oldest {
		s.states.settle(oldest)
		s.closed = slices.Delete(s.closed, 0, int(oldest-s.oldest))
		s.oldest = oldest
	}
}

// Rewind puts the game in its state after that many frames, and forgets the closed frames from there on. It
// reports false, and does nothing, unless that is one of the last three confirmed multiples of GroupCheckFrames.
func (s *GroupSession) Rewind(frames Frame) bool {
	if frames%GroupCheckFrames != 0 || frames < s.oldest || frames > s.confirmed {
		return false
	}
	atEnd := frames == s.end
	s.states.repair(frames)
	s.goBackTo(frames)
	if atEnd {
		s.end = frames
	}
	return true
}

// Adopt replaces the game's state by a snapshot from after that many frames, which must be a multiple of
// GroupCheckFrames, and forgets every closed frame.
func (s *GroupSession) Adopt(frames Frame, snapshot []byte) error {
	if frames < 0 || frames%GroupCheckFrames != 0 {
		return fmt.Errorf("rollback: a group's snapshot is from a multiple of %d frames, not from %d", GroupCheckFrames, frames)
	}
	if frames >= s.limit {
		return fmt.Errorf("rollback: the snapshot is from after %d frames, but the match ends after %d", frames, s.limit)
	}
	if err := checkSnapshot(WithStep(s.game, s.game.Step), snapshot); err != nil {
		return err
	}
	s.states.stop()
	s.game.Load(snapshot)
	s.startAt(frames)
	return nil
}

// Limit ends the match after that many frames, unless the step ends it sooner. It reports false, and does nothing,
// if that many are confirmed already or the match is over.
func (s *GroupSession) Limit(frames Frame) bool {
	if frames <= s.confirmed || s.over() {
		return false
	}
	if last := min(frames, s.limit); frames != s.limit && last <= s.current {
		s.firstWrong = min(s.firstWrong, last-1)
	}
	s.limit = frames
	return true
}

// Result is how the match ended, with a standing for each seat. Its outcome is OutcomeNone until the last
// frame is confirmed. The game is then in its last state.
func (s *GroupSession) Result() (Result, []Standing) {
	if !s.over() {
		return Result{Winner: NoPlayer}, nil
	}
	result := Result{Outcome: OutcomeFinished, Winner: s.winner, Frames: s.end, Checksum: s.checksum}
	if !s.winnerExists() {
		result.Winner = NoPlayer
	}
	return result, s.standings
}

func (s *GroupSession) winnerExists() bool {
	return s.winner >= NoPlayer && int(s.winner) < s.config.Seats
}

// Err reports a step that has panicked, after which the session must not be advanced. It also reports one that has
// named a winner who does not exist. The match is then finished, with no winner.
func (s *GroupSession) Err() error {
	switch {
	case s.stepping:
		return fmt.Errorf("rollback: the step panicked on frame %d", s.tick.Frame)
	case s.over() && !s.winnerExists():
		return fmt.Errorf("rollback: the step named player %d as the winner, but there are %d seats, numbered from 0", s.winner, s.config.Seats)
	}
	return nil
}

// Panicked reports whether the step has, and what led up to it: that many closed frames, and then the predicted ones.
func (s *GroupSession) Panicked() (closed Frame, predicted []GroupFrame, panicked bool) {
	if !s.stepping {
		return 0, nil, false
	}
	for frame := s.Closed(); frame <= s.tick.Frame; frame++ {
		predicted = append(predicted, GroupFrame{Inputs: slices.Clone(s.predictionOf(frame))})
	}
	return min(s.Closed(), s.tick.Frame+1), predicted, true
}

// Stats has the fields that concern prediction and rollbacks.
func (s *GroupSession) Stats() Stats {
	stats := s.stats
	stats.Predicted = int(max(s.current-s.Closed(), 0))
	return stats
}
