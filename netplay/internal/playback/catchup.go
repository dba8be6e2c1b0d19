package playback

import (
	"fmt"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/netplay/refclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// downloadShare is the part of the progress that a snapshot stands for.
const downloadShare = 0.7

// catchUp is a playback's way to the present: from any snapshot, and then through the frames after it.
type catchUp struct {
	firstState []byte
	unpacker   *wire.Unpacker
	unpacking  *relayclient.Snapshot
	// loaded is the frames of the last snapshot.
	loaded   rollback.Frame
	skipping bool
	// progress is from 0 to 1 while behind is set.
	progress float64
	behind   bool
}

func (c *catchUp) hasWork() bool { return c.skipping || c.unpacking != nil }

// CatchingUp reports that the playback is far behind the match, and how far it has got.
func (p *Playback) CatchingUp() (progress float64, catchingUp bool) {
	if p.phase == Done || !p.behind {
		return 0, false
	}
	return p.progress, true
}

// skipAhead reports whether there is nothing more to skip for now.
func (p *Playback) skipAhead(game rollback.Game, feed *relayclient.FeedStatus, available rollback.Frame, hasTime func() bool) (caughtUp bool) {
	if p.frame == 0 && p.firstState == nil {
		p.firstState = game.Save(nil)
	}
	for feed.Snapshot != nil && rollback.Frame(feed.Snapshot.Frames) > p.frame {
		if p.phase == Done || !hasTime() {
			return false
		}
		p.setProgress(true, downloadShare)
		p.unpack(game, feed.Snapshot)
	}
	buffer, far := rollback.Frame(bufferTime/p.period), rollback.Frame(skipTime/p.period)
	p.skipping = p.skipping || available-p.frame > far
	for p.skipping && hasTime() {
		if p.skipping = p.frame < available-buffer && !p.gameEnded(); p.skipping {
			p.step(game, feed, rollback.PassResimulated)
		}
	}
	p.noteProgress(feed, max(available, rollback.Frame(feed.Begin.Past)), far)
	if p.skipping {
		p.phase = Buffering
	}
	return !p.skipping
}

func (p *Playback) noteProgress(feed *relayclient.FeedStatus, present, far rollback.Frame) {
	progress := float64(p.frame-p.loaded) / float64(max(present-p.loaded, 1))
	if feed.Download.Running() {
		progress = downloadShare * feed.Download.Progress()
	} else if p.loaded > 0 {
		progress = downloadShare + (1-downloadShare)*progress
	}
	p.setProgress(p.skipping || feed.Download.Running() || present-p.frame > far, progress)
}

// setProgress never goes back within one catching up, though the present moves on meanwhile.
func (c *catchUp) setProgress(behind bool, progress float64) {
	if c.behind {
		progress = max(progress, c.progress)
	}
	c.behind, c.progress = behind, progress
}

// unpack does a part of the work on a snapshot, and loads it after the last.
func (p *Playback) unpack(game rollback.Game, snapshot *relayclient.Snapshot) {
	if p.unpacking != snapshot {
		p.unpacker, p.unpacking = wire.NewUnpacker(p.firstState, snapshot.Delta), snapshot
	}
	state, done, err := p.unpacker.Continue()
	if !done && err == nil {
		return
	}
	p.unpacker, p.unpacking = nil, nil
	if err != nil || !refclient.CanLoad(game, state, snapshot.Checksum, len(p.firstState)) {
		p.phase, p.err = Done, fmt.Errorf("%w: the relay's snapshot does not fit this game", neterr.ErrDisconnected)
		p.result.Outcome = rollback.OutcomeDisconnected
		return
	}
	game.Load(state)
	p.frame, p.loaded, p.skipping = rollback.Frame(snapshot.Frames), rollback.Frame(snapshot.Frames), true
}
