package replay

import (
	"math"
	"slices"

	"github.com/backstep/backstep/rollback"
)

const (
	bookmarkFrames = 600
	// Bookmarks take up to maxBookmarkBytes, or if that is more, room for minBookmarks.
	maxBookmarkBytes = 64 << 20
	minBookmarks     = 12
)

// bookmark is a snapshot of the state after some frames.
type bookmark struct {
	frames   rollback.Frame
	snapshot []byte
}

// bookmarks are in order of frames, and start with the first state. When they no longer fit, they are thinned
// so that they lie densest around the frame being played, where the next seek most likely goes.
type bookmarks struct {
	list  []bookmark
	bytes int
}

func (b *bookmarks) search(frames rollback.Frame) (index int, found bool) {
	return slices.BinarySearchFunc(b.list, frames, func(mark bookmark, frames rollback.Frame) int { return int(mark.frames - frames) })
}

// before returns the last one that is no later than frames.
func (b *bookmarks) before(frames rollback.Frame) bookmark {
	index, found := b.search(frames)
	if !found {
		index--
	}
	return b.list[index]
}

// add keeps the game's present state, unless it has that already.
func (b *bookmarks) add(frames rollback.Frame, game rollback.Game) {
	index, found := b.search(frames)
	if found {
		return
	}
	snapshot := game.Save(nil)
	b.list, b.bytes = slices.Insert(b.list, index, bookmark{frames, snapshot}), b.bytes+len(snapshot)
	for b.bytes > maxBookmarkBytes && len(b.list) > minBookmarks {
		b.dropOne(frames)
	}
}

// dropOne drops the bookmark that leaves the smallest gap for its distance from the present. The first and last stay.
func (b *bookmarks) dropOne(present rollback.Frame) {
	drop, least := 0, math.Inf(1)
	for i := 1; i < len(b.list)-1; i++ {
		gap := float64(b.list[i+1].frames-b.list[i-1].frames) / math.Abs(float64(b.list[i].frames-present))
		if gap < least {
			drop, least = i, gap
		}
	}
	b.bytes -= len(b.list[drop].snapshot)
	b.list = slices.Delete(b.list, drop, drop+1)
}
