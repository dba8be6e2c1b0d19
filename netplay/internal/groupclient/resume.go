package groupclient

import (
	"slices"

	"github.com/backstep/backstep/netplay/grouplog"
	"github.com/backstep/backstep/netplay/wire"
)

// keptResumePoints allows for a checkpoint that comes before the frames of its block.
const keptResumePoints = 4

// resumePoint is a checkpoint, and the ticket from the relay that signed it.
type resumePoint struct {
	blocks             int
	ticket, checkpoint []byte
}

// resumePoints are the latest, oldest first.
type resumePoints []resumePoint

func (r *resumePoints) add(point resumePoint) {
	*r = append((*r)[max(len(*r)+1-keptResumePoints, 0):], point)
}

func (r *resumePoints) truncate(blocks int) {
	*r = slices.DeleteFunc(*r, func(point resumePoint) bool { return point.blocks > blocks })
}

// best returns the latest for which the log has the blocks that a relay asks for, or else only the present ticket.
func (r *resumePoints) best(present []byte, log *grouplog.Log) (ticket, checkpoint []byte, last *wire.GroupBlocks) {
	for _, point := range slices.Backward(*r) {
		want := wire.GroupWant{From: max(point.blocks-wire.ResumeBlocks, 0), To: point.blocks, Bytes: 2 * wire.ResumeBlocks * wire.MaxBlockBytes}
		if last := log.Answer(want); last.First == want.From {
			return point.ticket, point.checkpoint, last
		}
	}
	return present, nil, nil
}

func lastEpoch(began *wire.GroupBegan) wire.Epoch { return began.Epochs[len(began.Epochs)-1] }

// sharedBlocks counts the blocks that two different runs of a match have in common: those before the first
// resumption that only one of them went through.
func sharedBlocks(ours, theirs []wire.Epoch) int {
	for index, epoch := range slices.Backward(ours) {
		if other := slices.Index(theirs, epoch); other >= 0 {
			shared := wire.MaxGroupBlocks
			for _, later := range slices.Concat(ours[index+1:], theirs[other+1:]) {
				shared = min(shared, later.Blocks)
			}
			return shared
		}
	}
	return 0
}
