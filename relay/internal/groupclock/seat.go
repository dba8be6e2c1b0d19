package groupclock

import (
	"cmp"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// aheadFrames is how far before its deadline an input is kept.
	aheadFrames = 128
	// repeatTime is how long a silent player's last input is repeated. Then their controller is at rest.
	repeatTime = 500 * time.Millisecond
	// Late changes of the buttons are played one a frame, at most maxChanges of them, and delay later ones by at
	// most maxLagFrames.
	maxChanges   = 8
	maxLagFrames = 12
)

// seat makes one player's inputs, however late or few, into one for each frame.
type seat struct {
	machine *machine       // nil if the seat is free
	last    rollback.Input // on the last closed frame

	early   [aheadFrames]earlyInput
	latest  rollback.Input // the newest whose frame has come
	heardOn rollback.Frame // the frame on which that was taken

	buttons   rollback.Input   // as on the last closed frame
	changes   []rollback.Input // of the buttons, oldest first
	lagFrames int              // for how long changes have been left waiting
}

type earlyInput struct {
	// after is the frame that follows it, so that the zero value is of none.
	after rollback.Frame
	input rollback.Input
}

// give puts the seat in a machine's hands, or in nobody's.
func (s *seat) give(m *machine) { *s = seat{machine: m, last: s.last} }

// add takes a player's inputs in the order of their frames. Open is the next frame to be closed.
func (s *seat) add(frame, open rollback.Frame, input rollback.Input, terms *wire.GroupTerms) {
	if frame >= open {
		s.early[frame%aheadFrames] = earlyInput{frame + 1, input}
	} else if open-frame <= wire.MaxPacketFrames {
		s.take(input, terms)
		s.heardOn = open
	}
}

func buttonsOf(terms *wire.GroupTerms) rollback.Input {
	return cmp.Or(rollback.Input(terms.Buttons), ^rollback.Input(0))
}

func (s *seat) take(input rollback.Input, terms *wire.GroupTerms) {
	if mask := buttonsOf(terms); input&mask != s.latest&mask {
		s.changes = append(slices.Delete(s.changes, 0, max(len(s.changes)+1-maxChanges, 0)), input&mask)
	}
	s.latest = input
}

// close returns the seat's input for a frame.
func (s *seat) close(frame rollback.Frame, terms *wire.GroupTerms) rollback.Input {
	if early := s.early[frame%aheadFrames]; early.after == frame+1 {
		s.take(early.input, terms)
		s.heardOn = frame
	} else if time.Duration(frame-s.heardOn)*terms.Period > repeatTime {
		s.take(0, terms)
	}
	s.playNextChange()
	s.last = s.latest&^buttonsOf(terms) | s.buttons
	if s.machine == nil || !s.machine.seated {
		s.last = rollback.Absent
	} else if s.last == rollback.Absent {
		s.last = 0
	}
	return s.last
}

func (s *seat) playNextChange() {
	if len(s.changes) == 0 {
		return
	}
	played := 1
	if s.lagFrames >= maxLagFrames {
		played = len(s.changes)
	}
	s.buttons = s.changes[played-1]
	s.changes = slices.Delete(s.changes, 0, played)
	s.lagFrames++
	if len(s.changes) == 0 {
		s.lagFrames = 0
	}
}
