// Package playback paces a spectator's game through the inputs that a relay sends. It runs on real
// inputs alone, so it never rolls back: it stays a little behind, and waits when it runs out.
//
// Concurrency: a [Playback] belongs to the game's goroutine. It has no goroutine, lock, socket or clock.
package playback

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/rollback"
)

const (
	// bufferTime is how far a spectator stays behind the relay's copy. Inputs come in batches a
	// fifth of a second apart, and this rides out one that is late.
	bufferTime = 500 * time.Millisecond
	// skipTime is how far behind a spectator may fall before skipping ahead.
	skipTime = 2 * time.Second
)

// Phase is what a playback is doing:
//
//	Buffering --enough inputs, or the last--> Playing --none left--> Buffering
//
// Either leads to Done once the last frame has been played.
type Phase int

// The phases.
const (
	Buffering Phase = iota
	Playing
	Done
)

// Playback plays one match.
type Playback struct {
	period time.Duration
	phase  Phase
	frame  rollback.Frame
	dueAt  time.Time
	tick   rollback.Tick
	inputs [2]rollback.Input
	result rollback.Result
	err    error

	catchUp
}

// New returns a playback with frames of that length, which is not trusted.
func New(period time.Duration) *Playback {
	period = max(cmp.Or(period, rollback.DefaultPeriod), time.Millisecond)
	return &Playback{period: period, result: rollback.Result{Winner: rollback.NoPlayer}}
}

// Update steps the game through the frames that are due. It stops early once hasTime reports false.
func (p *Playback) Update(now time.Time, game rollback.Game, feed *relayclient.FeedStatus, hasTime func() bool) {
	if p.phase == Done {
		return
	}
	available := rollback.Frame(min(len(feed.Inputs[0]), len(feed.Inputs[1])))
	if limit := rollback.Frame(feed.Begin.Frames); limit > 0 {
		available = min(available, limit)
	}
	complete := feed.End != nil || feed.Err != nil
	buffer := rollback.Frame(bufferTime / p.period)
	if caughtUp := p.skipAhead(game, feed, available, hasTime); !caughtUp {
		return
	}
	if p.phase == Buffering || now.Sub(p.dueAt) > skipTime {
		p.phase, p.dueAt = Buffering, now.Add(-p.period/2) // halfway between a display's refreshes
		if complete || available-p.frame >= buffer && int32(available) >= feed.Begin.Past {
			p.phase = Playing
		}
	}
	for p.phase == Playing && !p.dueAt.After(now) && hasTime() {
		if p.frame < available && !p.gameEnded() {
			p.step(game, feed, rollback.PassNew)
		} else {
			p.phase = Buffering
		}
		p.dueAt = p.dueAt.Add(p.period)
	}
	if complete && (p.gameEnded() || p.frame >= available) {
		p.finish(game, feed)
	}
}

func (p *Playback) gameEnded() bool {
	_, ended := p.tick.Ended()
	return ended
}

func (p *Playback) step(game rollback.Game, feed *relayclient.FeedStatus, pass rollback.Pass) {
	p.inputs = [2]rollback.Input{feed.Inputs[0][p.frame], feed.Inputs[1][p.frame]}
	p.tick = rollback.Tick{Frame: p.frame, Inputs: p.inputs[:], Pass: pass, Confirmed: true}
	game.Step(&p.tick)
	p.frame++
}

// finish holds our own result against the relay's.
func (p *Playback) finish(game rollback.Game, feed *relayclient.FeedStatus) {
	winner, _ := p.tick.Ended()
	p.phase = Done
	p.result = rollback.Result{Outcome: rollback.OutcomeFinished, Winner: winner, Frames: p.frame, Checksum: rollback.StateChecksum(game)}
	end := feed.End
	switch {
	case end == nil:
		p.result.Outcome, p.err = rollback.OutcomeDisconnected, feed.Err
	case end.Outcome == rollback.OutcomeDisconnected:
		p.result.Outcome, p.err = end.Outcome, fmt.Errorf("%w: a player left the match", neterr.ErrDisconnected)
	case end.Result() != p.result:
		p.result.Outcome, p.err = rollback.OutcomeDesync, errors.New("the players' states differ from each other's or from ours")
	}
	if p.err != nil {
		p.result.Winner = rollback.NoPlayer
	}
	if end != nil && end.Outcome != rollback.OutcomeFinished {
		p.result.Winner = end.Result().Winner // by the referee's verdict
	}
}

// Next is when Update next has something to do.
func (p *Playback) Next(now time.Time) time.Time {
	if p.phase != Done && p.hasWork() {
		return now
	}
	if p.phase == Playing {
		return p.dueAt
	}
	return now.Add(p.period)
}

// Phase is what the playback is doing.
func (p *Playback) Phase() Phase { return p.phase }

// Frame is the number of frames played.
func (p *Playback) Frame() rollback.Frame { return p.frame }

// Result is what our own simulation came to.
func (p *Playback) Result() rollback.Result { return p.result }

// Err says why the outcome is not OutcomeFinished.
func (p *Playback) Err() error { return p.err }
