package replay

import (
	"bytes"
	"compress/flate"
	"io"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// A relay reads and writes a replay for every match, and most matches have the same few kinds of gameplay data.
// So data of up to maxCachedBytes is kept with its compressed form, and the DEFLATE coders are used again.
const (
	cacheSlots     = 128
	maxCachedBytes = 32 << 10
)

type compressed struct{ data, packed []byte }

var (
	cache                      [cacheSlots]atomic.Pointer[compressed]
	compressors, decompressors sync.Pool
)

// compress returns raw DEFLATE, which the caller must not change.
func compress(data []byte) []byte {
	slot := &cache[xxhash.Sum64(data)%cacheSlots]
	if known := slot.Load(); known != nil && bytes.Equal(known.data, data) {
		return known.packed
	}
	compressor, ok := compressors.Get().(*flate.Writer)
	if !ok {
		compressor, _ = flate.NewWriter(nil, flate.BestCompression) // fails only for a bad level
	}
	defer compressors.Put(compressor)
	var packed bytes.Buffer
	compressor.Reset(&packed)
	_, _ = compressor.Write(data) // a buffer takes everything
	_ = compressor.Close()
	if len(data) <= maxCachedBytes {
		slot.Store(&compressed{bytes.Clone(data), packed.Bytes()})
	}
	return packed.Bytes()
}

// decompress stops one byte past MaxDataBytes.
func decompress(packed []byte) ([]byte, error) {
	decompressor, ok := decompressors.Get().(io.ReadCloser)
	if ok {
		_ = decompressor.(flate.Resetter).Reset(bytes.NewReader(packed), nil) // never fails
	} else {
		decompressor = flate.NewReader(bytes.NewReader(packed))
	}
	defer decompressors.Put(decompressor)
	return io.ReadAll(io.LimitReader(decompressor, MaxDataBytes+1))
}
