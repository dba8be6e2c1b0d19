package fixed

import "math/bits"

// Rand is a random generator (SplitMix64) small and flat enough to live in a game's state, so
// that a rollback rewinds it. The zero value is the generator for seed 0. Its sequence never
// changes between releases, because replays depend on it. It is no source of secrets.
type Rand struct {
	// State is exported so that JSON, gob and encoding/binary can save and restore it.
	State uint64 `rollbackname:"state"`
}

// NewRand returns the generator for a seed.
func NewRand(seed uint64) Rand { return Rand{State: seed} }

// Uint64 returns the next 64 random bits.
func (r *Rand) Uint64() uint64 {
	r.State += 0x9e3779b97f4a7c15
	z := r.State
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// IntN returns a number from 0 to n-1, or 0 if n is not positive.
func (r *Rand) IntN(n int) int {
	scaled, _ := bits.Mul64(r.Uint64(), uint64(max(n, 0)))
	return int(scaled)
}

// Num returns a number that is at least 0 and less than One.
func (r *Rand) Num() Num { return Num(r.Uint64() >> (64 - fractionBits)) }

// Between returns a number that is at least low and less than high, or low if there is none.
func (r *Rand) Between(low, high Num) Num {
	offset, _ := bits.Mul64(r.Uint64(), uint64(max(int64(high)-int64(low), 0)))
	return Num(int64(low) + int64(offset))
}
