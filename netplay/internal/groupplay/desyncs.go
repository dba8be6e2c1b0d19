package groupplay

import (
	"slices"

	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	keptChecksums = 64
	// maxReports keeps a bug that strikes every second from filling a disk.
	maxReports = 3
)

// desyncs holds our checksums against the match's, which are the referee's or else those of most players.
type desyncs struct {
	// unchecked are ours that the relay has yet to give its own for. It has not been sent the last so many.
	unchecked []wire.GroupSum
	unsent    int

	count int
	// found is the latest desync, until it is reported.
	found *Desync
	// diverged is set from a report until a snapshot has been loaded.
	diverged bool
}

func (d *desyncs) unrepaired() bool { return d.found != nil || d.diverged }

func (d *desyncs) forgetAfter(frames rollback.Frame) {
	d.unchecked = slices.DeleteFunc(d.unchecked, func(sum wire.GroupSum) bool { return rollback.Frame(sum.Blocks*wire.BlockFrames) > frames })
}

func (o *Online) noteChecksum(frames rollback.Frame, checksum uint64) {
	d := &o.desyncs
	d.unchecked = append(d.unchecked[max(len(d.unchecked)+1-keptChecksums, 0):], wire.GroupSum{Blocks: int(frames / wire.BlockFrames), Checksum: checksum})
	d.unsent++
}

func (o *Online) compareChecksums() {
	d := &o.desyncs
	if len(d.unchecked) == 0 && !o.over() {
		return
	}
	o.do(func(member *groupclient.Member) {
		if d.unsent > 0 && len(d.unchecked) > 0 && !o.refereed() && !o.catchUp.active && len(o.status.Seats) > 0 {
			member.Tell(wire.Group{Sum: new(d.unchecked[len(d.unchecked)-1])})
		}
		checked := 0
		for index, ours := range d.unchecked {
			if theirs := member.Checksum(ours.Blocks); theirs != 0 {
				checked = index + 1
				o.noteComparison(theirs == ours.Checksum, rollback.Frame(ours.Blocks*wire.BlockFrames))
			}
		}
		d.unchecked, d.unsent = d.unchecked[checked:], 0
		if frames := o.session.Confirmed(); o.over() && member.Checksum(int(frames/wire.BlockFrames)+1) != 0 {
			o.noteComparison(false, frames) // the match has gone on
		}
	})
	if !o.refereed() {
		o.reportDesync(nil)
	}
}

func (o *Online) compareEnd(end *wire.GroupEnd) {
	ours, _ := o.session.Result()
	if !o.over() {
		ours.Frames, ours.Checksum = o.session.Frame(), rollback.StateChecksum(o.game)
	}
	if end.Checksum != 0 && (o.over() || o.session.Frame() == o.session.Confirmed()) {
		o.noteComparison(ours.Frames == rollback.Frame(end.Frames) && ours.Checksum == end.Checksum, ours.Frames)
	}
}

func (o *Online) noteComparison(equal bool, frames rollback.Frame) {
	if d := &o.desyncs; !equal && !d.unrepaired() {
		d.count++
		d.found = &Desync{MatchID: o.header.MatchID, Number: d.count, Frame: frames - 1}
	}
}

// reportDesync does nothing unless one has been found.
func (o *Online) reportDesync(differences []rollback.Difference) {
	d := &o.desyncs
	found := d.found
	if found == nil {
		return
	}
	found.Differences, d.found, d.diverged = differences, nil, true
	if found.Number <= maxReports {
		o.config.OnDesync(*found)
	}
}
