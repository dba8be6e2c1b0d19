package duel_test

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

func TestTheLargestRosterCanQueueWithAnyFighter(t *testing.T) {
	files := fstest.MapFS{}
	add := func(to, from string) {
		data, err := fs.ReadFile(assets.Classic(), from)
		require.NoError(t, err)
		files[to] = &fstest.MapFile{Data: data}
	}
	add("system.toml", "system.toml")
	add("stages/harbour/stage.toml", "stages/harbour/stage.toml")
	queue := func(fighters int, choice string) netplay.QueueConfig {
		for i := range fighters {
			add(fmt.Sprintf("fighters/f%03d/fighter.toml", i), "fighters/ash/fighter.toml")
			files[fmt.Sprintf("fighters/f%03d/moves.toml", i)] = &fstest.MapFile{Data: []byte("format = 1\njab = { input = 'L', frames = 9 }")}
		}
		content, err := roster.Load(files)
		require.NoError(t, err)
		config, err := duel.Choice{Fighter: choice, Stage: "harbour"}.Queue(content)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(config.Has), wire.MaxQueueContents)
		return config
	}
	small, first, last := queue(1, "f000"), queue(256, "f000"), queue(256, "f255")
	assert.Subset(t, first.Has, last.Needs)
	assert.Subset(t, last.Has, first.Needs)
	assert.Subset(t, small.Has, first.Needs, "a fighter that both have still meets")
	assert.Subset(t, first.Has, small.Needs)
	assert.NotSubset(t, small.Has, last.Needs)
}
