package grouproom

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/grouplog"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/rollback"
)

const (
	// maxAnswerBytes keeps a message of blocks within the limit of a plain one.
	maxAnswerBytes = 24 << 10
	// uploadBytes is asked of one member at a time, and is small enough not to hold its inputs up.
	uploadBytes = 12 << 10
	// uploadTime is how long a member gets to answer, before the next is asked.
	uploadTime = 2 * time.Second
)

// history is the match's closed frames, as far as the room has taken them from the clock.
type history struct {
	log grouplog.Log
	// blocks counts the whole ones, digest and bytes are theirs, and rest has the frames after them.
	blocks, bytes int
	digest        grouplog.Digest
	frames        rollback.Frame
	rest          []byte
	stopped       bool

	// checkpoint is the signed one after blocks. The members have been sent that after announced, and all sums but unsent.
	checkpoint []byte
	announced  int
	unsent     []wire.GroupSum

	upload upload
}

// upload fetches the past of a resumed match from its members, from the newest block back to the first.
type upload struct {
	// missing counts the blocks from the start that have yet to come.
	missing    int
	asked      *Member
	askedAt    time.Time
	turn       int
	progressAt time.Time
	// failed is set once no member has delivered anything for wire.RejoinTime.
	failed bool
}

func (r *Room) takeProgress() {
	if r.phase == Ended {
		return
	}
	h, progress := &r.history, r.clock.TakeProgress()
	h.frames, h.rest, h.stopped = progress.Frames, progress.Rest, progress.Stopped
	for _, block := range progress.Blocks {
		h.digest = h.log.Put(h.blocks, h.digest, block.Data)
		h.blocks, h.bytes = h.blocks+1, h.bytes+len(block.Data)
		var owners []byte
		for _, owner := range block.Owners {
			owners = append(owners, owner[:]...)
		}
		r.signCheckpoint(owners)
	}
}

func (r *Room) signCheckpoint(owners []byte) {
	h, epochs := &r.history, r.ticket.Epochs
	h.checkpoint = r.config.Signer.SignCheckpoint(token.Checkpoint{
		ID: r.ticket.ID, Epoch: epochs[len(epochs)-1].ID, Blocks: h.blocks, Bytes: h.bytes, Digest: h.digest[:], Owners: owners,
	})
}

func (h *history) setChecksum(sum wire.GroupSum) {
	h.log.SetChecksum(sum.Blocks, sum.Checksum)
	h.unsent = append(h.unsent[max(len(h.unsent)+1-wire.MaxCheckpointSums, 0):], sum)
}

func (r *Room) sendCheckpoint() {
	h := &r.history
	if h.announced == h.blocks && len(h.unsent) == 0 {
		return
	}
	for _, m := range r.members {
		message := &wire.GroupCheckpoint{Sums: h.unsent}
		if len(m.seats) > 0 && h.announced < h.blocks {
			message.Blocks, message.Token = h.blocks, h.checkpoint
		}
		if m.link != nil && !m.Session.Congested() && (message.Token != nil || len(message.Sums) > 0) {
			m.send(wire.Group{Checkpoint: message})
		}
	}
	h.announced, h.unsent = h.blocks, nil
}

// readCheckpoint returns the zero value unless the request has a genuine one, with the blocks that lead up to it.
func (r *Room) readCheckpoint(ticket *token.GroupTicket, enter *wire.GroupEnter) (checkpoint token.Checkpoint, sound bool) {
	checkpoint, genuine := r.config.Signer.ReadCheckpoint(enter.Checkpoint, ticket)
	if !genuine || enter.Blocks == nil || len(enter.Blocks.Data) < min(checkpoint.Blocks, wire.ResumeBlocks) ||
		!leadTo(enter.Blocks, checkpoint.Blocks, grouplog.Digest(checkpoint.Digest)) {
		return token.Checkpoint{}, false
	}
	return checkpoint, true
}

// leadTo reports whether the blocks are the last of those that have that count and digest.
func leadTo(blocks *wire.GroupBlocks, count int, digest grouplog.Digest) bool {
	return len(blocks.Data) > 0 && blocks.First+len(blocks.Data) == count && grouplog.Digest(blocks.Digest).Extend(blocks.Data...) == digest
}

func (r *Room) resumeHistory(now time.Time, checkpoint token.Checkpoint, last *wire.GroupBlocks) {
	h := &r.history
	h.blocks, h.announced, h.bytes, h.digest = checkpoint.Blocks, checkpoint.Blocks, checkpoint.Bytes, grouplog.Digest(checkpoint.Digest)
	r.signCheckpoint(checkpoint.Owners)
	r.addPast(now, last)
	r.takeProgress()
}

func (r *Room) addPast(now time.Time, blocks *wire.GroupBlocks) {
	if r.judge.simulation != nil {
		clear(blocks.Sums) // the digest does not cover them, and the referee will make its own
	}
	r.history.log.PutAll(blocks)
	r.history.upload.missing, r.history.upload.progressAt = blocks.First, now
}

func (r *Room) fetchPast(now time.Time) {
	u := &r.history.upload
	if u.missing == 0 || u.failed || u.asked.Room() == r && now.Sub(u.askedAt) < uploadTime {
		return
	}
	u.turn++ // on every request, so that a member who trickles its answers does not keep the others from being asked
	connected := slices.DeleteFunc(r.Members(), func(m *Member) bool { return m.link == nil })
	if now.Sub(u.progressAt) > wire.RejoinTime {
		u.failed = true
		r.dismiss(errPastLost)
	} else if len(connected) > 0 {
		u.asked, u.askedAt = connected[u.turn%len(connected)], now
		u.asked.send(wire.Group{Want: &wire.GroupWant{To: u.missing, Bytes: uploadBytes}})
	}
}

func (r *Room) takePast(now time.Time, from *Member, blocks *wire.GroupBlocks) {
	h := &r.history
	if h.upload.asked != from || h.upload.missing == 0 || r.phase != Running {
		return
	}
	h.upload.asked = nil
	if leadTo(blocks, h.upload.missing, h.log.Before(h.upload.missing)) {
		r.addPast(now, blocks)
	}
}

// answerWant leaves a request waiting while its blocks may yet come.
func (m *Member) answerWant(now time.Time) {
	h := &m.room.history
	if m.want == nil || m.Session.Congested() {
		return
	}
	mayCome := m.room.phase != Ended && (!h.upload.failed || m.want.To > h.upload.missing)
	if h.log.Block(m.want.To-1) == nil && mayCome || !m.answers.AllowN(now, 1) {
		return
	}
	m.want.Bytes = min(m.want.Bytes, maxAnswerBytes)
	m.send(wire.Group{Blocks: h.log.Answer(*m.want)})
	m.want = nil
}
