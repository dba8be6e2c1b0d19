package artexport

import (
	"image"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const bakedHeight = 64

// fixture is a fighter as a skeleton, and as the sheet that was baked from it and read back.
type fixture struct {
	match            *roster.Match
	skeleton, sprite *art.Fighter
}

func bake(t *testing.T) fixture {
	t.Helper()
	content, err := roster.Builtin()
	require.NoError(t, err)
	match, err := content.Match("brick", "brick", "harbour")
	require.NoError(t, err)
	library, err := art.Load(nil)
	require.NoError(t, err)
	files, err := Bake(library.Fighter("brick"), match.Fighters[0], bakedHeight)
	require.NoError(t, err)
	folder := fstest.MapFS{}
	for name, data := range files {
		folder["fighters/brick/"+name] = &fstest.MapFile{Data: data}
	}
	baked, err := art.Load(folder)
	require.NoError(t, err)
	return fixture{match, library.Fighter("brick"), baked.Fighter("brick")}
}

func (b fixture) draw(fighterArt *art.Fighter, f fight.Fighter, alternate bool) *image.RGBA {
	p, c := animator.New(fighterArt, b.match.Fighters[0], alternate), paint.NewCanvas(nil)
	scale := bakedHeight / p.Height()
	c.Space = paint.Scaled(paint.V(100, 130), scale*float64(f.Facing), -scale)
	frame := p.Animate(&f, &f, 0)
	p.Draw(c, &frame, &animator.Environment{Rim: paint.White(), Height: f.Position.Y.Float()})
	picture := image.NewRGBA(image.Rect(0, 0, 200, 150))
	c.Render(picture)
	return picture
}

// unlike is the share of a picture's light that is not where the other has it.
func unlike(a, b *image.RGBA) float64 {
	apart, light := 0, 0
	for i := range a.Pix {
		if i%4 < 3 {
			apart, light = apart+int(max(a.Pix[i], b.Pix[i])-min(a.Pix[i], b.Pix[i])), light+int(a.Pix[i])
		}
	}
	return float64(apart) / float64(light)
}

func performing(id int, frame int32) fight.Fighter {
	return fight.Fighter{Action: fight.Perform, Move: roster.MoveID(id), Frame: frame, Facing: 1}
}

func TestABakedSheet(t *testing.T) {
	b := bake(t)
	data := b.match.Fighters[0]

	t.Run("strikes as its skeleton does, either way round and in both colours", func(t *testing.T) {
		assert.Empty(t, animator.New(b.sprite, data, false).MissingTags())
		for id := range data.Moves {
			f := performing(id, animator.StrikeFrames(&data.Moves[id]).First)
			f.Facing = int8(1 - id%2*2)
			assert.Less(t, unlike(b.draw(b.skeleton, f, id%3 == 0), b.draw(b.sprite, f, id%3 == 0)), 0.06, data.Moves[id].Name)
		}
	})

	t.Run("has a drawing for every frame of a match, even with only its standing tag", func(t *testing.T) {
		bare, sprites := *b.sprite, *b.sprite.Sprites
		bare.Sprites, sprites.Clips = &sprites, maps.Clone(sprites.Clips)
		maps.DeleteFunc(sprites.Clips, func(tag string, _ art.Clip) bool { return tag != art.StandTag })
		assert.Contains(t, strings.Join(animator.New(&bare, data, false).MissingTags(), " "), "piledriver")
		animators := []*animator.Animator{animator.New(b.sprite, data, false), animator.New(&bare, data, true)}
		state, one, two, c := fight.New(b.match), bot.New(b.match, 1, bot.Hard, 1), bot.New(b.match, 2, bot.Normal, 1), paint.NewCanvas(nil)
		for state.Phase != fight.MatchOver {
			state.Step(b.match, [2]fight.Input{one.Input(&state), two.Input(&state)})
			for i := range 4 {
				c.Clear()
				frame := animators[i/2].Animate(&state.Fighters[i%2], &state.Fighters[1-i%2], float64(state.Frame))
				animators[i/2].Draw(c, &frame, &animator.Environment{})
				animators[i/2].DrawPortrait(c, frame.Pose.Face, &animator.Environment{})
				require.Len(t, c.Batches(), 1)
				require.NotNil(t, c.Batches()[0].Picture)
			}
		}
	})

	t.Run("is timed by the move's data", func(t *testing.T) {
		id := int(data.Move("stand_heavy"))
		move := &data.Moves[id]
		first := move.Active.First
		windup, strike := b.draw(b.sprite, performing(id, first-1), false), b.draw(b.sprite, performing(id, first), false)
		require.Greater(t, unlike(windup, strike), 0.5)
		move.Active.First, move.Active.Last, move.Frames = first+9, move.Active.Last+9, move.Frames+9
		assert.Zero(t, unlike(windup, b.draw(b.sprite, performing(id, first+8), false)))
		assert.Zero(t, unlike(strike, b.draw(b.sprite, performing(id, first+9), false)))
	})
}
