package dbwriter

import (
	"os"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store"
)

func group(verdict store.Verdict, frames int32) store.Group {
	return store.Group{ID: match(1).ID, Game: "arena", Seats: 2, Verdict: verdict, Finished: verdict == store.Valid, Frames: frames}
}

func (d *fixture) fillDiskForGroups() {
	d.exec(`CREATE TRIGGER no_space BEFORE INSERT ON group_matches BEGIN SELECT raise(ABORT, 'disk is full'); END`)
}

func (d *fixture) storedGroup() store.Group {
	stored, err := d.db.Group(d.t.Context(), match(1).ID)
	require.NoError(d.t, err)
	stored.Replay, _ = d.db.GroupReplay(d.t.Context(), stored.ID)
	return stored
}

func TestOnlyTheNewestLiveRowOfAGroupWaits(t *testing.T) {
	withWriter(t, Config{Relay: "here"}, func(t *testing.T, d *fixture) {
		d.fillDiskForGroups()
		done := 0
		assert.False(t, d.PutGroup(group(store.Unverified, 60), func() { done++ }))
		for frame := range int32(100) {
			live := group(store.Live, 0)
			live.Players = []store.GroupPlayer{{Seat: 1, Joined: frame}}
			d.PutGroup(live, nil)
		}
		wait(lastRetry)
		assert.Equal(t, []int{2, 0}, []int{d.Health().Waiting, done})
		d.freeDisk()
		wait(lastRetry)
		stored := d.storedGroup()
		assert.Equal(t, []any{store.Live, "here", int32(99), 1}, []any{stored.Verdict, stored.Relay, stored.Players[0].Joined, done})
		assert.Zero(t, d.queuedBytes)
	})
}

func TestBothEndsOfAResumedGroupOutliveARestart(t *testing.T) {
	dir := t.TempDir()
	withWriter(t, Config{Spool: openSpool(t, dir)}, func(t *testing.T, d *fixture) {
		d.fillDiskForGroups()
		finished := group(store.Valid, 120)
		finished.Replay = []byte("a replay")
		require.True(t, d.PutGroup(group(store.Unverified, 60), nil))
		require.False(t, d.PutGroup(group(store.Live, 0), nil))
		require.True(t, d.PutGroup(finished, nil))
		require.NoError(t, d.Close(t.Context()))

		d.freeDisk()
		d.Writer = New(d.db, Config{Spool: openSpool(t, dir)})
		synctest.Wait()
		assert.Equal(t, Health{Written: 2}, d.Health())
		assert.Equal(t, finished.Replay, d.storedGroup().Replay)
		assert.Empty(t, openSpool(t, dir).WaitingGroups())
	})
}

func TestAGroupIsStoredWithoutItsReplayIfTheSpoolIsGone(t *testing.T) {
	dir := t.TempDir()
	withWriter(t, Config{Spool: openSpool(t, dir)}, func(t *testing.T, d *fixture) {
		d.fillDiskForGroups()
		require.True(t, d.PutGroup(group(store.Valid, 60), nil))
		synctest.Wait()
		require.NoError(t, os.RemoveAll(dir))
		d.freeDisk()
		wait(lastRetry)
		assert.True(t, d.storedGroup().Finished)
		assert.Equal(t, []int64{1, 0}, []int64{d.Health().Lost, d.Health().ResultsLost})
	})
}
