package spool

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

func TestASpooledResultKeepsItsTournamentsRoom(t *testing.T) {
	file, err := encode(store.Match{SetRoom: "set:3fa9c2d1:7:2"})
	require.NoError(t, err)
	assert.Contains(t, string(file), `"set_room":"set:3fa9c2d1:7:2"`)
	match, err := decode(file)
	require.NoError(t, err)
	assert.Equal(t, "set:3fa9c2d1:7:2", match.SetRoom)
}
