//go:build !js

package client

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/menu"
)

func TestDroppedFilesAreReadAndAFolderOrZipIsAPack(t *testing.T) {
	files := readDropped(fstest.MapFS{"a.bsr": {Data: []byte("one")}, "b.ZIP": {}, "folder/b.bsr": {}, "kit/fighter.toml": {}})
	require.Len(t, files, 4)
	assert.Equal(t, menu.GivenReplay{Name: "a.bsr", Data: []byte("one")}, files[0])
	require.ErrorContains(t, files[1].Err, "not a zip")
	require.ErrorContains(t, files[2].Err, "no content")
	assert.True(t, files[3].Pack.Has("fighters/kit/fighter.toml"))
	assert.Empty(t, readDropped(nil))
}
