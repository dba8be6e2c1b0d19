package rollback

import "errors"

// Resume is the past of a match whose peers are still waiting. NewSession simulates it at once,
// from the game's first state, and tells Config.Record of it again.
type Resume struct {
	// Inputs has each player's inputs from frame 0. A local player's must be all that
	// Config.Journal was told, since a peer may have any of them. A remote player's must be at
	// least all that the earlier session had received, and then Absent if Config.Record was told so.
	Inputs [][]Input
	// Desyncs is the number that the match has had.
	Desyncs int
}

func (s *Session) resume(past *Resume) error {
	t := s.timeline
	if len(past.Inputs) != t.players || past.Desyncs < 0 || past.Desyncs > maxDesyncs {
		return errors.New("rollback: Resume needs inputs for each seat, and 0 to 3 desyncs")
	}
	if err := s.keepBacklog(past.Inputs); err != nil {
		return err
	}
	made := s.resumeLeavers(past.Inputs)
	t.resumed = never
	for player, inputs := range made {
		if !s.leavers.has(Player(player)) {
			t.resumed = min(t.resumed, Frame(len(inputs)))
		}
	}
	if len(s.peers) == 0 && s.leavers != 0 {
		return errors.New("rollback: Resume has every other machine's players Absent, so nobody is waiting")
	}

	feed := func(frames Frame) {
		for player, inputs := range made {
			for known := &t.known[player]; *known < min(frames, Frame(len(inputs))); {
				t.push(Player(player), inputs[*known])
			}
			if s.leavers.has(Player(player)) && int(t.known[player]) == len(inputs) {
				t.absent |= 1 << player
			}
		}
	}
	for t.current < min(t.resumed, t.end) {
		feed(t.current + 1)
		t.advance(PassRebuilt)
		t.confirm()
		t.settleAgreed(t.confirmed, s.config.Record)
	}
	feed(t.confirmed + maxAheadFrames)

	s.sampled = t.current
	s.pacer.clock = float64(t.current)
	s.desyncs = past.Desyncs
	for _, p := range s.peers {
		// An honest peer has at least this much, and its first packet says how much more.
		p.acked = max(s.localKnown()-maxHonestFrames, 0)
		p.sent = s.localKnown()
		p.untimed = s.localKnown()
		p.agreed = t.settled
		p.desyncs = past.Desyncs
	}
	return nil
}
