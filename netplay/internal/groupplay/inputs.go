package groupplay

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/rollback"
)

const (
	keptInputs = 256
	// maxReads is the most frames that one Update reads inputs for. After a longer gap, and at first, it reads only for the newest.
	maxReads = 15
)

// ownInputs are those that our players gave for recent frames.
type ownInputs struct {
	// next is the frame after the last that was read.
	next rollback.Frame
	ring [keptInputs]ownInput

	// joined is our first frame in a seat, or -1. Of the closed frames since then for which we gave inputs, late had others.
	joined       rollback.Frame
	closed, late int
}

type ownInput struct {
	frame  rollback.Frame
	inputs []rollback.Input
}

// at returns nil for a frame that was not read.
func (in *ownInputs) at(frame rollback.Frame) []rollback.Input {
	if own := in.ring[frame%keptInputs]; own.frame == frame {
		return own.inputs
	}
	return nil
}

func (in *ownInputs) forget() { in.next, in.ring = 0, [keptInputs]ownInput{} }

// compare holds a closed frame against what we sent for it.
func (in *ownInputs) compare(frame rollback.Frame, closed rollback.GroupFrame, status *groupclient.Status) {
	if len(status.Seats) == 0 || frame < status.First || closed.Inputs[status.Seats[0]] == rollback.Absent {
		return
	}
	sent := in.at(frame)
	if in.joined < 0 && (sent != nil || slices.ContainsFunc(closed.Joins, func(join rollback.Join) bool { return join.Player == status.Seats[0] })) {
		in.joined = frame
	}
	for local, input := range sent {
		in.closed++
		if closed.Inputs[status.Seats[local]] != input {
			in.late++
		}
	}
}

func (o *Online) sendInputs(read func(local int) rollback.Input) {
	in := &o.inputs
	if len(o.status.Seats) == 0 || o.catchUp.active {
		return
	}
	first := in.next
	if o.pacer.due-first > maxReads || first == 0 {
		first = o.pacer.due - 1
	}
	first = max(first, o.status.Newest)
	var frames []rollback.GroupFrame
	for frame := first; frame < o.pacer.due && !o.over(); frame++ {
		inputs := make([]rollback.Input, len(o.status.Seats))
		for local := range inputs {
			inputs[local] = present(read(local))
		}
		in.ring[frame%keptInputs], in.next = ownInput{frame, inputs}, frame+1
		frames = append(frames, rollback.GroupFrame{Inputs: inputs})
	}
	o.do(func(member *groupclient.Member) { member.SendInputs(first, frames) })
}

// predict takes it that our own inputs will be in time.
func (o *Online) predict(frame rollback.Frame, player rollback.Player, last rollback.Input, age int) rollback.Input {
	local := slices.Index(o.status.Seats, player)
	if own := o.inputs.at(frame); local >= 0 && local < len(own) {
		return own[local]
	}
	if local < 0 && o.config.Predict != nil {
		return present(o.config.Predict(player, last, age))
	}
	return last
}

// hitches measures how smoothly new frames come while the clock runs.
type hitches struct {
	// newAt is when the last new frame was simulated, or 0 if there has been none since a hold.
	newAt            time.Duration
	longest, elapsed time.Duration
	// The frames before counted have been counted as stalled, if they were.
	stalled int
	counted rollback.Frame
}

// note follows an update that has left the game at that frame, while those up to stalledUpTo were due.
func (h *hitches) note(now time.Duration, advanced bool, stalledUpTo, frame rollback.Frame) {
	if h.newAt > 0 {
		h.longest = max(h.longest, now-h.newAt)
		h.stalled += int(max(stalledUpTo-max(frame, h.counted), 0))
		h.counted = stalledUpTo
	}
	if !advanced {
		return
	}
	if h.newAt > 0 {
		h.elapsed += now - h.newAt
	}
	h.newAt = now
}
