package main

import "math"

// layer is a part of a sound, which begins at a second.
type layer struct {
	signal
	start, gain float64
}

// effect mixes layers, rounds off their peaks, and makes the highest as loud as asked.
func effect(peak float64, layers ...layer) []byte {
	length := 0
	for _, l := range layers {
		length = max(length, int(l.start*sampleRate)+len(l.signal)+1)
	}
	mix := make(signal, length)
	for _, l := range layers {
		mix.add(l.signal, l.start, l.gain)
	}
	for i := range mix {
		mix[i] = math.Tanh(mix[i])
	}
	return make(signal, length).add(mix, 0, peak/mix.peak()).wav()
}

// sounds are glassy and electric. The few that are left out keep the built-in sound.
func sounds() map[string][]byte {
	hit := func(weight float64, more ...layer) []byte {
		return effect(0.75+0.2*weight, append(more,
			layer{noise(0.04, 7000, 3000, 0), 0, 1}, layer{drum(0.1+0.14*weight, 420, 90-35*weight), 0, 1.2 + weight},
			layer{zap(0.07+0.1*weight, 1500-500*weight, 160), 0, 0.7}, layer{noise(0.08+0.16*weight, 2200, 600, 0), 0.005, 0.9})...)
	}
	named := map[string][]byte{
		"hit_light": hit(0), "hit_medium": hit(0.45), "hit": hit(1), "counter_hit": hit(1, layer{chime(0.3, hertz(93), 2), 0.02, 0.6}),
		"block":        effect(0.6, layer{chime(0.13, 1480, 1.41), 0, 0.7}, layer{noise(0.04, 8000, 5000, 0), 0, 0.7}, layer{drum(0.07, 300, 170), 0, 0.6}),
		"wall_bounce":  effect(0.9, layer{drum(0.3, 260, 50), 0, 1.8}, layer{chime(0.34, 2100, 1.73), 0, 0.4}, layer{noise(0.3, 8000, 3500, 0), 0.01, 0.6}),
		"ko":           effect(0.95, layer{drum(0.9, 300, 38), 0, 2.2}, layer{zap(0.8, 1800, 60), 0, 0.7}, layer{noise(0.9, 6000, 300, 0), 0, 0.9}),
		"super":        effect(0.7, layer{zap(0.55, 110, 1760), 0, 0.7}, layer{chime(0.4, hertz(86), 2), 0.1, 0.4}, layer{chime(0.4, hertz(93), 2), 0.2, 0.4}),
		"dash":         effect(0.3, layer{noise(0.18, 900, 4200, 0.03), 0, 1}),
		"wind":         effect(0.38, layer{noise(0.26, 5000, 900, 0.02), 0, 1}, layer{zap(0.12, 300, 900), 0, 0.3}),
		"fire":         effect(0.6, layer{zap(0.28, 2400, 180), 0, 1}, layer{zap(0.28, 2440, 186), 0, 0.7}, layer{noise(0.2, 6000, 1500, 0), 0, 0.5}),
		"round":        effect(0.55, layer{chime(0.4, hertz(74), 2), 0, 0.6}, layer{chime(0.5, hertz(69), 2), 0.16, 0.6}),
		"fight":        effect(0.7, layer{chime(0.5, hertz(74), 1), 0, 0.5}, layer{chime(0.5, hertz(81), 2), 0, 0.5}, layer{drum(0.3, 240, 55), 0, 1}),
		"menu_move":    effect(0.25, layer{chime(0.06, hertz(93), 2), 0, 1}),
		"menu_confirm": effect(0.35, layer{chime(0.1, hertz(86), 2), 0, 0.6}, layer{chime(0.18, hertz(93), 2), 0.05, 0.6}),
		"menu_back":    effect(0.3, layer{chime(0.08, hertz(81), 1), 0, 0.6}, layer{chime(0.12, hertz(74), 1), 0.05, 0.6}),
	}
	files := map[string][]byte{}
	for name, file := range named {
		files["sounds/"+name+".wav"] = file
	}
	return files
}
