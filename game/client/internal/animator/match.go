package animator

import (
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// AnimateMatch is Animate for one side of a match. It adds what a fighter's own state does not tell: the
// intro, how far a super's freeze has got, and what the opponent's throw or reaction does to them.
func (a *Animator) AnimateMatch(m *roster.Match, state *fight.State, side int, opponent *Animator, clock float64) Frame {
	f, other := &state.Fighters[side], &state.Fighters[1-side]
	frame := a.Animate(f, other, clock)
	switch move := f.Performing(a.Data); {
	case state.Phase == fight.Intro && state.Round == 1 && f.Action == fight.Stand:
		return a.Intro(frame, float64(state.PhaseFrame), float64(m.System.Round.Intro))
	case move != nil && f.Flashing:
		return a.Frozen(frame, f.Move, float64(move.Freeze-state.Freeze))
	case f.Action == fight.Held && frame.sprite == nil:
		if pose, given := opponent.Victim(other); given {
			frame.Pose = pose
		}
	case f.Reaction != 0:
		frame.moment.look = opponent.reactions[f.Reacting(opponent.Data).Name]
		frame.moment.times[art.WholeMove] = timing{float64(f.Frame), float64(max(f.Duration, f.Frame+1))}
	}
	return frame
}

// Intro returns a frame of an intro that lasts so many frames and ends in standing. A fighter with no intro stands.
func (a *Animator) Intro(standing Frame, age, frames float64) Frame {
	look := a.actions[art.IntroAction]
	if look == nil {
		return standing
	}
	frame := Frame{Pose: standing.Pose, sprite: standing.sprite, moment: a.actionMoment(art.IntroAction, age, frames)}
	if keys := look.Keys[art.WholeMove]; frame.sprite == nil {
		frame.Pose = a.play(a.pose(keys[0].Pose), keys, standing.Pose, paint.Ramp(age, 0, frames))
	}
	return frame
}

// Frozen returns the first frame of a super as it looks some frames into its freeze.
func (a *Animator) Frozen(frame Frame, id roster.MoveID, age float64) Frame {
	move := &a.Data.Moves[id]
	time := timing{age, float64(move.Freeze)}
	frame.moment.times[art.Freeze] = time
	if keys := a.moves[id].Keys[art.Freeze]; len(keys) > 0 && frame.sprite == nil {
		frame.Pose = a.playTo(a.restBefore(move), keys, time.share())
	}
	return frame
}

// VictoryFrames is how long the victory takes to reach its last pose.
func (a *Animator) VictoryFrames() float64 { return a.actionFrames(art.VictoryAction, 24) }

// StandFrames is the length of the loop of a fighter who stands still.
func (a *Animator) StandFrames() float64 { return a.actionFrames(art.StandAction, breathFrames) }

func (a *Animator) actionFrames(name string, otherwise float64) float64 {
	if look := a.actions[name]; look != nil && look.Frames > 0 {
		return look.Frames
	}
	return otherwise
}

func (a *Animator) victory(age float64) art.Pose {
	if look := a.actions[art.VictoryAction]; look != nil {
		return a.playTo(a.pose("stand"), look.Keys[art.WholeMove], age/a.VictoryFrames())
	}
	return a.between("stand", "victory", paint.Smooth(paint.Ramp(age, 0, 16)))
}
