package groupplay

import (
	"fmt"

	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/refclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// A game that is farFrames behind the closed frames stops giving inputs, until it is within nearFrames.
	farFrames  = 2 * wire.BlockFrames
	nearFrames = 15
	// One that is snapshotFrames behind loads the referee's state.
	snapshotFrames = 5 * wire.BlockFrames
	// downloadShare is the part of the progress that a snapshot stands for.
	downloadShare = 0.7
)

var errBadSnapshot = fmt.Errorf("%w: the relay's snapshot does not fit this game", neterr.ErrDisconnected)

// catchUp is a game's way to the match's present.
type catchUp struct {
	active   bool
	progress float64
	// from is where the game was when it fell behind, or has loaded a snapshot since.
	from rollback.Frame
	// allowance is how far behind the last snapshot left it. A slow download must not lead to another.
	allowance rollback.Frame

	awaitsSnapshot bool
	snapshot       *groupclient.Snapshot
	unpacker       *wire.Unpacker // nil unless the snapshot is being unpacked
}

func (o *Online) behind() rollback.Frame {
	if o.over() {
		return 0
	}
	return max(o.status.Newest-o.session.Frame()-rollback.Frame(o.delay()), 0)
}

// noteDistance starts or ends a catching up.
func (o *Online) noteDistance() {
	c := &o.catchUp
	near := o.behind() <= nearFrames || o.pacer.running && o.session.Frame() >= o.pacer.due // a spectator stays behind
	switch {
	case near:
		c.active, c.progress, c.allowance = false, 0, 0
	case c.active:
		done := float64(o.session.Frame()-c.from) / float64(max(o.status.Newest-c.from, 1))
		if c.allowance > 0 {
			done = downloadShare + (1-downloadShare)*done
		}
		c.progress = max(c.progress, done)
	case o.behind() > farFrames:
		c.active, c.from = true, o.session.Frame()
	}
}

func (o *Online) refereed() bool { return o.status.Room != nil && o.status.Room.Unrefereed == "" }

// adoptSnapshot asks for the referee's state if the game is far behind or has a desync, and loads it once it has come.
func (o *Online) adoptSnapshot(hasTime func() bool) error {
	c := &o.catchUp
	wanted := c.awaitsSnapshot || o.desyncs.unrepaired() || o.behind() > snapshotFrames+c.allowance
	c.awaitsSnapshot = wanted && o.refereed() && o.status.Verdict == nil
	if !c.awaitsSnapshot {
		c.unpacker = nil
		return nil
	}
	o.noteDistance()
	if c.unpacker == nil {
		o.do(func(member *groupclient.Member) {
			c.snapshot = member.AwaitSnapshot()
			if c.active {
				member.Need(o.status.Newest)
			}
		})
		c.progress = max(c.progress, downloadShare*o.status.Download.Progress())
		if c.snapshot == nil {
			return nil
		}
		c.unpacker = wire.NewUnpacker(o.first, c.snapshot.Delta)
	}
	for more := true; more; more = hasTime() {
		if state, done, err := c.unpacker.Continue(); err != nil {
			return errBadSnapshot
		} else if done {
			return o.load(state)
		}
	}
	return nil
}

func (o *Online) load(state []byte) error {
	c, frames := &o.catchUp, rollback.Frame(o.catchUp.snapshot.Frames)
	if !refclient.CanLoad(o.game, state, c.snapshot.Checksum, len(o.first)) {
		return errBadSnapshot
	}
	if o.desyncs.unrepaired() && o.session.Rewind(frames) {
		o.reportDesync(rollback.Diff(o.game, o.game.Save(nil), state))
	}
	o.reportDesync(nil)
	if o.session.Adopt(frames, state) != nil {
		return errBadSnapshot
	}
	c.awaitsSnapshot, c.snapshot, c.unpacker = false, nil, nil
	c.from, c.allowance = frames, o.behind()+1
	o.endedAt, o.desyncs.unchecked, o.desyncs.diverged = 0, nil, false
	return nil
}
