package settings

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/profile"
)

func TestVersion1PlayersOpenWholeAndKeepTheirCapitals(t *testing.T) {
	golden := contents(t, "testdata/v1-players.toml")
	s := load(t, golden)
	require.Len(t, s.Bindings.Players, 2)
	assert.Equal(t, `Zoë "Z" O'Neil`, s.Bindings.Players[0].Name)
	assert.Equal(t, []controls.Control{"right trigger"}, s.Bindings.Players[0].Pads[controls.AnyStandardPad][controls.Light])
	assert.Equal(t, []controls.Control{"axis 3+"}, s.Bindings.Players[1].Pads["0300-unmapped"][controls.Super])
	assert.Equal(t, s, load(t, strings.NewReplacer("players", "PLAYERS", "name =", "NAME =", "\n", "\r\n").Replace(golden)))
	dir := profile.Dir(t.TempDir())
	require.NoError(t, s.Save(dir))
	assert.Equal(t, golden, contents(t, dir.Settings()))
}

func TestAMistakeInAPlayerNamesThem(t *testing.T) {
	for text, want := range map[string]string{
		"pads.standard.light = 'west'":               "number 1 has no name",
		"name = 'Ann'\n[[players]]\nname = 'ANN'":    `"ANN" is there twice`,
		"name = 'Ann'\npads.standard.light = 'wset'": `players: "Ann": pads.standard.light: "wset"`,
		"name = 'Ann'\npads.0300.light = 'west'":     "call it pads.standard",
	} {
		_, err := Load(holding(t, "version = 1\n[[players]]\n"+text))
		assert.ErrorContains(t, err, want)
	}
}
