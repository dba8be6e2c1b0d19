package animator

import (
	"image"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// classicAsh returns a fighter whose gameplay data never changes, in the art of a folder.
func classicAsh(t *testing.T, folder fs.FS) (*Animator, *roster.Match) {
	t.Helper()
	content, err := roster.Load(assets.Classic())
	require.NoError(t, err)
	match, err := content.Match("ash", "ash", "harbour")
	require.NoError(t, err)
	library, err := art.Load(folder)
	require.NoError(t, err)
	return New(library.Fighter("ash"), match.Fighters[0], false), match
}

func withArt(t *testing.T, text string) (*Animator, *roster.Match) {
	t.Helper()
	const poses = "format = 2\npose = { a.nod = 100, b.nod = 200, c.nod = 300 }\n"
	return classicAsh(t, fstest.MapFS{"fighters/ash/art.toml": {Data: []byte(poses + text)}})
}

func TestKeysFollowTheirPhaseThroughABalancePatch(t *testing.T) {
	a, _ := withArt(t, "move.stand_heavy = { startup = ['a 0.5'], active = ['b'], recovery = ['c 0.5'] }")
	id := int(a.Data.Move("stand_heavy"))
	move := &a.Data.Moves[id]
	for _, first := range []int32{10, 30} {
		move.Active = roster.Span{First: first, Last: first + 2}
		move.Frames = 3*first + 2
		for frame, nod := range map[int32]float64{first / 2: 100, first: 200, first + 2: 200, 2*first + 2: 300, move.Frames: a.pose("stand").Nod} {
			assert.InDelta(t, nod, a.on(id, frame).Pose.Nod, 1e-9, "frame %d of %d", frame, move.Frames)
		}
		between := a.on(id, first-1).Pose.Nod
		assert.True(t, between > 100 && between < 160, "the last frame of startup leads into the strike: %g", between)
	}
}

func TestTheLastHitHasTheLastKeyAndTheOthersRepeat(t *testing.T) {
	look := moveLook{Move: art.Move{Limb: art.NearHand, Hits: []art.Key{{Pose: "a"}, {Pose: "b", Limb: art.FarFoot}, {Pose: "c"}}}}
	var poses string
	for hit := range 6 {
		poses += look.hitKey(hit, 6).Pose
	}
	assert.Equal(t, "ababac", poses)
	assert.Equal(t, []art.Limb{art.NearHand, art.FarFoot}, []art.Limb{look.hitKey(0, 6).Limb, look.hitKey(1, 6).Limb})
}

func TestAnIntroPlaysInTheFirstRoundAndEndsStanding(t *testing.T) {
	a, match := withArt(t, "action.intro.keys = ['a 0', 'b 0.5']")
	state := fight.New(match)
	standing := a.Animate(&state.Fighters[0], &state.Fighters[1], 0).Pose.Nod
	nodAt := func(round uint8, frame int32) float64 {
		state.Round, state.PhaseFrame = round, frame
		return a.AnimateMatch(match, &state, 0, a, 0).Pose.Nod
	}
	intro := match.System.Round.Intro
	assert.InDeltaSlice(t, []float64{100, 200, standing, standing}, []float64{nodAt(1, 0), nodAt(1, intro/2), nodAt(1, intro), nodAt(2, 0)}, 1e-9)
}

func TestASuperPlaysItsKeysAndZoomsThroughItsFreeze(t *testing.T) {
	a, match := withArt(t, "move.inferno = { freeze = ['a 0.5', 'b 1'], active = ['c'], zoom = 1.5 }")
	state := fight.New(match)
	state.Phase = fight.Fighting
	state.Fighters[0] = fight.Fighter{Action: fight.Perform, Move: a.Data.Move("inferno"), Frame: 1, Flashing: true}
	state.Freeze = a.Data.Moves[state.Fighters[0].Move].Freeze / 2
	frame := a.AnimateMatch(match, &state, 0, a, 0)
	assert.InDeltaSlice(t, []float64{100, 0.5}, []float64{frame.Pose.Nod, frame.Zoom()}, 1e-9)
	state.Fighters[0].Flashing = false
	frame = a.AnimateMatch(match, &state, 0, a, 0)
	assert.Zero(t, frame.Zoom())
}

// silhouette returns which 5 cm squares a move's body covers on its first active frame.
func (a *Animator) silhouette(id int) (covered []bool) {
	picture, c := image.NewRGBA(image.Rect(0, 0, 80, 60)), paint.NewCanvas(nil)
	c.Space = paint.Scaled(paint.V(30, 56), 0.2, -0.2)
	frame := Frame{Pose: a.on(id, StrikeFrames(&a.Data.Moves[id]).First).Pose}
	a.Draw(c, &frame, &Environment{Flash: paint.White()})
	c.Render(picture)
	for i := 0; i < len(picture.Pix); i += 4 {
		covered = append(covered, picture.Pix[i] > 60)
	}
	return covered
}

// overlap is the share of two silhouettes' squares that both have.
func overlap(one, two []bool) float64 {
	both, either := 0.0, 0.0
	for i := range one {
		if one[i] && two[i] {
			both++
		}
		if one[i] || two[i] {
			either++
		}
	}
	return both / either
}

// lookAlikes lists the pairs of attacks that are hard to tell apart. One that is like another is a version of it.
func (a *Animator) lookAlikes() (pairs []string) {
	const mostOverlap = 0.7
	seen := map[string][]bool{}
	for id := range a.Data.Moves {
		move := &a.Data.Moves[id]
		if move.Entity != 0 || len(a.moves[id].Like) > 0 || move.Active.First == 0 && len(move.Spawns) == 0 {
			continue
		}
		own := a.silhouette(id)
		for name, other := range seen {
			if overlap(own, other) > mostOverlap {
				pairs = append(pairs, name+" and "+move.Name)
			}
		}
		seen[move.Name] = own
	}
	return pairs
}

func TestEveryAttackHasItsOwnSilhouette(t *testing.T) {
	for _, a := range animators(t, true) {
		assert.Empty(t, a.lookAlikes(), a.Data.Name)
	}
	released, _ := classicAsh(t, assets.Classic())
	assert.Contains(t, released.lookAlikes(), "ember_shot and inferno", "the measure finds the first release's look-alikes")
}

func TestBuiltInFightersHaveAnIntroAVictoryAndArtForTheirSpecials(t *testing.T) {
	for _, a := range animators(t, true) {
		assert.Contains(t, a.actions, art.IntroAction, a.Data.Name)
		assert.Contains(t, a.actions, art.VictoryAction, a.Data.Name)
		for id := range a.Data.Moves {
			move, look := &a.Data.Moves[id], &a.moves[id]
			name := a.Data.Name + " " + move.Name
			if move.Freeze > 0 {
				assert.True(t, slices.ContainsFunc(look.effects, func(effect *art.Effect) bool { return effect.At == art.AtView }), "%s has no spectacle", name)
			} else if move.Cost > 0 {
				assert.NotEmpty(t, look.Glow, "%s costs meter, so it must glow", name)
			}
		}
	}
}
