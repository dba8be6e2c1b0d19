package bot

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

// choice is what the opponent was seen to do on a frame on which they could act. The zero value stands for a
// whole stun, after which people often do the same thing.
type choice struct {
	// command is a place in their Commands, counted from 1, or 0 if they only held direction.
	command   int16
	direction roster.Direction
	airborne  bool
}

// historyLength is how many of the opponent's last choices the bot searches.
const historyLength = 768

// habits is what the bot has learnt of the opponent, all from what is on the screen.
type habits struct {
	history []choice
	// recent are the last moves and jumps, and repetition rises for as long as new ones are among them.
	// A loop of four inputs can give a dozen different moves, depending on where in it the fighter becomes free.
	recent     [12]choice
	repetition int
	rhythm     rhythm
	// openCrouching and blocksInAir tell what the screen does not: whether they hold back in those postures.
	openCrouching, blocksInAir bool
	// chipDamage is what the bot has lost through its blocks since either fighter was last hit.
	chipDamage int32
}

// watch notes what the opponent, whose side is 0 or 1, did between two frames.
func (h *habits) watch(data *roster.Fighter, side int, before, after *fight.State) {
	was, now := &before.Fighters[side], &after.Fighters[side]
	h.rhythm.frame++
	if after.Phase != fight.Fighting || before.Freeze > 0 {
		return
	}
	if own := &after.Fighters[1-side]; own.Action > fight.Blockstun || now.Action > fight.Blockstun {
		h.chipDamage = 0
	} else if own.Action == fight.Blockstun {
		h.chipDamage += before.Fighters[1-side].Health - own.Health
	}
	for slot := 0; len(data.Entities) > 0 && slot < roster.MaxEntities; slot++ {
		if old, e := &before.Entities[side][slot], &after.Entities[side][slot]; e.Kind != 0 && old.Kind != 0 && e.Move != old.Move {
			h.addMove(data, e.Move, now.Airborne())
		}
	}
	switch {
	case now.Action == fight.Perform && (now.Move != was.Move || now.Frame < was.Frame):
		h.addMove(data, now.Move, was.Airborne())
	case now.Action == fight.Prejump && was.Action != fight.Prejump:
		h.addRepeatable(choice{direction: roster.Direction(int8(numpad.Up) + now.JumpDirection)})
	case now.Free():
		shown := [...]roster.Direction{numpad.Neutral, numpad.Forward, numpad.Back, numpad.Down, numpad.Neutral}[now.Action]
		h.add(choice{direction: shown, airborne: now.Airborne()})
	case now.Action >= fight.Teching && was.Action < fight.Teching:
		h.add(choice{})
		if blocked := now.Action == fight.Blockstun; was.Action == fight.Jump {
			h.blocksInAir = blocked
		} else if was.Action == fight.Crouch && now.Action != fight.Held {
			h.openCrouching = !blocked
		}
	}
}

// addMove leaves out a move that no command starts, which is only the next part of another.
func (h *habits) addMove(data *roster.Fighter, move roster.MoveID, airborne bool) {
	index := slices.IndexFunc(data.Commands, func(c roster.Command) bool { return c.Move == move && c.Air == airborne })
	if index >= 0 {
		h.addRepeatable(choice{command: int16(index + 1), airborne: airborne})
	}
}

func (h *habits) addRepeatable(c choice) {
	const most, surprise = 20, 4
	if slices.Contains(h.recent[:], c) {
		h.repetition = min(h.repetition+1, most)
	} else {
		h.repetition = max(h.repetition-surprise, 0)
		copy(h.recent[1:], h.recent[:])
		h.recent[0] = c
	}
	if h.rhythm.addStart(); h.rhythm.period > 0 {
		h.repetition = most
	}
	h.add(c)
}

func (h *habits) add(c choice) {
	if len(h.history) == 2*historyLength {
		h.history = append(h.history[:0], h.history[historyLength:]...)
	}
	h.history = append(h.history, c)
}

// precedent is a place in the history that followed choices like the latest ones.
type precedent struct{ at, likeness int }

// precedents returns the likeliest places for the opponent to go on from, best first. Ties are settled by salt.
func (h *habits) precedents(salt uint32) (best [8]precedent) {
	const longest, tieBits = 64, 8
	end := len(h.history)
	for at := max(end-historyLength, 1); at < end; at++ {
		same := 0
		for same < min(at, longest) && h.history[at-1-same] == h.history[end-1-same] {
			same++
		}
		salt = salt*1664525 + 1013904223
		p := precedent{at: at, likeness: 1 + same<<tieBits + int(salt>>(32-tieBits))}
		for i := 0; i < len(best) && p.likeness > best[len(best)-1].likeness; i++ {
			if p.likeness > best[i].likeness {
				p, best[i] = best[i], p
			}
		}
	}
	return best
}

// imitator plays the opponent on a copy of the fight, by making the choices that followed a precedent.
type imitator struct {
	habits      *habits
	first, next int
	direction   roster.Direction
}

func (m *imitator) advance() {
	if m.next++; m.next == len(m.habits.history) {
		m.next = m.first
	}
}

// step plays one frame, in which the imitator has the given side, 0 or 1, and the other holds an input.
func (m *imitator) step(s *fight.State, match *roster.Match, side int, other fight.Input) {
	them, history := &s.Fighters[side], m.habits.history
	grounded := !them.Airborne() && them.Action != fight.Prejump
	for left := len(history) - m.first; left > 0 && (history[m.next] == choice{} || history[m.next].airborne && grounded); left-- {
		m.advance()
	}
	c, move := history[m.next], roster.NoMove
	them.Buffer, them.BufferAge = roster.Set{}, 0
	if c.command != 0 {
		them.Buffer.Add(int(c.command) - 1)
		move = match.Fighters[side].Commands[c.command-1].Move
	}
	var inputs [2]fight.Input
	inputs[side], inputs[1-side] = fight.NewInput(m.stick(c, them), 0, them.Toward), other
	before, frozen := them.Action, s.Freeze > 0
	s.Step(match, inputs)

	taken := move != roster.NoMove && (them.Buffer == roster.Set{} || match.Fighters[side].Moves[move].Entity != 0)
	jumped := them.Action == fight.Prejump && before != fight.Prejump
	if !frozen && (taken || jumped || them.Free() && them.Airborne() == c.airborne) {
		m.advance()
	}
}

// stick is the direction that goes with a choice. A move keeps the last one that was held on the ground.
func (m *imitator) stick(c choice, them *fight.Fighter) roster.Direction {
	switch {
	case them.Action == fight.Prejump:
		return numpad.Neutral
	case them.Airborne() && m.habits.blocksInAir:
		return numpad.Back
	case c.direction > numpad.Forward:
		return c.direction
	case c.direction == numpad.Down && !m.habits.openCrouching:
		m.direction = numpad.DownBack
	case c.direction != 0:
		m.direction = c.direction
	}
	return m.direction
}
