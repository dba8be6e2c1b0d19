package synctest

import (
	"bytes"
	"fmt"

	"github.com/backstep/backstep/rollback"
)

// steadySaves is how often Save is repeated before a failure is blamed on anything else. Go gives a
// small map its usual order up to seven times in eight, so a few tries would prove nothing.
const steadySaves = 256

type frameInputs [rollback.MaxGroupSeats]rollback.Input

// given is what a step is given for a frame. Only a group has joins and commands.
type given struct {
	inputs   frameInputs
	joins    []rollback.Join
	commands []rollback.Command
}

func (g *given) frame(players int) rollback.GroupFrame {
	return rollback.GroupFrame{Inputs: g.inputs[:players], Joins: g.joins, Commands: g.commands}
}

// ending is what a step passed to Tick.End, and in a group the standings that it left.
type ending struct {
	winner    rollback.Player
	ended     bool
	standings [rollback.MaxGroupSeats]rollback.Standing
}

func (e ending) String() string {
	if !e.ended {
		return "not called"
	}
	if e.winner == rollback.NoPlayer {
		return "End(NoPlayer)"
	}
	return fmt.Sprintf("End(%d)", e.winner)
}

// subject checks that a game keeps the contract of rollback.Game. The game only ever sees copies of the test's
// records, so no bug of its own can spoil the evidence.
type subject struct {
	game    rollback.Game
	players int
	isGroup bool
	tick    rollback.Tick
	given   given
	saved   []byte // what Save last returned
	lent    []byte // what it returned before this frame's rollbacks, which must outlast them
	loaded  []byte // what Load was last given
}

func (s *subject) step(frame rollback.Frame, what *given, pass rollback.Pass) (end ending) {
	s.given = what.clone()
	if s.isGroup {
		s.tick.SetGroupFrame(frame, s.given.frame(s.players), pass)
	} else {
		s.tick = rollback.Tick{Frame: frame, Inputs: s.given.inputs[:s.players], Pass: pass}
	}
	s.tick.Confirmed = pass != rollback.PassResimulated
	s.game.Step(&s.tick)
	end.winner, end.ended = s.tick.Ended()
	if s.isGroup {
		copy(end.standings[:], s.tick.Standings())
	}
	return end
}

// save returns a snapshot that is valid until the next.
func (s *subject) save() []byte {
	s.saved = s.game.Save(s.saved[:0])
	return s.saved
}

// checkSave follows the save that gave want. Two buffers can come back as one only if the game
// returns its own.
func (s *subject) checkSave(frame rollback.Frame, want []byte) *Error {
	s.lent, s.saved = s.saved, s.lent
	if again := s.save(); len(again) > 0 && len(s.lent) > 0 && &again[0] == &s.lent[0] {
		return &Error{Kind: SaveShares, Frame: frame}
	}
	return s.mismatch(SaveVaries, frame, want, s.saved)
}

func (s *subject) checkLent(frame rollback.Frame, want []byte) *Error {
	return s.mismatch(SaveShares, frame, want, s.lent)
}

// load restores the state after a frame, and checks that it has come back whole.
func (s *subject) load(frame rollback.Frame, snapshot []byte) *Error {
	s.loaded = append(s.loaded[:0], snapshot...)
	s.game.Load(s.loaded)
	if failure := s.mismatch(LoadChanges, frame, snapshot, s.loaded); failure != nil {
		return failure
	}
	return s.mismatch(LoadDiffers, frame, snapshot, s.save())
}

// checkNotKept follows load. It overwrites the slice, as a session soon would.
func (s *subject) checkNotKept(frame rollback.Frame, snapshot []byte) *Error {
	invert(s.loaded)
	failure := s.mismatch(LoadKeeps, frame, snapshot, s.save())
	copy(s.loaded, snapshot) // a game that is still drawn must not be left with garbage
	return failure
}

// compare compares the step just made with the frame's first simulation.
func (s *subject) compare(kind Kind, frame rollback.Frame, want *record, got ending) *Error {
	failure := s.mismatch(kind, frame, want.snapshot, s.save())
	if got == want.ending {
		return failure
	}
	if failure == nil {
		failure = &Error{Kind: kind, Frame: frame}
	}
	if got.String() != want.ending.String() {
		failure.Differences = append(failure.Differences, rollback.Difference{Path: "Tick.End", A: want.ending.String(), B: got.String()})
	}
	for seat, standing := range want.ending.standings {
		if other := got.standings[seat]; other != standing {
			path := fmt.Sprintf("Tick.Standings[%d]", seat)
			failure.Differences = append(failure.Differences, rollback.Difference{Path: path, A: fmt.Sprintf("%+v", standing), B: fmt.Sprintf("%+v", other)})
		}
	}
	return failure
}

// mismatch is nil for equal snapshots. A Save that varies by chance can trip any comparison, so that
// is ruled out before the failure is given the kind asked for.
func (s *subject) mismatch(kind Kind, frame rollback.Frame, want, got []byte) *Error {
	if bytes.Equal(want, got) {
		return nil
	}
	failure := &Error{Kind: kind, Frame: frame, Differences: rollback.Diff(s.game, want, got)}
	first := bytes.Clone(s.save())
	for range steadySaves {
		if again := s.save(); !bytes.Equal(first, again) {
			failure.Kind = SaveVaries
			failure.Differences = rollback.Diff(s.game, first, again)
			break
		}
	}
	return failure
}
