package dojo

import (
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
)

const (
	// AutoDelay is the delay that an online match would suggest.
	AutoDelay = -1

	window               = 8
	other  rollback.Peer = 1
)

// Link is the way between the player's machine and the dummy's.
type Link struct {
	// On is unset when both are on one machine, with no delay.
	On   bool
	Path netsim.Link
	// Delay is in frames, or AutoDelay.
	Delay int
}

// Suggested is the delay that AutoDelay stands for.
func (l *Link) Suggested() int {
	// Two uniform jitters add up to a mean deviation of two thirds of one's reach.
	return rollback.Config{Window: window}.SuggestDelay(l.Path.RoundTrip, l.Path.Jitter*2/3)
}

// linked is unset during a recording, which is to be of what the player meant.
func (d *Dojo) linked() bool { return d.Link.On && !d.taking }

func (d *Dojo) delay() int {
	switch {
	case !d.linked():
		return 0
	case d.Link.Delay == AutoDelay:
		return d.Link.Suggested()
	}
	return d.Link.Delay
}

// end is a session and its side of the link.
type end struct {
	*rollback.Session
	in   *netsim.Pipe
	read func(rollback.Player) rollback.Input
	// at is the time of the update in progress.
	at time.Duration
}

// rig runs the player's session, and across a link the dummy's, on a clock of its own.
type rig struct {
	near, far end
	now       time.Duration
	player    func() fight.Input
}

func clock(at time.Duration) time.Time { return time.Unix(0, int64(at)) }

func (d *Dojo) newRig() (r *rig, err error) {
	r = &rig{}
	config := rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}}
	if !d.linked() {
		will := d.will(&d.near.State, d.dice.Uint64())
		r.near.read = func(player rollback.Player) rollback.Input {
			switch own := int(player) == d.side; {
			case d.taking && own:
				return 0
			case d.taking:
				return duel.Input(d.note(r.player()))
			case own:
				return duel.Input(r.player())
			}
			return duel.Input(will())
		}
		r.near.Session, err = rollback.NewSession(d.near, config)
		return r, err
	}

	seed, will := d.dice.Uint64(), d.will(&d.far.State, d.dice.Uint64())
	r.near = end{in: netsim.NewPipe(d.Link.Path, netsim.Down, seed), read: func(rollback.Player) rollback.Input { return duel.Input(r.player()) }}
	r.far = end{in: netsim.NewPipe(d.Link.Path, netsim.Up, seed), read: func(rollback.Player) rollback.Input { return duel.Input(will()) }}
	if err := r.near.join(&r.far, d.near, d.side, d.delay()); err != nil {
		return nil, err
	}
	return r, r.far.join(&r.near, d.far, 1-d.side, d.delay())
}

func (e *end) join(peer *end, game rollback.Game, side, delay int) (err error) {
	config := rollback.Config{Seats: []rollback.Peer{other, other}, Delay: delay, Window: window}
	config.Seats[side] = rollback.Local
	config.Send = func(_ rollback.Peer, packet []byte) { peer.in.Send(e.at, packet) }
	e.Session, err = rollback.NewSession(game, config)
	return err
}

func (e *end) update(now time.Duration) {
	for e.at = now; e.in != nil; {
		packet, at, ok := e.in.Receive(now)
		if !ok {
			break
		}
		_ = e.Receive(clock(at), other, packet) // one that is refused is as good as lost
	}
	e.Update(clock(now), e.read)
}

// due is when the session's next frame is, or at once if it has not begun.
func (e *end) due(now time.Duration) time.Duration {
	if e.Next().IsZero() {
		return now
	}
	return time.Duration(e.Next().UnixNano())
}

// advance updates the player's session once, as a display would, and the dummy's whenever it is due.
func (r *rig) advance(to time.Duration, read func() fight.Input) {
	r.player = read
	for r.far.Session != nil && r.far.due(to) <= to {
		r.far.update(r.far.due(to))
	}
	r.now = to
	r.near.update(to)
}

func (r *rig) step(read func() fight.Input) {
	const patience = 10 * fight.FramesPerSecond // frames of waiting for a lossy link
	for frame, tries := r.near.Frame(), 0; r.near.Frame() == frame && tries < patience; tries++ {
		r.advance(max(r.near.due(r.now), r.now), read)
	}
}

// Frames is how many have been played since the last restart, which is what dates the duel's effects.
func (d *Dojo) Frames() rollback.Frame { return d.rig.near.Frame() }

// Connection describes the link as the player's session has measured it, if there is one.
func (d *Dojo) Connection() (stats rollback.Stats, peer rollback.PeerStats, linked bool) {
	if d.rig.far.Session == nil {
		return stats, peer, false
	}
	return d.rig.near.Stats(), d.rig.near.PeerStats(other), true
}
