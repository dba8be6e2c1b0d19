package rollback

import (
	"errors"
	"slices"
)

// Supply gives the session a remote player's inputs, from frame 0, as a referee has them. It takes
// those that it lacks, so a peer cannot stall it by holding packets back. Once you have begun, call it
// before every Update, with or without news.
func (s *Session) Supply(player Player, inputs []Input) {
	t := s.timeline
	if player < 0 || int(player) >= t.players || s.config.Seats[player] == Local || s.Done() || s.past != nil {
		return
	}
	p := s.peer(s.config.Seats[player])
	s.supplied = true
	if p.gone && (s.isMesh() || t.absent.has(player)) {
		return // the survivors have been told how many we have
	}
	for end := min(Frame(len(inputs)), t.confirmed+maxAheadFrames); t.known[player] < end; {
		t.push(player, inputs[t.known[player]])
		p.inputAt = s.now
		p.heardAt = max(p.heardAt, s.now)
	}
	// What the peer has not acknowledged by now, it can get from the referee too.
	p.acked = max(p.acked, s.localKnown()-maxHonestFrames)
	// Frames for which both inputs were made long ago are hurried through: the referee is waiting for new ones.
	old := min(len(inputs), int(s.backlogFrames)) - maxHonestFrames
	s.pacer.clock = max(s.pacer.clock, float64(old))
}

// Adopt replaces the match so far by a referee's, even if the session is Done. The snapshot is the
// state after that many frames. Inputs has each player's from frame 0: a remote player's up to there at
// least, and for a local player all that Config.Journal was told, which stand.
//
// From then on remote inputs come by [Session.Supply] alone. The peers' packets only keep time, and no peer
// has to agree to the match's end. Config.Record goes on from the adopted frame.
func (s *Session) Adopt(frames Frame, snapshot []byte, inputs [][]Input) error {
	t := s.timeline
	if frames < 0 || len(inputs) != t.players || s.left || t.limit > 0 && frames > t.limit ||
		slices.ContainsFunc(inputs, func(own []Input) bool { return Frame(len(own)) < frames }) {
		return errors.New("rollback: Adopt needs every seat's inputs up to the state, in a match that we have not left")
	}
	if err := checkSnapshot(t.game, snapshot); err != nil {
		return err
	}
	if err := s.keepBacklog(inputs); err != nil {
		return err
	}
	t.restart(frames, snapshot, inputs)
	s.adopted, s.past = true, nil
	s.sampled = frames
	s.result = Result{Winner: NoPlayer}
	s.pacer.clock = max(s.pacer.clock, float64(frames))
	s.playingAt = s.now
	s.peers = slices.Clone(s.remotes)
	s.leavers = 0
	s.dropped = false
	for _, p := range s.peers {
		p.gone = false
		p.heardAt = s.now
		p.acked = frames
		p.sent = frames
		p.untimed = Frame(len(inputs[s.locals[0]]))
	}
	return nil
}

// restart makes the timeline one that has settled that many frames, and simulated no more.
func (t *timeline) restart(frames Frame, snapshot []byte, inputs [][]Input) {
	t.game.Load(snapshot)
	t.at(frames - 1).checksum = t.states.start(frames)
	for player := range t.players {
		t.known[player] = frames
		last := Input(0)
		if frames > 0 {
			last = inputs[player][frames-1]
		}
		t.inputs[player].restart(frames-1, last)
	}
	t.resumed = max(t.confirmed, frames)
	t.absent = 0
	t.ahead = 0
	t.settled, t.confirmed, t.current = frames, frames, frames
	t.firstWrong = never
	t.end = never
	t.winner = NoPlayer
	if frames == t.limit && frames > 0 {
		t.end = frames
	}
}

// keepBacklog notes the local inputs that were made before now, and so may not be made again.
func (s *Session) keepBacklog(inputs [][]Input) error {
	for _, player := range s.locals {
		if len(inputs[player]) != len(inputs[s.locals[0]]) {
			return errors.New("rollback: each local player needs as many inputs as the others")
		}
	}
	for _, player := range s.locals {
		s.backlog[player], s.backlogFrames = inputs[player], Frame(len(inputs[player]))
	}
	return nil
}

// sampleBacklog stands in for reading the controllers while there are such inputs.
func (s *Session) sampleBacklog() {
	s.sampled++
	for frame := s.localKnown(); frame < min(s.backlogFrames, s.sampled+Frame(s.config.Delay)); frame++ {
		for _, player := range s.locals {
			s.timeline.push(player, s.backlog[player][frame])
		}
	}
}
