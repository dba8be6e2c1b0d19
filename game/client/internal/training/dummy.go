package training

import (
	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback/fixed"
)

// MaxRecordingFrames is the longest recording of the dummy.
const MaxRecordingFrames = 20 * fight.FramesPerSecond

// Behaviour is what the dummy does when it is not reacting. It is sent over the link as a player's input is.
type Behaviour uint8

// The behaviours.
const (
	Stand Behaviour = iota
	Crouch
	Jump
	Wander
	EasyBot
	NormalBot
	HardBot
	// Recording loops what the player recorded, turned to the side that the dummy is on.
	Recording
	// Replay plays the rest of a replay's inputs once, just as they were.
	Replay
)

// dummyInput returns what gives the dummy's input for each new frame.
func (s *Session) dummyInput(state *fight.State, seed uint64) func() fight.Input {
	self := &state.Fighters[1-s.side]
	switch s.Behaviour {
	case Crouch:
		return func() fight.Input { return fight.Down }
	case Jump:
		return func() fight.Input { return fight.Up }
	case Wander:
		return wander(self, seed)
	case EasyBot, NormalBot, HardBot:
		b := bot.New(s.local.Data, 2-s.side, bot.Level(s.Behaviour-EasyBot), seed)
		return func() fight.Input { return b.Input(state) }
	case Recording:
		return loopRecording(self, s.recording)
	case Replay:
		next := int(state.Frame-s.scriptFrom) + s.delay()
		return func() fight.Input {
			next++
			if next < 1 || next > len(s.script) {
				return 0
			}
			return s.script[next-1]
		}
	}
	return func() fight.Input { return 0 }
}

func wander(self *fight.Fighter, seed uint64) func() fight.Input {
	random := fixed.NewRand(seed)
	held := fight.Input(0)
	left := 0
	return func() fight.Input {
		left--
		if left <= 0 {
			// Each hold outlasts a motion's step, so that two of them do not make a dash.
			held = facing([...]fight.Input{fight.Right, fight.Right, fight.Left, fight.Down}[random.IntN(4)], self)
			left = 14 + random.IntN(20)
		}
		return held
	}
}

// loopRecording begins again only once the dummy is back on its feet, so that each round of it is the same.
func loopRecording(self *fight.Fighter, recording []fight.Input) func() fight.Input {
	next := 0
	return func() fight.Input {
		if next == len(recording) {
			if self.Free() && !self.Airborne() {
				next = 0
			}
			return 0
		}
		next++
		return facing(recording[next-1], self)
	}
}

// facing converts between the screen's directions and those of a fighter on the left.
func facing(input fight.Input, f *fight.Fighter) fight.Input {
	if f.Toward < 0 {
		return input.Mirrored()
	}
	return input
}
