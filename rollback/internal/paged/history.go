package paged

import (
	"bytes"
	"slices"
)

// sparePages is the room that an Undo may keep however little of it was used.
const sparePages = 1024

// Undo holds the pages that one commit replaced.
type Undo []oldPage

type oldPage struct {
	data [PageBytes]byte
	hash uint64
	page int32
}

// Emptied returns the Undo for another commit to fill. It lets go of the room that one unusual frame needed.
func (u Undo) Emptied() Undo {
	if cap(u) > max(sparePages, 4*len(u)) {
		return nil
	}
	return u[:0]
}

// Apply turns the snapshot from after the commit into the one from before it.
func (u Undo) Apply(snapshot []byte) {
	for i := range u {
		copy(pageOf(snapshot, u[i].page), u[i].data[:])
	}
}

// History takes a Memory back to earlier states. It has a whole copy of the last state committed. So a
// page may be marked after it is written, and a state that was damaged anywhere can be repaired.
type History struct {
	memory    *Memory
	committed []byte
}

// NewHistory returns a history that has yet to Start.
func NewHistory(memory *Memory) *History { return &History{memory: memory} }

// Start commits the whole present state, and returns its checksum. Earlier Undos are then useless.
func (h *History) Start() uint64 {
	m := h.memory
	h.committed = m.Save(h.committed[:0])
	m.heldBy = nil
	m.MarkAll()
	checksum := m.Checksum()
	m.heldBy = h
	return checksum
}

// Stop hands the state back to its owner, who may now change it without marking.
func (h *History) Stop() {
	h.memory.heldBy = nil
	h.memory.MarkAll()
}

// Commit takes in the dirty pages. It appends what they replace to undo, and returns the new checksum.
func (h *History) Commit(undo Undo) (Undo, uint64) {
	m := h.memory
	for _, page := range m.dirty {
		was, now := pageOf(h.committed, page), m.read(page)
		if bytes.Equal(was, now) {
			continue
		}
		undo = slices.Grow(undo, 1)[:len(undo)+1]
		old := &undo[len(undo)-1]
		old.page, old.hash = page, m.hashes[page]
		copy(old.data[:], was)
		copy(was, now)
		m.setHash(page, hashPage(page, now))
	}
	m.clearDirty()
	return undo, m.sum
}

// Discard puts the dirty pages back as they were committed.
func (h *History) Discard() {
	for _, page := range h.memory.dirty {
		h.memory.write(page, pageOf(h.committed, page))
	}
	h.memory.clearDirty()
}

// Revert takes back the last commit. No page may be dirty.
func (h *History) Revert(undo Undo) {
	for i := range undo {
		old := &undo[i]
		committed := pageOf(h.committed, old.page)
		copy(committed, old.data[:])
		h.memory.write(old.page, committed)
		h.memory.setHash(old.page, old.hash)
	}
}

// Snapshot returns a copy of the last state committed.
func (h *History) Snapshot() []byte { return bytes.Clone(h.committed) }
