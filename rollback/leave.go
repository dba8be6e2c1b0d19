package rollback

// With three or more machines a match outlives a leaver. The survivors may each have a different
// number of its inputs, and have confirmed frames on them, so its inputs must end at the most that
// any of them has:
//
//  1. A machine that counts a peer as gone takes nothing from it ever again. Every packet then says
//     who is gone, and how many of their inputs the sender has.
//  2. Whoever hears that counts the same peers as gone, and passes on the inputs that the sender lacks.
//  3. Once every survivor names the same leavers as we do, and the same number, that is the end.
//
// No survivor can go past that number: from its report on, each has listened only to the others,
// who have no more. That holds whoever leaves next, so no decision is ever taken back.

import (
	"slices"
	"time"
)

// playerSet has a bit for each player.
type playerSet uint8

func (set playerSet) has(player Player) bool { return set>>(player&(MaxPlayers-1))&1 != 0 }

func setOf(players []Player) (set playerSet) {
	for _, player := range players {
		set |= 1 << player
	}
	return set
}

// isMesh reports that the match can go on without a machine. After Adopt, the referee decides that instead.
func (s *Session) isMesh() bool { return len(s.remotes) > 1 && !s.adopted }

// handleNotice handles notices, and packets from a peer that the match goes on without. It reports whether it has.
func (s *Session) handleNotice(p *peer, data []byte) bool {
	if period, ok := decodePeriodNotice(data); ok {
		s.handlePeriod(p, period)
		return true
	}
	notice := len(data) == 1 && (data[0] == noticeLeaving || data[0] == noticeDropped)
	switch {
	case s.adopted:
	case !notice:
		ignored := p.gone && (s.isMesh() || s.leavers != 0)
		p.needsReply = p.needsReply || ignored
		return ignored
	case p.gone || s.Done():
	case !s.isMesh():
		// Under a referee, were we to stop on the peer's word, we would be the one who quit.
		if !s.supplied && !p.leaving {
			p.leaving = true
			p.heardAt = max(p.heardAt, s.now)
		}
	case data[0] == noticeLeaving:
		p.gone = true
	default:
		s.dropped = true
	}
	return notice
}

// sendLeaving tells every peer that the match is over for us.
func (s *Session) sendLeaving() {
	for _, p := range s.remotes {
		for range finalPacketRepeats {
			s.transmit(p, append(s.buffer[:0], noticeLeaving))
		}
	}
}

// goesOn reports whether the match can go on without the peers that are gone.
func (s *Session) goesOn() bool {
	switch {
	case s.left || s.dropped || s.adopted:
		return false
	case slices.ContainsFunc(s.peers, func(p *peer) bool { return !p.gone }):
		return s.isMesh()
	}
	return s.config.PlayAlone && !s.closing() && !slices.ContainsFunc(s.peers, func(p *peer) bool { return p.mismatch != nil })
}

// forgesLeavers finds a list that has the sender, us, or part of a machine; and Absent as an input,
// with which a player could come and go at will.
func (s *Session) forgesLeavers(from *peer, pkt *packet) bool {
	rest := pkt.leavers
	for _, p := range s.remotes {
		if seats := setOf(p.players); p != from && rest&seats == seats {
			rest &^= seats
		}
	}
	forged := rest != 0
	for index := range from.players {
		forged = forged || pkt.inputs[index].has(Absent)
	}
	for player := range Player(s.timeline.players) {
		tail := &pkt.tails[player]
		if pkt.leavers.has(player) {
			forged = forged || tail.inputs.has(Absent)
		}
	}
	return forged
}

// handleLeavers accepts a peer's list of who is gone, and any of their inputs that we lack.
func (s *Session) handleLeavers(from *peer, pkt *packet) {
	t := s.timeline
	from.leavers |= pkt.leavers
	for player := range Player(t.players) {
		if !pkt.leavers.has(player) {
			continue
		}
		s.peer(s.config.Seats[player]).gone = true
		tail := &pkt.tails[player]
		from.has[player] = max(from.has[player], tail.known)
		end := min(tail.start+tail.count, t.confirmed+maxAheadFrames)
		if !t.absent.has(player) && tail.start <= t.known[player] {
			t.pushRuns(player, tail.inputs.all(), end)
		}
	}
}

// listLeavers fills in the part of a packet to this peer that is about those who have left.
func (s *Session) listLeavers(to *peer, pkt *packet) {
	t := s.timeline
	for player := range Player(t.players) {
		tail := &pkt.tails[player]
		tail.known = t.known[player]
		tail.start = to.has[player]
		tail.count = 0
		// No honest peer is so far behind that the ring has lost what it needs.
		if to.leavers.has(player) && tail.start < tail.known && tail.start >= t.confirmed-maxUnsettledFrames {
			tail.count = framesThatFit(t, []Player{player}, tail.start, min(tail.known-tail.start, maxAheadFrames), tailRuns)
		}
	}
}

// dropLeavers goes on without the peers that are gone, if the match can, and ends the leavers' inputs
// where the survivors agree.
func (s *Session) dropLeavers() {
	if !s.goesOn() {
		return
	}
	t := s.timeline
	for _, p := range s.peers {
		if p.gone {
			s.leavers |= setOf(p.players)
			s.playingAt = max(s.playingAt, s.now)
			if !t.over() {
				s.events = append(s.events, Event{Kind: Disconnected, Peer: p.id})
			}
		}
	}
	s.peers = slices.DeleteFunc(s.peers, func(p *peer) bool { return p.gone })

	for player := range Player(t.players) {
		differs := func(p *peer) bool { return p.leavers != s.leavers || p.has[player] != t.known[player] }
		if (s.leavers &^ t.absent).has(player) && !slices.ContainsFunc(s.peers, differs) {
			t.endInputs(player)
			s.peer(s.config.Seats[player]).needsReply = true
		}
	}
	s.answerLeavers()
}

// answerLeavers tells a machine that is still running that the match has gone on without it. This waits until
// the survivors agree, so that a machine that is itself being dropped cannot make another leave too.
func (s *Session) answerLeavers() {
	for _, p := range s.remotes {
		if p.needsReply && s.timeline.absent.has(p.players[0]) {
			p.needsReply = false
			s.transmit(p, append(s.buffer[:0], noticeDropped))
		}
	}
}

// timedOut reports whether a peer has been waited for long enough.
func (s *Session) timedOut(p *peer) bool {
	timeout := s.config.Timeout
	silence := s.now - p.heardAt
	// A peer that talks on but never agrees to the ending gets no longer than a silent one.
	unfinished := s.now - s.playingAt
	if !s.isMesh() {
		return max(silence, unfinished) >= timeout
	}
	// While others are quiet too the fault may be ours, and naming one would have the rest drop it.
	// Waiting costs nothing, since no agreement could be had without them.
	alsoQuiet := func(other *peer) bool {
		quiet := s.now - other.heardAt
		return !other.gone && quiet >= min(s.interruptTime(), timeout/2) && quiet < timeout
	}
	// The ending gets longest: a peer may reach it only after a third machine has timed out.
	return silence >= timeout && !slices.ContainsFunc(s.peers, alsoQuiet) || silence/2 >= timeout || unfinished/3 >= timeout
}

func (s *Session) interruptTime() time.Duration { return max(interruptAfter, 3*s.config.Period) }

// endingAgreed reports that another machine has reached our ending. Without that, the others may be
// playing on to a different one, having never had our last inputs.
func (s *Session) endingAgreed() bool {
	return slices.ContainsFunc(s.remotes, func(p *peer) bool { return p.agreed == s.timeline.end })
}

// resumeLeavers finds in a match's past the players who have left, and cuts their inputs there.
func (s *Session) resumeLeavers(past [][]Input) [][]Input {
	past = slices.Clone(past)
	for _, p := range s.remotes {
		for _, player := range p.players {
			if end := slices.Index(past[player], Absent); end >= 0 && s.isMesh() {
				past[player] = past[player][:end]
				p.gone = true
				s.leavers |= 1 << player
			}
		}
	}
	s.peers = slices.DeleteFunc(s.peers, func(p *peer) bool { return p.gone && s.leavers&setOf(p.players) == setOf(p.players) })
	return past
}
