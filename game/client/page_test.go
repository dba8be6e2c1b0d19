//go:build !js

package client

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/client/internal/menu"
	"github.com/backstep/backstep/rollback/replay"
)

func TestDroppedFilesAreReadAndAFolderIsRefused(t *testing.T) {
	dropped := fstest.MapFS{"a.bsr": {Data: []byte("one")}, "folder/b.bsr": {Data: []byte("two")}}
	assert.Equal(t, []menu.GivenReplay{{Name: "a.bsr", Data: []byte("one")}, {Name: "folder", Err: replay.ErrForeign}}, readDropped(dropped))
	assert.Empty(t, readDropped(nil))
}
