// Package paged keeps the checksum and the history of a large flat state, at a cost that follows what is written.
//
// The state's snapshot, which is its fields in order without padding, is cut into pages. The checksum is
// the sum of a hash of each page, so one page can be replaced in it without reading the others. Replays
// store these checksums: neither the size of a page nor its hash may change.
//
// Nothing here is safe for concurrent use.
package paged

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// PageBytes is small, so that writing one unit of a world costs little more than that unit.
const PageBytes = 256

// Range is a piece of a snapshot.
type Range struct{ Start, End int }

// Memory is a state and the pages of it that are dirty: marked since they were last hashed.
type Memory struct {
	live  []byte // the user's state; free of pointers, so it may be copied as bytes
	shape shape

	hashes  []uint64 // by page
	sum     uint64   // of hashes
	dirty   []int32
	isDirty []uint64 // a bit for each page
	// heldBy is the History that has yet to see the dirty pages, if any. Nothing else may then clear them.
	heldBy *History

	onMark  func(Range)
	scratch [PageBytes]byte
}

// New tracks the value at state, whose type must be flat. Every page starts dirty.
func New(state unsafe.Pointer, t reflect.Type) *Memory {
	m := &Memory{live: unsafe.Slice((*byte)(state), t.Size()), shape: shapeOf(t)}
	pages := (m.Size() + PageBytes - 1) / PageBytes
	m.hashes = make([]uint64, pages)
	m.dirty = make([]int32, 0, pages)
	m.isDirty = make([]uint64, (pages+63)/64)
	m.MarkAll()
	return m
}

// Size is the length of a snapshot.
func (m *Memory) Size() int { return m.shape.packed }

// Mark makes the pages that hold these bytes dirty. It ignores an address outside the state.
func (m *Memory) Mark(address, size uintptr) {
	offset := address - uintptr(unsafe.Pointer(unsafe.SliceData(m.live)))
	if offset >= uintptr(len(m.live)) {
		return
	}
	marked := Range{int(offset), int(min(offset+size, uintptr(len(m.live))))}
	if !m.shape.dense() {
		marked = Range{m.shape.packedOffset(marked.Start), m.shape.packedOffset(marked.End)}
	}
	if m.onMark != nil {
		m.onMark(marked)
	}
	m.markRange(marked)
}

// MarkAll makes every page dirty.
func (m *Memory) MarkAll() { m.markRange(Range{0, m.Size()}) }

func (m *Memory) markRange(marked Range) {
	if marked.Start == marked.End {
		return
	}
	for page := uint(marked.Start) / PageBytes; page <= uint(marked.End-1)/PageBytes; page++ {
		if word, bit := &m.isDirty[page/64], uint64(1)<<(page%64); *word&bit == 0 {
			*word |= bit
			m.dirty = append(m.dirty, int32(page))
			m.prefetchForCommit(page)
		}
	}
}

// prefetchForCommit starts to fetch what the next commit reads of a page. In a large state most pages
// have left the cache, and this way they arrive while the step still runs.
func (m *Memory) prefetchForCommit(page uint) {
	if m.heldBy == nil {
		return
	}
	if m.shape.dense() {
		prefetch(unsafe.Pointer(&m.live[page*PageBytes]))
	}
	prefetch(unsafe.Pointer(&m.heldBy.committed[page*PageBytes]))
	prefetch(unsafe.Pointer(&m.hashes[page]))
}

// OnMark has Mark tell exactly which bytes were marked, until it is called with nil.
func (m *Memory) OnMark(tell func(Range)) { m.onMark = tell }

func (m *Memory) clearDirty() {
	for _, page := range m.dirty {
		m.isDirty[page/64] = 0
	}
	m.dirty = m.dirty[:0]
}

// Save appends a snapshot.
func (m *Memory) Save(buffer []byte) []byte {
	start := len(buffer)
	buffer = slices.Grow(buffer, m.Size())[:start+m.Size()]
	m.shape.transfer(toSnapshot, m.live, buffer[start:], 0)
	return buffer
}

// Load restores a snapshot.
func (m *Memory) Load(snapshot []byte) {
	m.shape.transfer(toMemory, m.live, snapshot, 0)
	m.MarkAll()
}

// read returns a page's present bytes, which are valid until the next read.
func (m *Memory) read(page int32) []byte {
	if m.shape.dense() {
		return pageOf(m.live, page)
	}
	return m.scratch[:m.shape.transfer(toSnapshot, m.live, m.scratch[:], int(page)*PageBytes)]
}

func (m *Memory) write(page int32, data []byte) {
	m.shape.transfer(toMemory, m.live, data, int(page)*PageBytes)
}

func (m *Memory) setHash(page int32, hash uint64) {
	m.sum += hash - m.hashes[page]
	m.hashes[page] = hash
}

// Checksum is that of the present state, if every write was marked. It reads only the dirty pages.
func (m *Memory) Checksum() uint64 {
	if m.heldBy != nil {
		sum := m.sum
		for _, page := range m.dirty {
			sum += hashPage(page, m.read(page)) - m.hashes[page]
		}
		return sum
	}
	for _, page := range m.dirty {
		m.setHash(page, hashPage(page, m.read(page)))
	}
	m.clearDirty()
	return m.sum
}

// Checksum is what Memory.Checksum gives for the state in a snapshot.
func Checksum(snapshot []byte) (sum uint64) {
	for page := int32(0); int(page)*PageBytes < len(snapshot); page++ {
		sum += hashPage(page, pageOf(snapshot, page))
	}
	return sum
}

// pageOf is shorter than PageBytes for a snapshot's last page.
func pageOf(snapshot []byte, page int32) []byte {
	start := int(page) * PageBytes
	return snapshot[start:min(start+PageBytes, len(snapshot))]
}

// hashPage mixes the page's number in, so that exchanging two pages changes the sum.
func hashPage(page int32, data []byte) uint64 {
	hash := xxhash.Sum64(data) + uint64(page)*0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	return hash ^ hash>>32
}
