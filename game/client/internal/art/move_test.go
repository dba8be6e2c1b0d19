package art

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheGoldenFileOfKeysOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/keys-v2.toml")
	require.NoError(t, err)
	library, err := loadOne(fighterPath, string(text))
	require.NoError(t, err)
	x := library.Fighter("x")
	coil := x.Poses["coil"]
	assert.Equal(t, []float64{180, -0.25, 10, 1, 0}, []float64{coil.Turn, coil.Stretch, coil.Sink, coil.Elbows[Near], coil.Elbows[Far]})
	assert.Equal(t, []Key{{Pose: "crouch"}, {Pose: "coil", At: 0.5, Ease: Snap}}, x.Actions[IntroAction].Keys[WholeMove])
	assert.InDelta(t, 90, x.Actions[VictoryAction].Frames, 0)

	heavy := x.Moves["stand_heavy"]
	shares := func(keys []Key) (at []float64) {
		for _, key := range keys {
			at = append(at, key.At)
		}
		return at
	}
	assert.InDeltaSlice(t, []float64{0.35, 0.7}, shares(heavy.Keys[Startup]), 1e-9)
	assert.InDeltaSlice(t, []float64{0, 0.5, 1}, shares(heavy.Keys[Active]), 1e-9)
	assert.InDeltaSlice(t, []float64{0.4, 0.6, 0.8}, shares(heavy.Keys[Recovery]), 1e-9)
	assert.Equal(t, Move{
		Keys: heavy.Keys, Hits: []Key{{Pose: "jab", Limb: FarHand}, {Pose: "kick", At: 1}}, Windup: "coil", Strike: "jab", Recover: "jab",
		Limb: NearFoot, Like: []string{"stand_heavy"}, Effects: []string{"halo"}, Flame: true, Glow: "gold", Afterimages: 3, Zoom: 1.5,
	}, x.Moves["stand_medium"])
	assert.Equal(t, []Key{{Pose: "hit"}, {Pose: "carried", At: 1}}, x.Moves["throw"].Victim)
	assert.Equal(t, Key{Pose: "coil", At: 0.5, Ease: EaseOut}, x.Moves["dash"].Keys[WholeMove][1])
	assert.Equal(t, Move{Effects: []string{"halo"}}, x.Moves["backdash"])
	halo := x.Effects["halo"]
	assert.Equal(t, Effect{Drawing: halo.Drawing, During: FromActive, At: AtNearHand}, *halo)
	assert.True(t, halo.Parts[0].Stagger && halo.Parts[0].Taper && x.Entities["tree"].Behind)
}

func TestMistakesInKeysNameTheirFix(t *testing.T) {
	for text, want := range map[string]string{
		"move.a = { active = ['jub'] }":                   `move.a.active.1: "jub" does not exist; did you mean "jab"?`,
		"move.a = { active = ['jab outt'] }":              `"outt" does not exist; did you mean "out"?`,
		"move.a = { active = ['jab 2'] }":                 "2 is out of range; use a value from 0 to 1",
		"move.a = { active = ['jab 0.5', 'kick 0.2'] }":   "move.a.active.2: it is at 0.2, before the key ahead of it",
		"move.a = { active = [''] }":                      "move.a.active.1: write a pose",
		"move.a = { startup = ['jab'] }":                  "move.a: it has no pose to strike with",
		"move.a = { like = 'a' }":                         `move.a.like: "a" has no art, or is itself like this move`,
		"move.a = { active = ['jab'], glow = 'exx' }":     `move.a.glow: "exx" does not exist`,
		"move.a = { effects = ['any_dast'] }":             `did you mean "any_dust"?`,
		"move.a = { active = ['jab'], afterimages = 99 }": "use a value from 0 to 4",
		"action.intro = { frames = 9 }":                   "action.intro: it has no poses",
		"action.entro = { keys = ['jab'] }":               `did you mean "intro"?`,
		"effect.a = { at = 'nose' }":                      `effect.a.at: "nose" does not exist`,

		"move.a.active = [" + strings.Repeat("'jab',", maxKeys+1) + "]": "there are 33 keys; the most is 32",
	} {
		_, err := loadOne(fighterPath, "format = 2\n"+text)
		require.ErrorContains(t, err, want)
	}
	for _, text := range []string{"move.a.active = ['jab']", "pose.a.turn = 1", "action.intro.keys = ['jab']"} {
		_, err := loadOne(fighterPath, "format = 1\n"+text)
		assert.ErrorContains(t, err, "it needs format = 2", text)
	}
}
