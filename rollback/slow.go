package rollback

// A machine that cannot keep up runs as fast as it can, and says so in its checks. The others then follow
// its speed. Without that they would run to the end of their windows, and stall on every other frame.

import "time"

const (
	// reviewTime is the time over which speeds are measured.
	reviewTime = 500 * time.Millisecond
	// slowSpeed is the share of the frame rate below which time sync alone cannot keep the sides level.
	slowSpeed = 0.975
	// slowPeerSpeed is the same for a peer, whose speed is measured through the link's jitter.
	slowPeerSpeed = 0.95
	// slowPeerGapFrames is how far behind such a peer must be, before it is taken to be slow without its word.
	slowPeerGapFrames = 2

	// It takes this many reviews to find this machine slow, or a peer that does not say so. One freeze spoils one.
	ownSlowReviews  = 2
	peerSlowReviews = 3
	// recoveryReviews is how many it takes to find that either has recovered.
	recoveryReviews = 4

	// minFollowingPace stays above the quarter of the frame rate that a referee asks for.
	minFollowingPace = 0.3
	// minFollowedSpeed leaves out a peer that all but stands still, such as a hidden tab. We would stall at any pace.
	minFollowedSpeed = 0.15
	// These are the changes of pace for each frame that a follower is ahead of its place, or behind it. The
	// second is larger, so that it soon keeps up with a peer that has recovered.
	followGainAhead  = 0.04
	followGainBehind = 0.1
	// maxFollowAgeFrames is the longest that a silent peer's clock is assumed to run on.
	maxFollowAgeFrames = 6
)

// debounced is a finding that changes only once several reviews in a row have contradicted it.
type debounced struct {
	on       bool
	contrary int
}

func (d *debounced) review(found bool, reviewsToStart int) {
	d.contrary++
	switch {
	case found == d.on:
		d.contrary = 0
	case found && d.contrary >= reviewsToStart, !found && d.contrary >= recoveryReviews:
		*d = debounced{on: found}
	}
}

// speedometer measures one machine's clock from review to review.
type speedometer struct {
	clock float64
	at    time.Duration
	speed float64 // a share of the frame rate
	slow  debounced
}

func (m *speedometer) measure(clock float64, at time.Duration, pace *pacer) {
	m.speed = (clock - m.clock) / pace.frames(at-m.at)
	m.clock, m.at = clock, at
}

// reviewSpeeds decides who is slow.
func (s *Session) reviewSpeeds() {
	frames := s.pacer.frames(s.now - s.speed.at)
	s.speed.measure(s.pacer.clock, s.now, &s.pacer)
	// Waiting for the link or for a slower peer lowers our speed too.
	ourDoing := s.pacer.lost >= max((1-s.speed.speed)*frames/2, 1)
	s.speed.slow.review(ourDoing && s.speed.speed < slowSpeed, ownSlowReviews)
	s.pacer.lost = 0
	s.following = false
	for _, p := range s.peers {
		s.reviewPeer(p)
		s.following = s.following || p.speed.slow.on
		if !p.speed.slow.on {
			p.keptUpAt = s.now
		}
	}
}

func (s *Session) reviewPeer(p *peer) {
	if p.heardAt-p.speed.at < reviewTime/2 {
		return // too little is new
	}
	p.speed.measure(p.sync.peerClock, p.heardAt, &s.pacer)
	reviews := peerSlowReviews
	if p.saysSlow {
		reviews = 1
	}
	p.speed.slow.review(p.saysSlow || s.seemsSlow(p), reviews)
	p.saysSlow, p.spareFrames = false, maxAheadFrames
}

// seemsSlow is for a peer that cannot say so: its clock is wrong, or it sends no checks after a referee's ruling.
// A peer that always has inputs of ours to spare is not waiting for the link. With three machines it might be waiting
// for the third.
func (s *Session) seemsSlow(p *peer) bool {
	switch {
	case len(s.remotes) > 1 || p.speed.speed >= slowPeerSpeed:
		return false
	case p.speed.slow.on: // we no longer run far ahead of it
		return float64(p.acked) > p.sync.peerClock+1 && s.leadOver(p) > 0
	}
	return p.spareFrames > slowPeerGapFrames && s.leadOver(p) > slowPeerGapFrames
}

// leadOver is by how many frames we are ahead of a slow peer. Time sync's own estimate is up to a second old at
// such a speed, and its filter assumes that both clocks run alike.
func (s *Session) leadOver(p *peer) float64 {
	age := min(s.pacer.frames(s.now-p.heardAt), maxFollowAgeFrames) + s.pacer.frames(p.sync.roundTrip/2)
	return s.pacer.clock - p.sync.peerClock - age*min(p.speed.speed, 1)
}

// followSlowPeers lowers the pace to that of the slowest peer. It never raises it, so a false report gains nothing.
func (s *Session) followSlowPeers() {
	for _, p := range s.peers {
		if !p.speed.slow.on || p.interrupted || p.speed.speed < minFollowedSpeed {
			continue
		}
		// Our place is just far enough ahead that our inputs reach it in time, which spares it the rollbacks.
		speed := min(p.speed.speed, 1)
		place := clamp(speed*s.pacer.frames(p.sync.roundTrip/2)-float64(s.stats.Delay)+1, 1, max(float64(s.config.Window)/4, 1))
		ahead, gain := s.leadOver(p)-place, followGainAhead
		if ahead < 0 {
			gain = followGainBehind
		}
		s.pacer.pace = min(s.pacer.pace, max(speed-gain*ahead, minFollowingPace))
	}
}
