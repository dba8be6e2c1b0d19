package rollback

import (
	"errors"
	"fmt"
	"time"
)

const (
	interruptAfter = 500 * time.Millisecond
	// checkEveryPackets spaces out checks. The chain covers every frame however rarely it is sent.
	checkEveryPackets = 8
	// noticeJitters is how long a leaver's last packets are waited for, in multiples of the link's jitter.
	noticeJitters = 3
)

var (
	errImpossible    = errors.New("rollback: packet speaks of frames that cannot exist yet")
	errContradiction = errors.New("rollback: packet changes an input that was already sent")
)

// peer is another machine.
type peer struct {
	id      Peer
	players []Player

	acked   Frame // how many of our inputs it has
	sent    Frame // how many we have sent it
	untimed Frame // how many an earlier session sent
	heardAt time.Duration
	inputAt time.Duration // when its newest input arrived

	interrupted bool
	gone        bool
	leaving     bool // it has said so, at heardAt
	needsReply  bool // it sent a packet after we were done, so it missed our final one

	leavers playerSet         // the players that it has gone on without
	has     [MaxPlayers]Frame // how many of their inputs it has

	desyncs   int
	pending   check // its oldest check that we have not compared, if frames > agreed
	agreed    Frame
	satisfied bool // it needs nothing more from us

	mismatch    error // why we cannot play with it, as of its last check
	otherPeriod error
	knowsPeriod bool // it has told us its own
	asksPeriod  bool

	speed         speedometer
	saysSlow      bool          // since the last review
	spareFrames   float64       // the fewest inputs of ours that it has had beyond its clock, since the last review
	keptUpAt      time.Duration // the last review that did not find it slow
	latencyFrames float64       // one way, from before we fell behind

	sync  timeSync
	stats PeerStats

	sentAt [ringFrames]time.Duration // when each of our inputs first left
}

func (s *Session) peer(id Peer) *peer {
	for _, p := range s.remotes {
		if p.id == id {
			return p
		}
	}
	return nil
}

// Receive takes a packet from a peer; it has its effect in the next Update. Pass the time at which
// the packet really arrived if you can: time sync is only as fine as these times.
//
// An error means that the packet was counted and dropped. The session carries on.
//
// Call it on the goroutine that calls Update. A call while Update is running is refused with an error, and not
// counted. That finds the mistake, but does not make such calls safe.
func (s *Session) Receive(arrived time.Time, from Peer, data []byte) error {
	if s.busy {
		return errOverlap
	}
	p := s.peer(from)
	if p == nil {
		return fmt.Errorf("rollback: peer %d has no seat", from)
	}
	if s.past != nil {
		return nil
	}
	if (len(data) < shortHeadBytes || p.gone) && s.handleNotice(p, data) {
		p.stats.PacketsReceived++
		return nil
	}
	pkt := &s.packet
	if err := s.accept(p, pkt, data); err != nil {
		p.stats.PacketsRejected++
		return err
	}
	p.stats.PacketsReceived++
	if s.Done() {
		p.needsReply = !s.adopted && (p.needsReply || !pkt.hasCheck || !pkt.satisfied)
		return nil
	}

	var at time.Duration
	if s.updated {
		at = arrived.Sub(s.epoch)
		sure := at >= s.now && at-s.now <= s.longestSpan
		if !sure {
			at, sure = s.doubtArrival(arrived, at)
		}
		if sure {
			s.handleClock(p, pkt, at)
			s.handleEcho(p, pkt, at)
		}
	}
	p.heardAt = max(p.heardAt, at)
	p.acked = max(p.acked, pkt.ack)
	if s.adopted {
		return nil
	}
	// What lies further ahead stays unacknowledged, and so comes again.
	if end := min(pkt.start+pkt.count, s.timeline.confirmed+maxAheadFrames); end > pkt.known {
		p.inputAt = at
		for index, player := range p.players {
			s.timeline.pushRuns(player, pkt.inputs[index].all(), end)
		}
	}
	if pkt.hasCheck {
		s.handleCheck(p, pkt)
	}
	if pkt.leavers != 0 {
		s.handleLeavers(p, pkt)
	}
	return nil
}

// accept decodes a packet, and refuses what no honest peer could send.
func (s *Session) accept(p *peer, pkt *packet, data []byte) error {
	t := s.timeline
	known := t.knownOf(p.players)
	if !pkt.decode(data, len(p.players), known) || (len(s.remotes) > 1 || pkt.leavers != 0) && s.forgesLeavers(p, pkt) {
		return errMalformed
	}
	if pkt.start < 0 || pkt.start > known || pkt.ack > p.sent || pkt.hasCheck && pkt.check.frames > p.sent {
		return errImpossible
	}
	if pkt.hasCheck {
		p.saysSlow, p.asksPeriod = pkt.slow, pkt.asksPeriod
		p.mismatch = p.otherPeriod
		if pkt.method != t.method {
			p.mismatch = s.methodMismatch(p, pkt.method)
		}
	}
	if s.adopted || p.mismatch != nil {
		return p.mismatch
	}
	from, to := max(pkt.start, t.settled), min(pkt.start+pkt.count, known)
	for index, player := range p.players {
		if !t.inputs[player].agrees(pkt.inputs[index].all(), from, to) {
			return errContradiction
		}
	}
	return nil
}

func (s *Session) handleClock(p *peer, pkt *packet, at time.Duration) {
	if at < 0 || pkt.aheadEighths == unknown {
		return // one of the clocks has not started
	}
	// The bounds tie the peer's clock to the inputs that it has really produced.
	ahead := float64(min(max(pkt.aheadEighths, -eighths), (MaxDelay+2)*eighths)) / eighths
	theirs := float64(pkt.start+pkt.count) - ahead
	if p.sync.lead.add(s.pacer.clockAt(at) - theirs) {
		s.syncChanged = true
	}
	p.sync.peerClock = greater(p.sync.peerClock, theirs)
	p.spareFrames = lesser(p.spareFrames, float64(pkt.ack)-theirs)
	if pkt.leadEighths != unknown && (pkt.leadEighths != p.sync.hintEighths || !p.sync.hasHint) {
		p.sync.hintEighths, p.sync.hasHint = pkt.leadEighths, true
		s.syncChanged = true
	}
}

// handleEcho times the round trip of the newest input that the packet acknowledges.
func (s *Session) handleEcho(p *peer, pkt *packet, at time.Duration) {
	if pkt.ack <= max(p.sent-maxAheadFrames, p.untimed) {
		return
	}
	echo := at - p.sentAt[(pkt.ack-1)&(ringFrames-1)]
	if p.sync.echo.add(s.pacer.frames(echo)) {
		s.syncChanged = true
	}
	// An echo that spans an outage says nothing of the link's latency.
	if pkt.heldMillis != heldLong && (p.sync.roundTrip == 0 || echo < p.sync.roundTrip+time.Second) {
		p.sync.observeRoundTrip(max(echo-time.Duration(pkt.heldMillis)*time.Millisecond, 1))
	}
}

// hasRoomToSend is false only for a peer that sends inputs but will not acknowledge ours.
func (s *Session) hasRoomToSend() bool {
	for _, p := range s.peers {
		if s.localKnown()+MaxDelay >= p.acked+maxAheadFrames {
			return false
		}
	}
	return true
}

func (s *Session) send(p *peer) {
	if p.gone {
		return
	}
	t := s.timeline
	pkt := &s.packet
	runs := maxRuns
	pkt.leavers = s.leavers
	if s.leavers != 0 {
		s.listLeavers(p, pkt)
		runs -= leaversRuns
	}
	pkt.start = p.acked
	pkt.count = framesThatFit(t, s.locals, p.acked, s.localKnown()-p.acked, runs)
	pkt.ack = t.knownOf(p.players)
	pkt.heldMillis = uint8(min(uint64(max(s.now-p.inputAt+time.Millisecond/2, 0))/uint64(time.Millisecond), heldLong))
	pkt.aheadEighths, pkt.leadEighths = unknown, unknown
	if s.now >= 0 {
		pkt.aheadEighths = toEighths(float64(pkt.start+pkt.count) - s.pacer.clock)
	}
	if p.sync.lead.samples > 0 {
		pkt.leadEighths = toEighths(p.sync.lead.least)
	}
	pkt.hasCheck = !s.adopted && (p.stats.PacketsSent%checkEveryPackets == 0 || s.closing() || p.desyncs != s.desyncs)
	if pkt.hasCheck {
		pkt.desyncs = s.desyncs
		pkt.method = t.method
		pkt.satisfied = s.satisfiedWith(p)
		pkt.check = s.checkAfter(t.confirmed)
		pkt.slow = s.speed.slow.on
		pkt.asksPeriod = s.config.Period != DefaultPeriod && !p.knowsPeriod
		if p.asksPeriod || p.otherPeriod != nil {
			s.sendPeriod(p)
		}
	}

	for end := pkt.start + pkt.count; p.sent < end; p.sent++ {
		p.sentAt[p.sent&(ringFrames-1)] = s.now
	}
	out := pkt.appendHead(s.buffer[:0])
	if pkt.count > 0 {
		for _, player := range s.locals {
			out = appendRuns(out, &t.inputs[player], pkt.start, pkt.count)
		}
	}
	if pkt.leavers != 0 {
		out = pkt.appendLeavers(out, t)
	}
	s.transmit(p, out)
}

func (s *Session) transmit(p *peer, data []byte) {
	p.stats.PacketsSent++
	p.stats.BytesSent += int64(len(data))
	s.config.Send(p.id, data)
}

func toEighths(frames float64) int32 {
	value := clamp(frames*eighths, unknown+1, -unknown)
	if value < 0 {
		return int32(value - 0.5)
	}
	return int32(value + 0.5)
}

// watchPeers notices silence, its end, and timeouts.
func (s *Session) watchPeers() {
	if !s.closing() {
		s.playingAt = s.now
	}
	for _, p := range s.peers {
		// A leaver's notice may have overtaken its last inputs.
		p.gone = p.gone || s.timedOut(p) || p.leaving && s.now-p.heardAt >= noticeJitters*p.sync.jitter
		switch interrupted := s.now-p.heardAt >= s.interruptTime(); {
		case p.gone || interrupted == p.interrupted:
		case interrupted:
			p.interrupted = true
			s.events = append(s.events, Event{Kind: Interrupted, Peer: p.id})
		default:
			p.interrupted = false
			s.events = append(s.events, Event{Kind: Resumed, Peer: p.id})
		}
	}
}

// Disconnect tells the session that a peer has left, so that it need not wait for the timeout.
// The next Update ends the match and tells the peer, unless Config.PlayAlone is set or another machine remains. That
// machine is then told, and drops the peer too. Disconnecting Local leaves the match ourselves, and tells every peer.
func (s *Session) Disconnect(id Peer) {
	s.left = s.left || id == Local
	if p := s.peer(id); p != nil {
		p.gone = true
	}
}

// PeerStats describes the link to a peer. It is zero for a peer that has no seat.
func (s *Session) PeerStats(id Peer) PeerStats {
	p := s.peer(id)
	if p == nil {
		return PeerStats{}
	}
	stats := p.stats
	stats.RoundTrip, stats.Jitter = p.sync.roundTrip, p.sync.jitter
	stats.Gap, _ = p.sync.estimate()
	stats.Slow = p.speed.slow.on && !p.interrupted && !p.gone
	// A gap that our own slowness makes is not the peer's doing.
	uneven := s.now-p.sync.balancedAt >= imbalanceTime && !s.speed.slow.on
	stats.Imbalanced = uneven && !p.interrupted || stats.Slow && s.now-p.keptUpAt >= imbalanceTime
	stats.Silence = max(s.now-p.heardAt, 0)
	return stats
}
