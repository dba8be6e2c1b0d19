package animator

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// animators returns every built-in fighter, in their own art or in none.
func animators(t *testing.T, ownArt bool) (all []*Animator) {
	t.Helper()
	content, err := roster.Builtin()
	require.NoError(t, err)
	library, err := art.Load(nil)
	require.NoError(t, err)
	for _, name := range content.Fighters() {
		match, err := content.Match(name, name, content.Stages()[0])
		require.NoError(t, err)
		if !ownArt {
			name = ""
		}
		all = append(all, New(library.Fighter(name), match.Fighters[0], false))
	}
	return all
}

func (a *Animator) on(move int, frame int32) Frame {
	f := fight.Fighter{Action: fight.Perform, Move: roster.MoveID(move), Frame: frame, Facing: 1}
	return a.Animate(&f, &f, 0)
}

func TestTheStrikingLimbEndsInTheHitBoxOnEveryActiveFrame(t *testing.T) {
	for _, a := range append(animators(t, true), animators(t, false)...) {
		for id, move := range a.Data.Moves {
			if moveArt := a.moves[id]; moveArt.Limb == art.Body && len(moveArt.Hits) == 0 || moveArt.Twirl != 0 {
				continue
			}
			for _, hit := range move.Hits {
				low, high := Corners(hit.Boxes[len(hit.Boxes)-1])
				for frame := hit.On.First; frame <= hit.On.Last; frame++ {
					shown := a.on(id, frame)
					_, tip := a.tip(&shown.Pose, shown.strikingLimb())
					tip = a.PoseSpace(&shown.Pose).Place(tip)
					nearest := paint.V(paint.Clamp(tip.X, low.X, high.X), paint.Clamp(tip.Y, low.Y, high.Y))
					assert.Less(t, tip.Sub(nearest).Len(), 3.0, "%s %s, frame %d: %v", a.Data.Name, move.Name, frame, tip)
				}
			}
		}
	}
}

func TestALimbFollowsItsBoxThroughABalancePatch(t *testing.T) {
	a := animators(t, true)[0]
	id := int(a.Data.Move("stand_medium"))
	move := &a.Data.Moves[id]
	reach := func() float64 {
		pose := a.on(id, move.Active.First).Pose
		_, tip := a.tip(&pose, a.moves[id].Limb)
		return tip.X * a.size
	}
	before := reach()
	move.Hits[0].Boxes[0].Right += 20 << 16
	assert.InDelta(t, before+20, reach(), 2)
}

func TestAStrikeSnapsOnItsFirstActiveFrame(t *testing.T) {
	for _, a := range animators(t, true) {
		for id, move := range a.Data.Moves {
			if len(move.Hits) > 0 {
				windup, strike := a.on(id, move.Active.First-1), a.on(id, move.Active.First)
				assert.NotEqual(t, windup.Pose, strike.Pose, move.Name)
				assert.Equal(t, strike.Pose, strike.After(windup, 0.1).Pose, "%s is eased", move.Name)
			}
		}
	}
}

// A move that is renamed would otherwise fall back to a stand-in without a word.
func TestBuiltInArtNamesOnlyMovesThatExist(t *testing.T) {
	shared := animators(t, false)[0].Art.Moves
	for _, a := range animators(t, true) {
		for name := range a.Art.Moves {
			if _, fallbackMove := shared[name]; !fallbackMove {
				assert.NotEqual(t, roster.NoMove, a.Data.Move(name), "%s has no %s", a.Data.Name, name)
			}
		}
	}
}
