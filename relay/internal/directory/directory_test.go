package directory_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/relay/internal/directory"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/room"
)

func TestASecondRoomWithACodeNeitherTakesNorFreesIt(t *testing.T) {
	d, first, second := directory.New(), &room.Room{Code: "A"}, &room.Room{Code: "A"}
	d.Add(first)
	d.Add(second)
	assert.False(t, d.Remove(second))
	assert.Same(t, first, d.ByCode("A"))
	assert.True(t, d.Remove(first))
	assert.Zero(t, d.RoomCount())
}

func TestAnOldMatchDoesNotTakeAPlayerFromANewerOne(t *testing.T) {
	ann, bo, cy := [32]byte{1}, [32]byte{2}, [32]byte{3}
	between := func(id string, a, b [32]byte) *referee.Terms {
		return &referee.Terms{ID: id, Players: [2]referee.Identity{{Key: a[:]}, {Key: b[:]}}}
	}
	d, newer, older := directory.New(), &room.Room{}, &room.Room{}
	d.AddMatch(newer, between("new", ann, bo))
	d.AddMatch(older, between("old", ann, cy))
	assert.Same(t, older, d.ByPlayer(cy))
	d.RemoveMatch(older, between("old", ann, cy))
	assert.Same(t, newer, d.ByPlayer(ann))
	assert.Nil(t, d.ByPlayer(cy))
	assert.Nil(t, d.ByMatch("old"))
}

func TestAMadeUpCodeSpellsNothing(t *testing.T) {
	for range 100 {
		assert.Regexp(t, `^[^AEIOU01]{7}$`, directory.New().NewCode())
	}
}
