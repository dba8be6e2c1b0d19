package rollback

import (
	"cmp"
	"fmt"
)

const (
	// maxDesyncs is the desync that ends a match. One or two may be a flipped bit or a cheat;
	// three mean that rebuilding does not help.
	maxDesyncs = 3
	// finalPacketRepeats is how often the last packet is sent, since nothing acknowledges it.
	finalPacketRepeats = 3
)

func (s *Session) checkAfter(frames Frame) check {
	return check{frames: frames, chain: uint32(s.timeline.at(frames-1).chain >> 32)}
}

func (s *Session) handleCheck(p *peer, pkt *packet) {
	s.checksPending = true
	p.desyncs = max(p.desyncs, pkt.desyncs)
	if pkt.desyncs != s.desyncs {
		return // made before a repair that we have done, or after one that we have yet to do
	}
	p.satisfied = p.satisfied || pkt.satisfied
	// Keep the oldest check that is not yet compared. If each newer one replaced it, the pending check might
	// always be for a frame that we have not confirmed.
	if p.pending.frames <= p.agreed || pkt.check.frames <= s.timeline.confirmed && pkt.check.frames > p.pending.frames {
		p.pending = pkt.check
	}
}

// compareChecks compares each peer's pending check with our own confirmed states.
func (s *Session) compareChecks() {
	t := s.timeline
	for _, p := range s.peers {
		claim := p.pending
		switch {
		case s.desyncs == maxDesyncs || s.adopted:
		case p.desyncs > s.desyncs:
			s.desync(p)
		case claim.frames <= p.agreed:
		case claim.frames < t.settled:
			p.pending = check{}
		case claim.frames <= t.confirmed && claim == s.checkAfter(claim.frames):
			p.agreed = claim.frames
		case claim.frames <= t.confirmed || t.over():
			s.desync(p) // the states differ, or the peer has played on past our ending
		}
	}
	s.checksPending = false
	for _, p := range s.peers {
		s.checksPending = s.checksPending || p.pending.frames > p.agreed || p.desyncs > s.desyncs
	}
}

// desync keeps the evidence, then rebuilds from the last agreed state. That cures whatever did not
// come from the inputs. No state is ever taken from a peer.
func (s *Session) desync(with *peer) {
	t := s.timeline
	s.desyncs++
	s.events = append(s.events, Event{Kind: Desynced, Peer: with.id, Desync: t.evidence(s.desyncs)})
	for _, p := range s.peers {
		p.pending = check{}
		p.satisfied = false
		p.agreed = min(p.agreed, t.settled)
	}
	if s.desyncs < maxDesyncs {
		t.rebuild()
	}
}

// settle makes final what every peer has agreed to, and what is too old to keep waiting for.
func (s *Session) settle() {
	t := s.timeline
	upTo := t.confirmed
	for _, p := range s.peers {
		if !s.adopted {
			upTo = min(upTo, p.agreed)
		}
	}
	t.settleAgreed(upTo, s.config.Record)
}

// awaitsAgreement reports that only a peer's check could settle more frames.
func (s *Session) awaitsAgreement() bool {
	return len(s.remotes) == 1 && !s.adopted && s.timeline.confirmed-s.timeline.settled <= maxUnsettledFrames
}

// closing reports that no more frames will run, and only the peers' final packets are awaited.
func (s *Session) closing() bool { return s.timeline.over() || s.outOfRepairs() }

func (s *Session) outOfRepairs() bool { return s.desyncs == maxDesyncs && !s.adopted }

// satisfiedWith reports that a peer has reached the same ending as we have.
func (s *Session) satisfiedWith(p *peer) bool {
	if s.outOfRepairs() {
		return p.desyncs == maxDesyncs
	}
	return s.timeline.over() && p.agreed == s.timeline.end
}

// finishIfOver ends the match once everyone knows how it ended, or we are alone. Leaving after the
// confirmed ending changes nothing, so a loser gains nothing by pulling the cable.
func (s *Session) finishIfOver() {
	out := s.left || s.dropped
	waiting, anyoneLeft := false, out
	for _, p := range s.peers {
		waiting = waiting || !p.gone && (!p.satisfied || !s.satisfiedWith(p))
		anyoneLeft = anyoneLeft || p.gone
	}
	switch {
	case s.closing() && waiting && !out && !s.adopted:
	case s.outOfRepairs():
		s.finish(OutcomeDesync, s.timeline.settled)
	case s.timeline.over() && (!s.isMesh() || len(s.peers) == 0 || s.endingAgreed()):
		s.finish(OutcomeFinished, s.timeline.confirmed)
		if s.left && waiting && !s.isMesh() {
			s.sendLeaving() // or the peer would wait for us to agree
		}
	case anyoneLeft:
		s.finishDisconnected()
	}
}

// finishDisconnected ends a match that cannot go on.
func (s *Session) finishDisconnected() {
	for _, p := range s.peers {
		if p.gone {
			s.events = append(s.events, Event{Kind: Disconnected, Peer: p.id})
			s.err = cmp.Or(s.err, p.mismatch)
		}
	}
	if s.dropped {
		s.events = append(s.events, Event{Kind: Disconnected, Peer: Local})
	}
	frames := s.timeline.confirmed
	if s.isMesh() {
		frames = s.timeline.settled // the others may play on, and only these are sure to be in their match too
	}
	s.finish(OutcomeDisconnected, frames)
	s.sendLeaving()
}

func (s *Session) sendFinalPackets() {
	for _, p := range s.peers {
		for range finalPacketRepeats {
			s.send(p)
		}
	}
}

func (s *Session) finish(outcome Outcome, frames Frame) {
	t := s.timeline
	s.sendFinalPackets()
	t.cut(frames, s.config.Record)
	s.result = Result{Outcome: outcome, Winner: NoPlayer, Frames: frames, Checksum: t.at(frames - 1).checksum}
	if outcome == OutcomeFinished {
		s.setWinner(t.winner)
	}
}

func (s *Session) setWinner(winner Player) {
	if players := s.timeline.players; winner < NoPlayer || int(winner) >= players {
		s.err = fmt.Errorf("rollback: on frame %d the game called Tick.End(%d), but its players are 0 to %d; for a draw, pass NoPlayer",
			s.result.Frames-1, winner, players-1)
		return
	}
	s.result.Winner = winner
}

// answerLatePeers repeats our final packet to the peers that missed it.
func (s *Session) answerLatePeers() {
	if s.result.Outcome != OutcomeDisconnected {
		s.answerLeavers()
	}
	for _, p := range s.remotes {
		switch {
		case !p.needsReply:
		case s.result.Outcome != OutcomeDisconnected:
			s.send(p)
		case !s.adopted:
			s.transmit(p, append(s.buffer[:0], noticeLeaving))
		}
		p.needsReply = false
	}
}
