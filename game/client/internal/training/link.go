package training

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

// Link is the simulated network between the player's machine and the dummy's.
type Link struct {
	// On is unset when both are on one machine, with no delay.
	On   bool
	Path netsim.Link
	// Delay is in frames, or AutoDelay.
	Delay int
}

// Suggested is the delay that AutoDelay stands for.
func (l *Link) Suggested() int {
	// Each direction adds a uniform jitter of up to ±Jitter. The mean deviation of their sum is 2/3 of Jitter.
	return rollback.Config{Window: window}.SuggestDelay(l.Path.RoundTrip, l.Path.Jitter*2/3)
}

// linked is false during a recording, so that input delay does not shift what is recorded.
func (s *Session) linked() bool { return s.Link.On && !s.isRecording }

func (s *Session) delay() int {
	switch {
	case !s.linked():
		return 0
	case s.Link.Delay == AutoDelay:
		return s.Link.Suggested()
	}
	return s.Link.Delay
}

// endpoint is a session and its side of the link.
type endpoint struct {
	*rollback.Session
	in   *netsim.Pipe
	read func(rollback.Player) rollback.Input
	// at is the time of the update in progress.
	at time.Duration
}

// loop runs the player's session, and across a link the dummy's, on a clock of its own.
type loop struct {
	local, remote endpoint
	now           time.Duration
	player        func() fight.Input
}

func clock(at time.Duration) time.Time { return time.Unix(0, int64(at)) }

func (s *Session) newLoop() (r *loop, err error) {
	r = &loop{}
	config := rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}}
	if !s.linked() {
		dummyInput := s.dummyInput(&s.local.State, s.random.Uint64())
		r.local.read = func(player rollback.Player) rollback.Input {
			switch own := int(player) == s.side; {
			case s.isRecording && own:
				return 0
			case s.isRecording:
				return duel.Input(s.recordInput(r.player()))
			case own:
				return duel.Input(r.player())
			}
			return duel.Input(dummyInput())
		}
		r.local.Session, err = rollback.NewSession(s.local, config)
		return r, err
	}

	seed := s.random.Uint64()
	dummyInput := s.dummyInput(&s.remote.State, s.random.Uint64())
	r.local = endpoint{in: netsim.NewPipe(s.Link.Path, netsim.Down, seed), read: func(rollback.Player) rollback.Input { return duel.Input(r.player()) }}
	r.remote = endpoint{in: netsim.NewPipe(s.Link.Path, netsim.Up, seed), read: func(rollback.Player) rollback.Input { return duel.Input(dummyInput()) }}
	if err := r.local.join(&r.remote, s.local, s.side, s.delay()); err != nil {
		return nil, err
	}
	return r, r.remote.join(&r.local, s.remote, 1-s.side, s.delay())
}

func (e *endpoint) join(peer *endpoint, game rollback.Game, side, delay int) (err error) {
	config := rollback.Config{Seats: []rollback.Peer{other, other}, Delay: delay, Window: window}
	config.Seats[side] = rollback.Local
	config.Send = func(_ rollback.Peer, packet []byte) { peer.in.Send(e.at, packet) }
	e.Session, err = rollback.NewSession(game, config)
	return err
}

func (e *endpoint) update(now time.Duration) {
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
func (e *endpoint) due(now time.Duration) time.Duration {
	if e.Next().IsZero() {
		return now
	}
	return time.Duration(e.Next().UnixNano())
}

// advance updates the player's session once, as a display would, and the dummy's whenever it is due.
func (r *loop) advance(to time.Duration, read func() fight.Input) {
	r.player = read
	for r.remote.Session != nil && r.remote.due(to) <= to {
		r.remote.update(r.remote.due(to))
	}
	r.now = to
	r.local.update(to)
}

func (r *loop) step(read func() fight.Input) {
	const maxWaitFrames = 10 * fight.FramesPerSecond // frames of waiting for a lossy link
	for frame, tries := r.local.Frame(), 0; r.local.Frame() == frame && tries < maxWaitFrames; tries++ {
		r.advance(max(r.local.due(r.now), r.now), read)
	}
}

// Frames is how many have been played since the last restart, by which the duel's effects are numbered.
func (s *Session) Frames() rollback.Frame { return s.loop.local.Frame() }

// Connection describes the link as the player's session has measured it, if there is one.
func (s *Session) Connection() (stats rollback.Stats, peer rollback.PeerStats, linked bool) {
	if s.loop.remote.Session == nil {
		return stats, peer, false
	}
	return s.loop.local.Stats(), s.loop.local.PeerStats(other), true
}
