package fight

import "github.com/backstep/backstep/game/roster"

// beginRound resets all but what carries over: wins, meter and the count of hits.
func (s *State) beginRound(m *roster.Match) {
	for i, facing := range [...]int8{1, -1} {
		old := &s.Fighters[i]
		pad := old.Pad
		if s.Round == 0 {
			pad = newPad(facing)
		}
		*old = Fighter{
			Pad: pad, Wins: old.Wins, Meter: old.Meter, HitsLanded: old.HitsLanded,
			Position: roster.Vec{X: along(-facing, m.Stage.Start/2)}, Facing: facing, Toward: facing,
			Health: m.Fighters[i].Health, Move: roster.NoMove, Frame: 1,
		}
	}
	s.Round++
	s.Timer = m.System.Round.Seconds * FramesPerSecond
	s.Camera = 0
	s.Ending = Undecided
	s.enterPhase(Intro)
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
			b.beginRound(b.match)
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
