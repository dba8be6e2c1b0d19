package fight

import "github.com/backstep/backstep/game/roster"

// beginRound resets all but what carries over: wins, meter, the count of hits and the variables that are kept.
func (b *bothPlayers) beginRound() {
	m := b.match
	for i, facing := range [...]int8{1, -1} {
		f := &b.Fighters[i]
		pad, variables := f.Pad, f.Variables
		if b.Round == 0 {
			pad = newPad(facing)
		}
		for index := range m.Fighters[i].Variables {
			if v := &m.Fighters[i].Variables[index]; b.Round == 0 || !v.Keep {
				variables[index] = v.Start
			}
		}
		*f = Fighter{
			Pad: pad, Wins: f.Wins, Meter: f.Meter, HitsLanded: f.HitsLanded, Variables: variables,
			Position: roster.Vec{X: along(-facing, m.Stage.Start/2)}, Facing: facing, Toward: facing,
			Health: m.Fighters[i].Health, Move: roster.NoMove, Frame: 1,
		}
	}
	b.Entities = [2][roster.MaxEntities]Entity{}
	b.Round++
	b.Timer = m.System.Round.Seconds * FramesPerSecond
	b.Camera = 0
	b.Ending = Undecided
	b.enterPhase(Intro)

	b.nextStage()
	b.players[0].followRules(true)
	b.players[1].followRules(true)
	b.deliverChanges()
}

func (s *State) enterPhase(phase Phase) {
	s.Phase = phase
	s.PhaseFrame = 0
}

// updateRound moves the round on. Every phase has a clock and every round has a winner, so every match
// ends, whatever the fighters do.
func (b *bothPlayers) updateRound() {
	rules := &b.match.System.Round
	switch {
	case b.Phase == Intro && b.PhaseFrame >= rules.Intro:
		b.enterPhase(Fighting)
	case b.Phase == Fighting:
		b.Timer--
		b.Ending = b.ending()
		if b.Ending != Undecided {
			b.endRound()
		}
	case b.Phase == RoundOver && b.PhaseFrame >= rules.Outro:
		if int32(max(b.Fighters[0].Wins, b.Fighters[1].Wins)) >= rules.Wins {
			b.enterPhase(MatchOver)
		} else {
			b.beginRound()
		}
	}
}

func (b *bothPlayers) ending() Ending {
	switch one, two := b.Fighters[0].Health, b.Fighters[1].Health; {
	case one == 0 && two == 0:
		return DoubleKO
	case one == 0 || two == 0:
		return KO
	case b.Timer == 0:
		return TimeOut
	}
	return Undecided
}

// endRound gives the round to the larger share of health, and to both if they are level.
func (b *bothPlayers) endRound() {
	b.enterPhase(RoundOver)
	b.Freeze = 0
	for i := range b.players {
		p, other := &b.players[i], &b.players[1-i]
		p.WonRound = int64(p.Health)*int64(other.data.Health) >= int64(other.Health)*int64(p.data.Health)
		if p.WonRound {
			p.Wins++
		}
		if p.Health == 0 {
			p.emitAtFeet(EventKO)
		}
		// A throw that is under way when the round ends is dropped.
		if p.Action == Held {
			p.forceAction(Flipping, 0)
		}
		p.Flashing = false
	}
}
