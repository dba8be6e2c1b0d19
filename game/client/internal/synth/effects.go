package synth

// tinyOffset is added to what the effects store, since processors are very slow with numbers that have decayed to almost 0.
const tinyOffset = 1e-12

// delay gives back each sample after as many more as it has room for, a little duller.
type delay struct {
	samples []float32
	at      int
	dulled  float32
}

func newDelay(seconds float64) delay { return delay{samples: make([]float32, int(seconds*sampleRate))} }

func (d *delay) read() float32 {
	d.dulled += 0.45 * (d.samples[d.at] - d.dulled)
	return d.dulled
}

func (d *delay) write(sample float32) {
	d.samples[d.at] = sample + tinyOffset
	d.at++
	if d.at == len(d.samples) {
		d.at = 0
	}
}

// echo repeats a sound from side to side.
type echo struct{ left, right delay }

func (e *echo) add(in, left, right *block) {
	const feedback = 0.55
	for i, sample := range in {
		l, r := e.left.read(), e.right.read()
		e.left.write(sample + feedback*r)
		e.right.write(feedback * l)
		left[i] += l
		right[i] += r
	}
}

// reverb is four delays, each of which feeds all four. It rings for about a second and a half.
type reverb [4]delay

func newReverb() reverb {
	return reverb{newDelay(0.0297), newDelay(0.0411), newDelay(0.0533), newDelay(0.0679)}
}

func (r *reverb) add(in, left, right *block) {
	const feedback = 0.8 / 2 // the sums below double the level
	for i, sample := range in {
		a, b, c, d := r[0].read(), r[1].read(), r[2].read(), r[3].read()
		r[0].write(sample + feedback*(a+b+c+d))
		r[1].write(sample + feedback*(a-b+c-d))
		r[2].write(sample + feedback*(a+b-c-d))
		r[3].write(sample + feedback*(a-b-c+d))
		left[i] += (a + d) / 2
		right[i] += (b - c) / 2
	}
}

// limited leaves a quiet sample as it is, and bends a loud one so that it stays under 1.
func limited(sample float32) float32 {
	const knee, room = 0.6, 0.39
	over := abs(sample) - knee
	if over <= 0 {
		return sample
	}
	return sample / abs(sample) * (knee + room*over/(room+over))
}
