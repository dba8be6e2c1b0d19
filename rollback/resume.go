package rollback

import (
	"errors"
	"slices"
)

// Resume is the past of a match whose peers are still waiting. The session simulates it from the game's
// first state, and tells Config.Record of it again.
type Resume struct {
	// Inputs has each player's inputs from frame 0. A local player's must be all that
	// Config.Journal was told, since a peer may have any of them. A remote player's must be at
	// least all that the earlier session had received, and then Absent if Config.Record was told so.
	Inputs [][]Input
	// Desyncs is the number that the match has had.
	Desyncs int
	// FramesPerUpdate is how much of the past each Update simulates, until [Session.Behind] is 0. If it is 0,
	// NewSession simulates all of it.
	FramesPerUpdate Frame
}

// resumption is a past that is yet to be simulated.
type resumption struct {
	inputs          [][]Input
	framesPerUpdate Frame
}

func (s *Session) resume(past *Resume) error {
	t := s.timeline
	if len(past.Inputs) != t.players || past.Desyncs < 0 || past.Desyncs > maxDesyncs || past.FramesPerUpdate < 0 {
		return errors.New("rollback: Resume needs inputs for each seat, 0 to 3 desyncs, and no negative FramesPerUpdate")
	}
	if err := s.keepBacklog(past.Inputs); err != nil {
		return err
	}
	s.past = &resumption{inputs: s.resumeLeavers(past.Inputs), framesPerUpdate: past.FramesPerUpdate}
	t.resumed = never
	for player, inputs := range s.past.inputs {
		if !s.leavers.has(Player(player)) {
			t.resumed = min(t.resumed, Frame(len(inputs)))
		}
	}
	if len(s.peers) == 0 && s.leavers != 0 {
		return errors.New("rollback: Resume has every other machine's players Absent, so nobody is waiting")
	}
	s.desyncs = past.Desyncs
	if past.FramesPerUpdate == 0 || t.resumed == 0 {
		s.simulatePast(t.resumed)
	}
	return nil
}

// Behind is how many frames of a [Resume] are yet to be simulated. Until it is 0 the session reads no
// controller, sends nothing, and ignores packets and [Session.Supply].
func (s *Session) Behind() Frame {
	if s.past == nil {
		return 0
	}
	return s.timeline.resumed - s.timeline.current
}

// continueResumption is an Update's work while the session is behind. A match that has been given up ends where it is.
func (s *Session) continueResumption() {
	if s.left || len(s.peers) > 0 && !slices.ContainsFunc(s.peers, func(p *peer) bool { return !p.gone }) {
		s.timeline.resumed = s.timeline.current
		s.endResumption()
		s.finishIfOver()
		return
	}
	s.simulatePast(s.past.framesPerUpdate)
}

func (s *Session) simulatePast(frames Frame) {
	t := s.timeline
	for ; frames > 0 && t.current < min(t.resumed, t.end); frames-- {
		s.pushPast(t.current + 1)
		t.advance(PassRebuilt)
		t.confirm()
		t.settleAgreed(t.confirmed, s.config.Record)
	}
	if t.current >= min(t.resumed, t.end) {
		s.endResumption()
	}
}

// pushPast gives the timeline each player's inputs, up to that many frames.
func (s *Session) pushPast(frames Frame) {
	t := s.timeline
	for player, inputs := range s.past.inputs {
		for known := &t.known[player]; *known < min(frames, Frame(len(inputs))); {
			t.push(Player(player), inputs[*known])
		}
		if s.leavers.has(Player(player)) && int(t.known[player]) == len(inputs) {
			t.absent |= 1 << player
		}
	}
}

func (s *Session) endResumption() {
	t := s.timeline
	s.pushPast(t.confirmed + maxAheadFrames)
	s.past = nil
	s.sampled = t.current
	s.pacer.clock, s.pacer.readAt = float64(t.current), max(s.now, 0)
	s.playingAt = max(s.now, 0)
	for _, p := range s.peers {
		// An honest peer has at least this much, and its first packet says how much more.
		p.acked = max(s.localKnown()-maxHonestFrames, 0)
		p.sent = s.localKnown()
		p.untimed = s.localKnown()
		p.agreed = t.settled
		p.desyncs = s.desyncs
		p.heardAt = max(s.now, 0)
	}
}
