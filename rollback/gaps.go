package rollback

// When packets stop in one direction only, the side that hears nothing stalls while the other plays on. At 2% time
// sync would take seconds to close the gap, so the side that stalled makes up its frames as soon as it hears again.

import "time"

const (
	// makeUpTime is how long lost frames are remembered. News of where the peers are takes a round trip.
	makeUpTime = time.Second
	// minMakeUpFrames leaves smaller gaps to time sync.
	minMakeUpFrames = 1

	// A stall of this many frames in one silence shows a link that has gaps, and another is expected for gapMemory.
	longGapFrames = 4
	gapMemory     = 5 * time.Second
	// On such a link, after easeSilenceFrames of silence, the last easeFrames of the window are played at easePace.
	// That makes the stall at the end of the window as much shorter. Shorter silences are mere loss and jitter.
	easeSilenceFrames = 2.5
	easeFrames        = 5
	easePace          = 0.5
)

// arrears are the frames that this machine has lately fallen behind by.
type arrears struct {
	frames float64
	until  time.Duration // when they are forgotten

	silentStalls int // frames stalled in the present silence
	easeUntil    time.Duration
	easing       bool
}

// fallBehind notes frames that did not run when they were due.
func (s *Session) fallBehind(frames float64) {
	if s.now >= s.arrears.until {
		s.arrears.frames = 0
		// Packets that were held up are about to spoil the estimates.
		for _, p := range s.peers {
			p.latencyFrames = p.sync.latency()
		}
	}
	s.arrears.frames = min(s.arrears.frames+frames, maxAheadFrames)
	s.arrears.until = s.now + makeUpTime
}

// stall notes frames that were due while the window was used up.
func (s *Session) stall(frames int) {
	s.stats.StalledFrames += frames
	s.fallBehind(float64(frames))
	if !s.someoneIsSilent() {
		s.arrears.silentStalls = 0
		return
	}
	s.arrears.silentStalls += frames
	if s.arrears.silentStalls >= longGapFrames {
		s.arrears.easeUntil = s.now + gapMemory
	}
}

func (s *Session) someoneIsSilent() bool {
	for _, p := range s.peers {
		if s.pacer.frames(s.now-p.heardAt) >= easeSilenceFrames {
			return true
		}
	}
	return false
}

// makeUp moves the clock, which has not been advanced to now yet, towards the foremost peer's. It goes no further than
// we have fallen behind, so a peer cannot push us ahead.
func (s *Session) makeUp(span time.Duration) {
	if s.arrears.easing {
		s.arrears.easing = false
		s.fallBehind(s.pacer.frames(span) * (1 - easePace))
	}
	clock := s.pacer.clockAt(s.now) + s.pacer.deferred
	behind := 0.0
	for _, p := range s.peers {
		behind = max(behind, s.levelClock(p)-clock)
	}
	room := float64(s.timeline.allKnown()) + float64(s.config.Window) - clock
	frames := min(behind, room, s.arrears.frames)
	if frames < minMakeUpFrames {
		return
	}
	s.arrears.frames -= frames
	s.pacer.clock += frames
	s.syncChanged = true
	for _, p := range s.peers {
		p.sync.lead.shift(frames)
	}
}

// levelClock is the reading that would put us level with a peer.
func (s *Session) levelClock(p *peer) float64 {
	// The peer's window is not known, but is usually the same as ours.
	if stalled := p.sync.peerClock-float64(p.acked) >= float64(s.config.Window-1); stalled || p.speed.slow.on {
		return p.sync.peerClock - p.latencyFrames
	}
	return p.sync.peerClock + p.latencyFrames + min(s.pacer.frames(s.now-p.heardAt), 1)
}

// ease slows the game as the window runs out, on a link that has had a gap lately.
func (s *Session) ease() {
	room := Frame(s.config.Window) - (s.timeline.paced() - s.timeline.allKnown())
	silent := s.someoneIsSilent()
	if !silent {
		s.arrears.silentStalls = 0
	}
	s.arrears.easing = silent && room > 0 && room <= easeFrames && s.now < s.arrears.easeUntil && !s.following
	if s.arrears.easing {
		s.pacer.pace = easePace
	}
}
