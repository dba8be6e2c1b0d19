package wire

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPacksArePinned(t *testing.T) {
	hash := bytes.Repeat([]byte{7}, 32)
	pack := &Pack{Name: "kit", Hash: hash, Bytes: 5, Contents: []Content{{Name: "fighter kit", Hash: []byte{1}}}}
	requirePinned(t, "v1-packs.jsonl", []Message{
		{Welcome: &Welcome{Features: Features{FeaturePacks}, PackBytes: 8 << 20}},
		{Pack: pack}, {Pack: &Pack{}}, {Room: &Room{Request: 1, Side: 2, Pack: pack}},
		{Fetch: &Fetch{Hash: hash, From: 3}}, {Fetch: &Fetch{}},
	})

	chunk := Message{Chunk: &Chunk{Hash: [32]byte(hash), From: 258, Data: []byte{8, 9}}}
	data, err := chunk.Encode()
	require.NoError(t, err)
	assert.Equal(t, "03"+strings.Repeat("07", 32)+"02010000"+"0809", hex.EncodeToString(data))
	parsed, err := ParseMessage(data)
	require.NoError(t, err)
	assert.Equal(t, chunk, parsed)

	for _, message := range []string{
		string(data[:20]), string(data) + strings.Repeat("x", ChunkBytes), string(data[:33]) + "\xff\xff\xff\xff",
		`{"pack":{"hash":"AQ==","bytes":1}}`, `{"room":{"pack":{"hash":"AQ=="}}}`, `{"fetch":{"from":-1}}`, `{"fetch":{"hash":"AQ=="}}`,
	} {
		_, err := ParseMessage([]byte(message))
		assert.ErrorIs(t, err, ErrDamaged, "%.40q", message)
	}
}
