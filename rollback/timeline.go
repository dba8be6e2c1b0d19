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

	never Frame = math.MaxInt32
)

// timeline is the game's recent history. Its marks are counts of frames:
//
//	settled <= confirmed <= current
//
// Settled frames are final. Confirmed frames have real inputs and are checksummed, but a desync may
// yet rebuild them. The rest are predicted.
type timeline struct {
	game    Game
	step    func(*Tick)                    // the game's, with a call less if it is flat
	predict func(Player, Input, int) Input // nil repeats the last input
	players int
	limit   Frame
	states  stateStore
	method  checkMethod

	settled    Frame
	known      [MaxPlayers]Frame // how many of each player's inputs are real; never for an empty seat
	absent     playerSet         // the players who will have no more
	firstWrong Frame             // the earliest frame simulated on a wrong prediction
	winner     Player
	ahead      Frame // how many of the newest frames are runahead

	stepping bool // the game is being stepped or saved
	tick     Tick
	lent     [MaxPlayers]Input // a copy for the game, so that it cannot alter the record

	progress
	inputs [MaxPlayers]inputRing
}

func newTimeline(game Game, players int, limit Frame) *timeline {
	t := &timeline{game: game, players: players, limit: limit, firstWrong: never, winner: NoPlayer}
	t.end = never
	for seat := players; seat < MaxPlayers; seat++ {
		t.known[seat] = never
	}
	t.step = game.Step
	if flat, ok := game.(*flatGame); ok {
		t.step = flat.step
	}
	t.states, t.method = newStore(game)
	start := t.at(-1)
	start.checksum = t.states.start(0)
	start.chain = start.checksum
	return t
}

// paced is the number of frames whose time has come.
func (t *timeline) paced() Frame { return t.current - t.ahead }

// allKnown is the number of frames for which every input is real.
func (t *timeline) allKnown() Frame {
	if t.absent == 0 {
		return min(t.known[0], t.known[1], t.known[2], t.known[3])
	}
	return t.presentKnown()
}

// presentKnown is allKnown once a player has left.
func (t *timeline) presentKnown() Frame {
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
	if len(players) == 1 {
		return t.known[players[0]&(MaxPlayers-1)]
	}
	frames := never
	for _, player := range players {
		frames = min(frames, t.known[player])
	}
	return frames
}

// newest is a player's last real input.
func (t *timeline) newest(player Player) Input { return *t.inputs[player].at(t.known[player] - 1) }

// push takes a player's next real input.
func (t *timeline) push(player Player, input Input) {
	t.pushRuns(player, []run{{input, never}}, t.known[player]+1)
}

// pushRuns takes what is new in runs, up to a frame. They must start no later than the first input that we lack.
func (t *timeline) pushRuns(player Player, runs []run, end Frame) {
	ring, frame := &t.inputs[player], t.known[player]
	for _, run := range runs {
		for ; frame < min(run.end, end); frame++ {
			if frame < t.current && *ring.at(frame) != run.input {
				t.firstWrong = min(t.firstWrong, frame)
			}
			ring.set(frame, run.input)
		}
	}
	t.known[player] = frame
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
	confirmed := true
	inputs := t.lent[:t.players]
	for player := range inputs {
		slot := t.inputs[player].at(frame)
		switch {
		case frame < t.known[player]:
		case t.absent != 0 && t.absent.has(Player(player)):
			*slot = Absent
		default:
			*slot = t.newest(Player(player))
			if t.predict != nil {
				*slot = t.predict(Player(player), *slot, int(frame-t.known[player])+1)
			}
			confirmed = false
		}
		inputs[player] = *slot
	}
	t.steps++
	t.at(frame).step = t.steps
	if frame >= t.end {
		return
	}

	// Field by field, since a literal would be built elsewhere and then copied.
	tick := &t.tick
	tick.Frame, tick.Inputs, tick.Pass, tick.Confirmed = frame, inputs, pass, confirmed
	tick.ended, tick.progress = false, &t.progress
	t.stepping = true
	t.step(tick)
	if tick.ended || frame+1 == t.limit {
		t.end = frame + 1
		t.winner, _ = tick.Ended()
	}
	t.states.save(frame+1, frame+1 == t.end)
	t.stepping = false
}

// replay simulates frames again, up to but not including to. The game has just been put in its state before the first.
func (t *timeline) replay(first, to Frame, pass Pass) {
	if first < t.end {
		t.end = never
		t.winner = NoPlayer
	}
	for frame := first; frame < to; frame++ {
		t.simulate(frame, pass)
	}
}

// correct rolls back to the first wrong prediction, which there must be, and returns the depth of the rollback.
func (t *timeline) correct() (depth int) {
	from := t.firstWrong
	t.firstWrong = never
	if from >= t.end {
		t.replay(from, t.current, PassResimulated)
		return 0
	}
	t.replay(t.states.load(from), t.current, PassResimulated)
	// A sparse game repeats confirmed frames too. If its state had been damaged, it may now end among them.
	t.confirmed = min(t.confirmed, t.end-1)
	return int(t.current - from)
}

// confirm checksums the frames whose inputs have all become real. It must follow correct.
func (t *timeline) confirm() {
	for upTo := min(t.allKnown(), t.current, t.end); t.confirmed < upTo; t.confirmed++ {
		checksum, ok := t.states.confirm(t.confirmed + 1)
		chain := t.at(t.confirmed - 1).chain
		if ok {
			chain = (bits.RotateLeft64(chain, 23) ^ checksum) * 0x9e3779b97f4a7c15
		}
		rec := t.at(t.confirmed)
		rec.checksum, rec.chain = checksum, chain
	}
}

// settleAgreed makes final the frames that are agreed, and those that are too old to keep waiting for. A
// sparse game's agreement says nothing of the frames after its last checksum, so they wait for the next.
func (t *timeline) settleAgreed(agreed Frame, report func(Frame, []Input, uint64)) {
	oldest := t.confirmed - maxUnsettledFrames
	if t.method == checkSparse && agreed != t.end {
		agreed -= agreed % sparseCheckFrames
		if oldest > t.settled {
			oldest += (sparseCheckFrames - oldest%sparseCheckFrames) % sparseCheckFrames
		}
	}
	t.settle(max(agreed, oldest), report)
}

// settle makes frames final. The newest settled state is kept, for rebuild to start from.
func (t *timeline) settle(upTo Frame, report func(Frame, []Input, uint64)) {
	if upTo <= t.settled {
		return
	}
	for ; report != nil && t.settled < upTo; t.settled++ {
		for player := range t.players {
			t.lent[player] = *t.inputs[player].at(t.settled)
		}
		report(t.settled, t.lent[:t.players], t.at(t.settled).checksum)
	}
	t.settled = upTo
	t.states.settle(upTo)
}

// evidence describes the confirmed states that are not settled.
func (t *timeline) evidence(number int) *Desync {
	desync := &Desync{Number: number, First: t.settled}
	for frame := t.settled; frame < t.confirmed; frame++ {
		desync.Checksums = append(desync.Checksums, t.at(frame).checksum)
	}
	t.states.keepEvidence(desync)
	return desync
}

// rebuild simulates again everything since the last settled state.
func (t *timeline) rebuild() {
	t.replay(t.states.repair(t.settled), t.confirmed, PassRebuilt)
	for frame := t.confirmed; frame < t.current; frame++ {
		t.simulate(frame, PassResimulated)
	}
	t.confirmed = t.settled
	t.confirm()
}

// cut ends the timeline at that many confirmed frames, settles them and discards the rest.
func (t *timeline) cut(frames Frame, report func(Frame, []Input, uint64)) {
	t.replay(t.states.repair(frames), frames, PassResimulated)
	if last := t.at(frames - 1); t.method == checkSparse && last.checksum == 0 {
		last.checksum = StateChecksum(t.game)
	}
	t.settle(frames, report)
	t.states.stop()
	for frame := frames; frame < t.current; frame++ {
		t.at(frame).step = 0
	}
	t.confirmed, t.current, t.end = frames, frames, frames
}
