package rollback

import "fmt"

// crash is what a step that panicked had been given. Packets may yet replace the predictions among it.
type crash struct {
	inputs [][MaxPlayers]Input // from the first frame that was not settled, to the one that panicked
	err    error
}

// endUpdate runs even if a callback panics.
func (s *Session) endUpdate() {
	if s.timeline.stepping {
		s.keepCrash()
	}
	s.busy = false
}

func (s *Session) keepCrash() {
	t := s.timeline
	t.stepping = false
	s.crash = &crash{err: fmt.Errorf("rollback: the game panicked on frame %d", t.tick.Frame)}
	for frame := t.settled; frame <= t.tick.Frame; frame++ {
		var inputs [MaxPlayers]Input
		for player := range t.players {
			inputs[player] = *t.inputs[player].at(frame)
		}
		s.crash.inputs = append(s.crash.inputs, inputs)
	}
}

// finishCrashed leaves the match without calling the game, whose state is half changed. It records the frames
// as they were last simulated, predictions included, since only those are sure to bring the panic about again.
func (s *Session) finishCrashed() {
	t := s.timeline
	if s.past == nil {
		s.sendFinalPackets()
	}
	s.past = nil
	s.sendLeaving()
	frame := t.settled
	for index, inputs := range s.crash.inputs {
		checksum := uint64(0) // the last frame has no state after it
		if index < len(s.crash.inputs)-1 {
			checksum, _ = t.states.confirm(frame + 1)
		}
		if s.config.Record != nil {
			s.config.Record(frame, inputs[:t.players], checksum)
		}
		frame++
	}
	t.states.stop()
	t.confirmed, t.current = t.settled, frame
	s.result = Result{Outcome: OutcomeDisconnected, Winner: NoPlayer, Frames: frame}
}
