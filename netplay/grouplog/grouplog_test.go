package grouplog_test

import (
	"encoding/hex"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/grouplog"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback/replay"
)

func tenBlocks() (log *grouplog.Log, digest grouplog.Digest) {
	log = &grouplog.Log{}
	for index := range 10 {
		digest = log.Put(index, digest, make([]byte, 100+index))
		log.SetChecksum(index+1, uint64(index))
	}
	return log, digest
}

func TestADigestIsPinned(t *testing.T) {
	digest := grouplog.Digest{}.Extend([]byte("a"))
	assert.Equal(t, "41a0370c3d9f42773a59e8e01651911cf43b1e3f66944cbb690029debc4eb647", hex.EncodeToString(digest[:]))
}

func TestALogIsFilledFromItsNewestBlockBack(t *testing.T) {
	whole, digest := tenBlocks()
	var log grouplog.Log
	for answers := 1; log.Complete() < 10; answers++ {
		from, to := log.LastGap(10)
		require.Equal(t, []int{0, 13 - 3*answers}, []int{from, to})
		assert.Equal(t, digest, log.PutAll(whole.Answer(wire.GroupWant{From: from, To: to, Bytes: 400})))
		digest = log.Before(max(to-3, 0))
	}
	assert.Equal(t, whole, &log)
}

func TestAnAnswerHasAtLeastOneBlockAndStopsAtAGap(t *testing.T) {
	whole, _ := tenBlocks()
	assert.Len(t, whole.Answer(wire.GroupWant{To: 10, Bytes: -1}).Data, 1)
	var log grouplog.Log
	log.PutAll(whole.Answer(wire.GroupWant{From: 7, To: 9, Bytes: 999}))
	assert.Equal(t, 7, log.Answer(wire.GroupWant{To: 9, Bytes: 999}).First)
	assert.Empty(t, log.Answer(wire.GroupWant{To: 10, Bytes: 999}).Data)
	require.ErrorIs(t, log.WriteReplay(io.Discard, replay.Header{}, nil, &wire.GroupEnd{Frames: 540}), grouplog.ErrIncomplete)

	whole.Truncate(2)
	assert.Equal(t, []int{2, 201, 0}, []int{whole.Complete(), whole.Bytes(), int(whole.Checksum(3))})
}
