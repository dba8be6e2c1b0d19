package rollback

import (
	"math"
	"math/bits"
)

const (
	// ringFrames holds maxUnsettledFrames before the confirmed frame and maxAheadFrames after it.
	ringFrames = 256
	// maxUnsettledFrames is how far back a desync can be repaired from.
	maxUnsettledFrames = 128
	// maxAheadFrames bounds inputs in flight. Two honest sides reach maxHonestFrames.
	maxHonestFrames = 2 * (MaxWindow + MaxDelay + 1)
	maxAheadFrames  = 120
	// reserveBytes is the most that is set aside for snapshots before they are needed.
	reserveBytes = 1 << 20

	never Frame = math.MaxInt32
)

// record is one frame's inputs and what came of them.
type record struct {
	inputs   [MaxPlayers]Input // real where known, otherwise the prediction last simulated
	snapshot []byte            // the state after the frame
	checksum uint64            // of snapshot, once confirmed
	chain    uint64            // of every checksum so far, so that comparing one frame checks all
	step     uint64            // which call of step last simulated the frame
}

// timeline is the game's recent history. Its marks are counts of frames:
//
//	settled <= confirmed <= current
//
// Settled frames are final. Confirmed frames have real inputs and a checksum, but a desync may
// yet rebuild them. The rest are predicted.
type timeline struct {
	game    Game
	players int
	limit   Frame
	ring    [ringFrames]record
	spare   [][]byte // a stack, so that the buffer taken next is the one still in cache

	settled, confirmed, current Frame
	known                       [MaxPlayers]Frame // how many of each player's inputs are real
	absent                      playerSet         // the players who will have no more
	firstWrong                  Frame             // the earliest frame simulated on a wrong prediction
	end                         Frame             // the length of the match, as simulated so far
	winner                      Player
	resumed                     Frame // the frames that were played before this session

	steps  uint64
	tick   Tick
	inputs [MaxPlayers]Input // a copy for the game, so that it cannot alter the record
}

func newTimeline(game Game, players int, limit Frame) *timeline {
	t := &timeline{game: game, players: players, limit: limit, firstWrong: never, end: never, winner: NoPlayer}
	start := t.at(-1)
	start.snapshot = game.Save(nil)
	start.checksum = Checksum(start.snapshot)
	start.chain = start.checksum

	size := max(len(start.snapshot), 1)
	t.spare = make([][]byte, 0, ringFrames)
	for range min(reserveBytes/size, maxUnsettledFrames+MaxWindow+1) {
		t.spare = append(t.spare, make([]byte, 0, size))
	}
	return t
}

func (t *timeline) at(frame Frame) *record { return &t.ring[frame&(ringFrames-1)] }

// allKnown is the number of frames for which every input is real.
func (t *timeline) allKnown() Frame {
	frames := never
	for player, known := range t.known[:t.players] {
		if !t.absent.has(Player(player)) {
			frames = min(frames, known)
		}
	}
	return frames
}

// knownOf is the number of frames for which these players' inputs are real.
func (t *timeline) knownOf(players []Player) Frame {
	frames := never
	for _, player := range players {
		frames = min(frames, t.known[player])
	}
	return frames
}

// over reports whether the match has ended on a confirmed frame.
func (t *timeline) over() bool { return t.confirmed == t.end }

// newest is a player's last real input.
func (t *timeline) newest(player Player) Input { return t.at(t.known[player] - 1).inputs[player] }

// push takes a player's next real input.
func (t *timeline) push(player Player, input Input) {
	frame := t.known[player]
	slot := &t.at(frame).inputs[player]
	if frame < t.current && *slot != input {
		t.firstWrong = min(t.firstWrong, frame)
	}
	*slot = input
	t.known[player]++
}

// endInputs makes a player Absent from the first frame that has no input of theirs.
func (t *timeline) endInputs(player Player) {
	t.absent |= 1 << player
	if t.known[player] < t.current {
		t.firstWrong = min(t.firstWrong, t.known[player])
	}
}

// advance simulates the next frame.
func (t *timeline) advance(pass Pass) {
	t.simulate(t.current, pass)
	t.current++
}

// simulate steps the game through a frame. Past a predicted ending it only records predictions:
// time goes on, so that nothing is lost if the ending is rolled back.
func (t *timeline) simulate(frame Frame, pass Pass) {
	rec := t.at(frame)
	confirmed := true
	for player := range Player(t.players) {
		switch {
		case frame < t.known[player]:
		case t.absent.has(player):
			rec.inputs[player] = Absent
		default:
			rec.inputs[player] = t.newest(player)
			confirmed = false
		}
	}
	t.steps++
	rec.step = t.steps
	if frame >= t.end {
		return
	}

	t.inputs = rec.inputs
	t.tick = Tick{Frame: frame, Inputs: t.inputs[:t.players], Pass: pass, Confirmed: confirmed, timeline: t}
	t.game.Step(&t.tick)
	if winner, ended := t.tick.Ended(); ended || frame+1 == t.limit {
		t.end = frame + 1
		t.winner = winner
	}

	if last := len(t.spare) - 1; rec.snapshot == nil && last >= 0 {
		rec.snapshot = t.spare[last]
		t.spare = t.spare[:last]
	}
	rec.snapshot = t.game.Save(rec.snapshot[:0])
}

// restore puts the game back to its state after that many frames.
func (t *timeline) restore(frames Frame) {
	t.game.Load(t.at(frames - 1).snapshot)
	if frames < t.end {
		t.end = never
		t.winner = NoPlayer
	}
}

// correct rolls back if a prediction was wrong, and returns the depth of the rollback.
func (t *timeline) correct() (depth int) {
	from := t.firstWrong
	t.firstWrong = never
	if from == never {
		return 0
	}
	if from < t.end {
		depth = int(t.current - from)
		t.restore(from)
	}
	for frame := from; frame < t.current; frame++ {
		t.simulate(frame, PassResimulated)
	}
	return depth
}

// confirm checksums the frames whose inputs have all become real. It must follow correct.
func (t *timeline) confirm() {
	for upTo := min(t.allKnown(), t.current, t.end); t.confirmed < upTo; t.confirmed++ {
		rec := t.at(t.confirmed)
		rec.checksum = Checksum(rec.snapshot)
		rec.chain = (bits.RotateLeft64(t.at(t.confirmed-1).chain, 23) ^ rec.checksum) * 0x9e3779b97f4a7c15
	}
}

// settle makes frames final. The newest settled state is kept, for rebuild to start from.
func (t *timeline) settle(upTo Frame, report func(Frame, []Input, uint64)) {
	for ; t.settled < upTo; t.settled++ {
		rec := t.at(t.settled)
		if report != nil {
			t.inputs = rec.inputs
			report(t.settled, t.inputs[:t.players], rec.checksum)
		}
		previous := t.at(t.settled - 1)
		t.spare = append(t.spare, previous.snapshot)
		previous.snapshot = nil
	}
}

// rebuild simulates again everything since the last settled state.
func (t *timeline) rebuild() {
	wasConfirmed := t.confirmed
	t.restore(t.settled)
	for frame := t.settled; frame < t.current; frame++ {
		if frame < wasConfirmed {
			t.simulate(frame, PassRebuilt)
		} else {
			t.simulate(frame, PassResimulated)
		}
	}
	t.confirmed = t.settled
	t.confirm()
}

// cut ends the timeline at its settled frames and discards the rest.
func (t *timeline) cut() {
	t.restore(t.settled)
	for frame := t.settled; frame < t.current; frame++ {
		t.at(frame).step = 0
	}
	t.confirmed, t.current, t.end = t.settled, t.settled, t.settled
}
