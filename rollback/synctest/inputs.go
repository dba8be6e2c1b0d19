package synctest

import (
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

// longestHoldFrames is the longest that Random holds an input before drawing another.
const longestHoldFrames = 16

// Inputs gives what a player holds on a frame. The Input method of a replay.Replay is one.
type Inputs func(frame rollback.Frame, player rollback.Player) rollback.Input

// Random returns players who mash the buttons whose bits are set in mask, holding each choice for 1
// to 16 frames. The same seed gives the same inputs on every platform.
func Random(seed uint64, mask rollback.Input) Inputs {
	return func(frame rollback.Frame, player rollback.Player) rollback.Input {
		// Each block of frames is drawn afresh, so that frames may be asked for in any order.
		random := generator(seed, uint64(player), uint64(frame/longestHoldFrames))
		var held rollback.Input
		for left := int(frame % longestHoldFrames); left >= 0; left -= 1 + random.IntN(longestHoldFrames) {
			held = rollback.Input(random.Uint64())
			// Few buttons at a time reach more of a game than many, and rest is an input too.
			for range random.IntN(4) {
				held &= rollback.Input(random.Uint64())
			}
		}
		return held & mask
	}
}

// generator gives unrelated sequences for neighbouring keys.
func generator(keys ...uint64) fixed.Rand {
	var random fixed.Rand
	for _, key := range keys {
		random = fixed.NewRand(random.Uint64() ^ key)
	}
	return random
}

// predictor makes wrong predictions from the real inputs alone, so that a replay repeats them.
type predictor struct {
	// used has the bits that anyone has held so far. Others may mean nothing to the game.
	used rollback.Input
}

func (p *predictor) learn(inputs []rollback.Input) {
	for _, input := range inputs {
		if input != rollback.Absent {
			p.used |= input
		}
	}
}

// mispredict returns inputs to hold from frame first to last, of which at least one is not what was
// really held on the first, unless it picks only players who had already left.
func (p *predictor) mispredict(first, last rollback.Frame, previous []rollback.Input, actual frameInputs) frameInputs {
	random := generator(uint64(first), uint64(last))
	used := max(p.used, 1)
	victims := 1 + random.IntN(1<<len(previous)-1)
	for player, before := range previous {
		switch flips := rollback.Input(random.Uint64()) & used; {
		case victims&(1<<player) == 0:
		case actual[player] == rollback.Absent, before != actual[player] && random.IntN(2) == 0:
			actual[player] = before // what a session would predict
		case flips != 0:
			actual[player] ^= flips
		default:
			actual[player] ^= used
		}
	}
	return actual
}
