package adversary_test

import (
	"github.com/backstep/backstep/rollback"
)

const (
	punch, block rollback.Input = 1, 2
	outroFrames                 = 120
)

// brawl is a game in which a punch takes a point from an opponent who does not block. An outro follows the knockout.
type brawl struct {
	Health [2]int32
	// DecidedAt is the number of frames up to the knockout, or 0.
	DecidedAt, Winner int32
	Mix               uint64
}

func newBrawl(health int32) (*brawl, rollback.Game) {
	state := &brawl{Health: [2]int32{health, health}}
	game, err := rollback.Flat(state, (*brawl).step)
	if err != nil {
		panic(err)
	}
	return state, game
}

func (b *brawl) step(tick *rollback.Tick) {
	frames := int32(tick.Frame) + 1
	for player, input := range tick.Inputs {
		b.Mix = (b.Mix ^ uint64(input) + 1) * 0x100000001b3
		if b.DecidedAt > 0 || input&punch == 0 || tick.Inputs[1-player]&block != 0 {
			continue
		}
		b.Health[1-player]--
		if b.Health[1-player] == 0 {
			b.DecidedAt, b.Winner = frames, int32(player)
		}
	}
	if b.DecidedAt > 0 && frames == b.DecidedAt+outroFrames {
		tick.End(rollback.Player(b.Winner))
	}
}

func (b *brawl) decided() (rollback.Player, bool) { return rollback.Player(b.Winner), b.DecidedAt > 0 }

// playOffline returns the state after the frames for which there are both inputs.
func playOffline(health int32, inputs [2][]rollback.Input) *brawl {
	state, game := newBrawl(health)
	for frame := range min(len(inputs[0]), len(inputs[1])) {
		game.Step(&rollback.Tick{Frame: rollback.Frame(frame), Inputs: []rollback.Input{inputs[0][frame], inputs[1][frame]}})
	}
	return state
}
