package spool

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

func TestForgettingKeepsAResultButNotItsPlayer(t *testing.T) {
	dir := t.TempDir()
	s, _ := reopen(t, dir)
	them, others := match(1).Players[0], match(3)
	others.Players[0] = store.Player{Key: [32]byte{3}, Name: "Ines"}
	put(t, s, 1)
	put(t, s, 2)
	_, err := s.Put(others)
	require.NoError(t, err)
	_, _, err = s.PutGroup(store.Group{ID: match(4).ID, Players: []store.GroupPlayer{{Seat: 1, Key: them.Key, Name: them.Name}}})
	require.NoError(t, err)
	require.NoError(t, s.SetAside(match(2).ID))

	files, err := Forget(dir, them.Key)
	require.NoError(t, err)
	assert.Equal(t, 3, files)
	s, problems := reopen(t, dir)
	require.Empty(t, problems)
	assert.NoFileExists(t, filepath.Join(dir, match(2).ID+damagedSuffix))
	assert.Equal(t, []store.GroupPlayer{{Seat: 1}}, s.WaitingGroups()[0].Players)
	want := match(1)
	want.Players[0], want.Replay = store.Player{Character: "ash"}, nil // what is not a replay may hold a name anywhere
	for _, want := range []store.Match{want, others} {
		got, err := s.Read(want.ID)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestOnlyTheDamagedFilesOfAForgottenPlayerAreDeleted(t *testing.T) {
	dir := t.TempDir()
	s, _ := reopen(t, dir)
	put(t, s, 1)
	cut := filepath.Join(dir, "cut"+damagedSuffix)
	require.NoError(t, os.WriteFile(cut, golden(t)[:300], 0o600))
	require.NoError(t, s.DeleteDamaged(func(key [32]byte) bool { return key == [32]byte{9} }))
	assert.FileExists(t, cut)
	require.NoError(t, s.DeleteDamaged(func(key [32]byte) bool { return key == [32]byte{1} }))
	assert.NoFileExists(t, cut)
	assert.FileExists(t, filepath.Join(dir, match(1).ID+resultSuffix))
}
