package relay_test

import (
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// brawl is a game with a loser: a punch takes one point from an opponent who does not block.
type brawl struct {
	Damage [2]int32
	Mix    uint64
}

const (
	punch, block rollback.Input = 1, 2
	brawlHealth                 = 900
)

func stepBrawl(b *brawl, tick *rollback.Tick) {
	for side, input := range tick.Inputs {
		if b.Mix = (b.Mix ^ uint64(input) + 1) * 0x100000001b3; input&punch != 0 && tick.Inputs[1-side]&block == 0 {
			b.Damage[1-side]++
		}
	}
	for side, damage := range b.Damage {
		if damage >= brawlHealth {
			tick.End(rollback.Player(1 - side))
		}
	}
}

func openBrawl(header replay.Header) (relay.Simulation, error) {
	state := &brawl{}
	game, err := rollback.Flat(state, stepBrawl)
	return relay.Simulation{Game: game, Modded: len(header.Data) > 0, Health: func() [2]float64 {
		return [2]float64{1 - float64(state.Damage[0])/brawlHealth, 1 - float64(state.Damage[1])/brawlHealth}
	}}, err
}

// brawler punches on that many frames of every ten, and so wins if the opponent punches on fewer.
func (p *player) brawler(punches int, tamper func(*brawl, *rollback.Tick)) *player {
	p.options.Game, p.match.Frames = "brawl", 0
	p.pad = func(read int) rollback.Input {
		if read%10 < punches {
			return punch
		}
		return 0
	}
	p.game = func() rollback.Game {
		game, _ := rollback.Flat(&brawl{}, func(b *brawl, tick *rollback.Tick) {
			if p.noteFrame(tick.Pass); tamper != nil {
				tamper(b, tick)
			}
			stepBrawl(b, tick)
		})
		return game
	}
	return p
}
