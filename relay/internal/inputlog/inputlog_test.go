package inputlog_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/inputlog"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

var start = time.Unix(1000, 0)

func TestAnyRangeOfOverlappingUploadsReadsBackAsItWasSent(t *testing.T) {
	random, log := fixed.NewRand(1), inputlog.New(start)
	var all []rollback.Input
	for len(all) < 5000 {
		from := max(len(all)-random.IntN(20), 0)
		for range random.IntN(30) {
			all = append(all, rollback.Input(random.IntN(3)))
		}
		require.NoError(t, log.Append(start.Add(time.Hour), 1, wire.NewInputs(all, from)))
	}
	inputs := log.Snapshot()[1]
	assert.Zero(t, log.Snapshot().Complete())
	for range 200 {
		from := int32(random.IntN(len(all)))
		to := from + int32(random.IntN(len(all)-int(from)+1))
		require.Equal(t, all[from:to], inputs.Expand([]rollback.Input{}, from, to))
		message, reached := inputs.Message(from, to)
		require.Equal(t, min(to, from+wire.MaxInputsFrames), reached)
		require.Equal(t, all[:reached], message.Extend(all[:from:from]))
	}
}

func TestWhatWasUploadedFirstStandsAndASnapshotNeverChanges(t *testing.T) {
	log := inputlog.New(start)
	require.NoError(t, log.Append(start, 0, wire.NewInputs([]rollback.Input{1, 1}, 0)))
	before := log.Snapshot()
	require.NoError(t, log.Append(start, 0, wire.NewInputs([]rollback.Input{7, 7, 1, 2}, 0)))
	assert.Equal(t, []rollback.Input{1, 1, 1, 2}, log.Snapshot()[0].Expand(nil, 0, 4))
	assert.EqualValues(t, 2, before[0].Frames())

	log.Close(0)
	require.NoError(t, log.Append(start, 0, wire.NewInputs(make([]rollback.Input, 9), 0)))
	assert.EqualValues(t, 4, log.Snapshot()[0].Frames())
}

func TestAGapOrMoreFramesThanThereWasTimeForIsRefused(t *testing.T) {
	log, many := inputlog.New(start), wire.NewInputs(make([]rollback.Input, 850), 0)
	require.ErrorIs(t, log.Append(start, 0, wire.NewInputs(make([]rollback.Input, 2), 1)), inputlog.ErrOrder)
	require.ErrorIs(t, log.Append(start.Add(990*time.Millisecond), 0, many), inputlog.ErrTooMany)
	assert.NoError(t, log.Append(start.Add(time.Second), 0, many))
}
