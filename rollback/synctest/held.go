package synctest

import (
	"bytes"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/internal/codec"
	"github.com/backstep/backstep/rollback/internal/paged"
)

// stepNew simulates a frame for the first time and saves it in now. It checks the rules that
// rollback.Tracked and rollback.Reflected add to those of any game.
func (s *subject) stepNew(frame rollback.Frame, before, now *record) *Error {
	var marks []paged.Range
	memory := s.trackedMemory()
	if memory != nil {
		memory.OnMark(func(marked paged.Range) { marks = append(marks, marked) })
		defer memory.OnMark(nil)
	}
	now.ending = s.step(frame, &now.given, rollback.PassNew)
	if err := s.checkTree(); err != nil {
		return &Error{Kind: NotATree, Frame: frame, detail: err.Error()} // Save might not survive it
	}
	now.snapshot = append(now.snapshot[:0], s.save()...)
	if failure := s.checkJoinsAndCommands(frame, now); failure != nil || memory == nil {
		return failure
	}
	return s.checkMarks(frame, before.snapshot, now.snapshot, marks)
}

// checkMarks goes by bytes, not pages. A write that shares a page with a marked one is saved only by luck.
func (s *subject) checkMarks(frame rollback.Frame, before, after []byte, marks []paged.Range) *Error {
	explained := bytes.Clone(before)
	for _, marked := range marks {
		copy(explained[marked.Start:marked.End], after[marked.Start:])
	}
	if bytes.Equal(explained, after) {
		return nil
	}
	return &Error{Kind: UnmarkedWrite, Frame: frame, Differences: rollback.Diff(s.game, explained, after)}
}

func (s *subject) trackedMemory() *paged.Memory {
	if game, ok := s.game.(interface{ TrackedMemory() *paged.Memory }); ok {
		return game.TrackedMemory()
	}
	return nil
}

func (s *subject) checkTree() error {
	if game, ok := s.game.(interface{ ReflectedState() *codec.State }); ok && game.ReflectedState() != nil {
		return game.ReflectedState().CheckTree()
	}
	return nil
}
