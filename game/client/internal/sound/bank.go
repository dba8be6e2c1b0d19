package sound

import (
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const strengths = int(roster.StrengthSuper) + 1

// bank is every sound, ready to play.
type bank struct {
	events map[fight.EventKind][strengths][]float32
	// cues are for the names that moves and scenes ask for.
	cues map[string][]float32
}

// Cues that scenes play.
const (
	CueRound   = "round"
	CueFight   = "fight"
	CueMove    = "menu_move"
	CueConfirm = "menu_confirm"
	CueBack    = "menu_back"
)

func newBank() *bank {
	b := &bank{events: map[fight.EventKind][strengths][]float32{}, cues: newCues()}
	graded := func(kind fight.EventKind, recipe func(weight float64) []layer) {
		var sounds [strengths][]float32
		for strength, weight := range [strengths]float64{0, 0.5, 1, 1.1, 0.8} {
			sounds[strength] = synthesize(recipe(weight)...)
		}
		b.events[kind] = sounds
	}
	same := func(kind fight.EventKind, layers ...layer) {
		s := synthesize(layers...)
		b.events[kind] = [strengths][]float32{s, s, s, s, s}
	}
	graded(fight.EventHit, hitSound)
	graded(fight.EventCounterHit, func(w float64) []layer {
		return append(hitSound(w+0.3), layer{bell, 1320, 1240, 0, 0, 0.3, 0.4})
	})
	graded(fight.EventBlock, func(w float64) []layer {
		return []layer{{hiss, 4200, 2400, 0, 0, 0.05, 0.6}, {bell, 520 - 160*w, 380 - 120*w, 0, 0, 0.09 + 0.05*w, 0.6}}
	})
	graded(fight.EventWhiff, func(w float64) []layer {
		return []layer{{hiss, 2400 - 900*w, 700 - 350*w, 0, 0.025 + 0.02*w, 0.11 + 0.12*w, 0.25 + 0.1*w}}
	})
	same(fight.EventAbsorb, layer{bell, 240, 225, 0, 0, 0.4, 0.9}, layer{hiss, 3000, 1500, 0, 0, 0.05, 0.5})
	same(fight.EventThrow, layer{hiss, 900, 1800, 0, 0, 0.06, 0.5}, layer{hiss, 600, 300, 0.05, 0, 0.12, 0.6})
	same(fight.EventSlam, thud(1.6, 0.5)...)
	same(fight.EventTech, layer{bell, 880, 1180, 0, 0, 0.22, 0.3}, layer{hiss, 3200, 1200, 0, 0, 0.1, 0.3})
	same(fight.EventClash, layer{bell, 640, 300, 0, 0, 0.25, 0.3}, layer{hiss, 2200, 500, 0, 0, 0.25, 0.35})
	same(fight.EventKO, append(thud(1.8, 1.3), layer{bell, 196, 180, 0.03, 0, 1.8, 0.7})...)
	same(fight.EventKnockdown, thud(0.9, 0.26)...)
	same(fight.EventWallBounce, append(thud(1.3, 0.3), layer{bell, 310, 240, 0, 0, 0.25, 0.4})...)
	same(fight.EventFloorBounce, thud(1.3, 0.35)...)
	same(fight.EventEntityHurt, hitSound(0)...)
	same(fight.EventJump, layer{hiss, 450, 1200, 0, 0.02, 0.12, 0.16})
	same(fight.EventLand, thud(0.3, 0.09)...)
	same(fight.EventSuper, layer{hiss, 400, 5000, 0, 0.35, 0.7, 0.4}, layer{tone, 110, 440, 0, 0.25, 0.7, 0.4},
		layer{bell, 1175, 1175, 0, 0, 0.7, 0.4}, layer{bell, 1760, 1760, 0.08, 0, 0.7, 0.3})
	return b
}

func newCues() map[string][]float32 {
	return map[string][]float32{
		"dash":   synthesize(layer{hiss, 1300, 400, 0, 0.03, 0.2, 0.25}),
		"fire":   synthesize(layer{hiss, 1400, 220, 0, 0.02, 0.5, 0.7}, layer{tone, 190, 70, 0, 0.01, 0.3, 0.5}),
		"rise":   synthesize(layer{hiss, 350, 2800, 0, 0.08, 0.4, 0.5}, layer{tone, 140, 420, 0, 0.04, 0.3, 0.25}),
		"wind":   synthesize(layer{hiss, 900, 3200, 0, 0.07, 0.45, 0.35}, layer{tone, 1400, 900, 0, 0.07, 0.35, 0.08}),
		"slam":   synthesize(thud(1.4, 0.55)...),
		CueRound: synthesize(layer{bell, 147, 145, 0, 0, 1.1, 0.6}, layer{tone, 90, 55, 0, 0, 0.3, 0.6}),
		CueFight: synthesize(layer{bell, 784, 784, 0, 0, 0.3, 0.45}, layer{bell, 784, 784, 0.13, 0, 0.8, 0.5}),

		CueMove:    synthesize(layer{tone, 880, 990, 0, 0, 0.06, 0.3}, layer{hiss, 4000, 3000, 0, 0, 0.02, 0.15}),
		CueConfirm: synthesize(layer{bell, 659, 659, 0, 0, 0.12, 0.4}, layer{bell, 988, 988, 0.06, 0, 0.3, 0.4}),
		CueBack:    synthesize(layer{tone, 494, 440, 0, 0, 0.08, 0.35}, layer{tone, 330, 294, 0.06, 0, 0.14, 0.35}),
	}
}

// hitSound is a crack, a slap and the weight behind them.
func hitSound(weight float64) []layer {
	return []layer{
		{hiss, 3800, 1600, 0, 0, 0.04, 0.8},
		{hiss, 1300 - 400*weight, 320, 0, 0, 0.1 + 0.16*weight, 0.7 + 0.3*weight},
		{tone, 240 - 70*weight, 70 - 25*weight, 0, 0, 0.11 + 0.17*weight, 0.8 + 0.8*weight},
	}
}

func thud(gain, length float64) []layer {
	return []layer{{tone, 120, 36, 0, 0, length, gain}, {hiss, 700, 110, 0, 0, length, 0.6 * gain}}
}
