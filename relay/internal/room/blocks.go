package room

import "slices"

// SetBlocked replaces the keys of the players whom the member does not want to meet. Each has 32 bytes.
func (m *Member) SetBlocked(keys [][]byte) {
	m.blocked = nil
	for _, key := range keys {
		m.blocked = append(m.blocked, [32]byte(key))
	}
}

// Blocked returns those keys, which are only to be read.
func (m *Member) Blocked() [][32]byte { return m.blocked }

// Blocks reports whether the member has blocked that player.
func (m *Member) Blocks(key [32]byte) bool { return slices.Contains(m.blocked, key) }

// Blocks reports whether a seated player has blocked that one.
func (r *Room) Blocks(key [32]byte) bool {
	return slices.ContainsFunc(r.Players(), func(m *Member) bool { return m.Blocks(key) })
}
