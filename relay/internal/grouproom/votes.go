package grouproom

import (
	"cmp"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/groupclock"
	"github.com/backstep/backstep/rollback"
)

// reportTime is how long a match without a referee waits for its players' results once its clock has stopped.
const reportTime = 10 * time.Second

// voters returns the members who are playing, and counts the machines that are. The count includes those whose
// seats are held, or else the first to come back after an outage would be a majority.
func (r *Room) voters() (present []*Member, machines int) {
	owners := map[groupclock.Owner]bool{}
	for _, seat := range r.roster.seats {
		if seat.Playing {
			owners[seat.Owner] = true
		}
	}
	return slices.DeleteFunc(r.Members(), func(m *Member) bool { return !owners[m.owner] }), len(owners)
}

func countVotes(voters []*Member, agrees func(*Member) bool) int {
	return len(slices.DeleteFunc(slices.Clone(voters), func(m *Member) bool { return !agrees(m) }))
}

// countSums takes a checksum for the match's if there is no referee, and most of the players have it.
func (r *Room) countSums(sum wire.GroupSum) {
	h := &r.history
	if r.judge.simulation != nil || sum.Blocks > h.blocks+1 || h.log.Checksum(sum.Blocks) != 0 {
		return
	}
	voters, machines := r.voters()
	slot, notice := sum.Blocks%wire.MaxCheckpointSums, r.judge.notice
	if 2*countVotes(voters, func(m *Member) bool { return m.sums[slot] == sum }) > machines {
		h.setChecksum(sum)
		notice = ""
	} else if machines > 0 && countVotes(voters, func(m *Member) bool { return m.sums[slot].Blocks == sum.Blocks }) == machines {
		notice = "The players' games differ, and this relay cannot tell whose is right."
	}
	r.roster.changed = r.roster.changed || notice != r.judge.notice
	r.judge.notice = notice
}

// judgeByWord ends a match that has no referee as most of its players say. It ends with no standings if all have
// spoken and there is no majority, or a while after its clock has stopped.
func (r *Room) judgeByWord(now time.Time, final bool, outcome rollback.Outcome) {
	voters, machines := r.voters()
	ended := slices.DeleteFunc(slices.Clone(voters), func(m *Member) bool { return m.end == nil || m.end.Frames > int32(r.history.frames) })
	longest := int32(0)
	for _, m := range ended {
		if 2*countVotes(ended, func(other *Member) bool { return other.end.Equal(m.end) }) > machines {
			r.end(now, wire.VerdictUnverified, m.end)
			return
		}
		longest = max(longest, m.end.Frames)
	}
	if machines > 0 && len(ended) == machines {
		r.judge.unrefereed += ", and the players' results differ"
		r.end(now, wire.VerdictUnverified, &wire.GroupEnd{Outcome: outcome, Frames: longest})
		return
	}
	if !final {
		return
	}
	r.judge.stoppedAt = cmp.Or(r.judge.stoppedAt, now)
	patience := reportTime
	if slices.ContainsFunc(r.roster.seats, func(seat groupclock.Seat) bool { return seat.Playing && !seat.Active }) {
		patience += wire.RejoinTime // until that player is back, or has lost their say
	}
	if machines == 0 || now.Sub(r.judge.stoppedAt) > patience {
		r.end(now, wire.VerdictUnverified, &wire.GroupEnd{Outcome: outcome, Frames: int32(r.history.frames)})
	}
}
