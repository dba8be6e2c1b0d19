package rollback

import (
	"bytes"
	"slices"

	"github.com/backstep/backstep/rollback/internal/paged"
)

// reserveBytes is the most that is set aside for snapshots before they are needed.
const reserveBytes = 1 << 20

// stateStore keeps a game's states from the settled one on. Each is named by the number of frames before it.
type stateStore interface {
	// start forgets every state, keeps the game's present one, and returns its checksum.
	start(frames Frame) uint64
	// save follows each step. Last says that the step ended the match.
	save(frames Frame, last bool)
	// load puts the game in the newest state kept that is no later than frames, and returns which that is.
	// Later ones are forgotten.
	load(frames Frame) Frame
	// repair is load for a game that something other than its step may have changed.
	repair(frames Frame) Frame
	// confirm is told of each state that only a repair can change any more, and returns its checksum if it has one.
	confirm(frames Frame) (checksum uint64, ok bool)
	// settle forgets the states before this one.
	settle(frames Frame)
	// keepEvidence copies into a desync the states that its checksums are of.
	keepEvidence(desync *Desync)
	// stop leaves the game to its owner, until the next start.
	stop()
}

func newStore(game Game) (stateStore, checkMethod) {
	if memory := memoryOf(game); memory != nil {
		return &pageStore{memory: memory, history: paged.NewHistory(memory)}, checkPages
	}
	if every := saveEveryOf(game); every > 0 {
		return &sparseStore{game: unwrap(game), every: every}, checkSparse
	}
	store := &wholeStore{game: unwrap(game)}
	if flat, ok := store.game.(*flatGame); ok {
		store.verbatim = flat.verbatim()
	}
	return store, checkWhole
}

// spares is a stack, so that the buffer taken next is the one still in cache.
type spares[Buffer any] []Buffer

func (s *spares[Buffer]) put(buffer Buffer) { *s = append(*s, buffer) }

// take returns nil if there is none.
func (s *spares[Buffer]) take() (buffer Buffer) {
	if last := len(*s) - 1; last >= 0 {
		buffer = (*s)[last]
		*s = (*s)[:last]
	}
	return buffer
}

// wholeStore has a snapshot of every state.
type wholeStore struct {
	game      Game
	verbatim  []byte // what Save would append, if that can be had without calling it
	oldest    Frame
	snapshots [ringFrames][]byte
	spare     spares[[]byte]
}

func (s *wholeStore) at(frames Frame) *[]byte { return &s.snapshots[frames&(ringFrames-1)] }

func (s *wholeStore) start(frames Frame) uint64 {
	for i := range Frame(ringFrames) {
		s.release(i)
	}
	s.oldest = frames
	s.save(frames, false)
	if s.spare == nil {
		size := max(len(*s.at(frames)), 1)
		s.spare = make(spares[[]byte], 0, ringFrames)
		for range min(reserveBytes/size, maxUnsettledFrames+MaxWindow+1) {
			s.spare.put(make([]byte, 0, size))
		}
	}
	return Checksum(*s.at(frames))
}

func (s *wholeStore) release(frames Frame) {
	if snapshot := s.at(frames); *snapshot != nil {
		s.spare.put(*snapshot)
		*snapshot = nil
	}
}

func (s *wholeStore) save(frames Frame, _ bool) {
	snapshot := s.at(frames)
	if *snapshot == nil {
		*snapshot = s.spare.take()
	}
	if s.verbatim != nil && len(*snapshot) == len(s.verbatim) {
		copy(*snapshot, s.verbatim)
		return
	}
	*snapshot = s.game.Save((*snapshot)[:0])
}

func (s *wholeStore) load(frames Frame) Frame {
	s.game.Load(*s.at(frames))
	return frames
}

func (s *wholeStore) repair(frames Frame) Frame { return s.load(frames) }

func (s *wholeStore) confirm(frames Frame) (uint64, bool) { return Checksum(*s.at(frames)), true }

func (s *wholeStore) settle(frames Frame) {
	for ; s.oldest < frames; s.oldest++ {
		s.release(s.oldest)
	}
}

func (s *wholeStore) keepEvidence(desync *Desync) {
	for i := range Frame(len(desync.Checksums)) {
		desync.States = append(desync.States, bytes.Clone(*s.at(desync.First + i + 1)))
	}
}

func (s *wholeStore) stop() {}

// sparseStore has snapshots of the states that are checked, and of the few others that a rollback may yet load.
type sparseStore struct {
	game  Game
	every Frame
	kept  []keptState // oldest first; never empty once started
	spare spares[[]byte]
}

type keptState struct {
	frames   Frame
	checked  bool
	snapshot []byte
}

func (s *sparseStore) start(frames Frame) uint64 {
	s.release(0, len(s.kept))
	s.save(frames, true)
	return Checksum(s.kept[0].snapshot)
}

func (s *sparseStore) release(from, to int) {
	for _, state := range s.kept[from:to] {
		s.spare.put(state.snapshot)
	}
	s.kept = slices.Delete(s.kept, from, to)
}

// find returns the index of the newest state that is no later than frames.
func (s *sparseStore) find(frames Frame) int {
	index := len(s.kept) - 1
	for s.kept[index].frames > frames {
		index--
	}
	return index
}

func (s *sparseStore) save(frames Frame, last bool) {
	if sinceCheck := frames % sparseCheckFrames; last || sinceCheck%s.every == 0 {
		s.kept = append(s.kept, keptState{frames, last || sinceCheck == 0, s.game.Save(s.spare.take()[:0])})
	}
}

func (s *sparseStore) load(frames Frame) Frame {
	index := s.find(frames)
	s.release(index+1, len(s.kept))
	s.game.Load(s.kept[index].snapshot)
	return s.kept[index].frames
}

func (s *sparseStore) repair(frames Frame) Frame { return s.load(frames) }

func (s *sparseStore) confirm(frames Frame) (uint64, bool) {
	index := s.find(frames)
	state := s.kept[index]
	if state.frames != frames {
		return 0, false
	}
	if index > 0 && !s.kept[index-1].checked {
		s.release(index-1, index) // no rollback goes back beyond a confirmed state
	}
	if !state.checked {
		return 0, false
	}
	return Checksum(state.snapshot), true
}

func (s *sparseStore) settle(frames Frame) { s.release(0, s.find(frames)) }

func (s *sparseStore) keepEvidence(desync *Desync) {
	states := map[Frame][]byte{}
	for _, state := range s.kept[1:] {
		if state.checked {
			states[state.frames] = bytes.Clone(state.snapshot)
		}
	}
	desync.stateAfter = func(frames Frame) []byte { return states[frames] }
}

func (s *sparseStore) stop() {}

// pageStore has, for each frame of a tracked game, the pages that it replaced.
type pageStore struct {
	memory         *paged.Memory
	history        *paged.History
	oldest, newest Frame
	undos          [ringFrames]paged.Undo // each leads from its state to the one before
	checksums      [ringFrames]uint64
	spare          spares[paged.Undo]
}

func (s *pageStore) start(frames Frame) uint64 {
	clear(s.undos[:])
	s.oldest, s.newest = frames, frames
	return s.history.Start()
}

func (s *pageStore) release(frames Frame) {
	undo := &s.undos[frames&(ringFrames-1)]
	s.spare.put(undo.Emptied())
	*undo = nil
}

func (s *pageStore) save(frames Frame, _ bool) {
	slot := frames & (ringFrames - 1)
	s.undos[slot], s.checksums[slot] = s.history.Commit(s.spare.take())
	s.newest = frames
}

func (s *pageStore) load(frames Frame) Frame {
	s.history.Discard()
	for ; s.newest > frames; s.newest-- {
		s.history.Revert(s.undos[s.newest&(ringFrames-1)])
		s.release(s.newest)
	}
	return frames
}

func (s *pageStore) repair(frames Frame) Frame {
	s.memory.MarkAll()
	return s.load(frames)
}

func (s *pageStore) confirm(frames Frame) (uint64, bool) {
	return s.checksums[frames&(ringFrames-1)], true
}

func (s *pageStore) settle(frames Frame) {
	for ; s.oldest < frames; s.oldest++ {
		s.release(s.oldest + 1)
	}
}

// keepEvidence copies one state and the way back from it, since a snapshot of each could take gigabytes.
func (s *pageStore) keepEvidence(desync *Desync) {
	newest, snapshot := s.newest, s.history.Snapshot()
	var undos []paged.Undo // newest first
	for frames := newest; frames > desync.First; frames-- {
		undos = append(undos, slices.Clone(s.undos[frames&(ringFrames-1)]))
	}
	desync.stateAfter = func(frames Frame) []byte {
		state := bytes.Clone(snapshot)
		for _, undo := range undos[:newest-frames] {
			undo.Apply(state)
		}
		return state
	}
}

func (s *pageStore) stop() { s.history.Stop() }
