package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/relay"
)

func TestClassicIsRatedUnlessTheRelayHasAnotherGame(t *testing.T) {
	classic, err := roster.Classic()
	require.NoError(t, err)
	match, err := classic.Match(classic.Fighters()[0], classic.Fighters()[0], classic.Stages()[0])
	require.NoError(t, err)
	d, err := duel.New(match, duel.Setup{})
	require.NoError(t, err)
	for packs, modded := range map[string]bool{"": false, "classic": false, "skyline": true} {
		var flags serveFlags
		var config relay.Config
		require.NoError(t, flags.addPacks(packs))
		require.NoError(t, flags.configure(&config))
		simulation, err := config.Games[0].Open(d.Header([2]string{}))
		require.NoError(t, err)
		assert.Equal(t, modded, simulation.Modded, packs)
	}
}
