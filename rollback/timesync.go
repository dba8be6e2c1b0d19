package rollback

import "time"

const (
	// minBlockSamples is the number of samples in each half of a windowedMin's window.
	minBlockSamples = 16
	// hintMarginFrames allows for a hint that is honest but older than our own measurements.
	hintMarginFrames = 0.25
	// A gap, or an excess in the peer's hints, counts as an imbalance when it is this large for
	// this long. Honest time sync closes any gap that fits in a window of 8 sooner.
	imbalanceFrames = 1.5
	imbalanceTime   = 5 * time.Second
)

// windowedMin is the minimum of the last 16 to 32 samples. Queues and jitter only ever add delay, so the
// least delayed packet tells the most about the sender's clock.
type windowedMin struct {
	least   float64 // of the whole window
	newer   float64 // of its newer half
	samples uint
}

// add reports whether the minimum may have changed.
func (f *windowedMin) add(sample float64) (changed bool) {
	f.samples++
	switch {
	case f.samples == 1:
		f.least, f.newer = sample, sample
	case f.samples%minBlockSamples == 1:
		f.least, f.newer = lesser(f.newer, sample), sample
	case sample < f.newer:
		f.least, f.newer = lesser(f.least, sample), sample
	default:
		return false
	}
	return true
}

// shift adds to every sample so far.
func (f *windowedMin) shift(by float64) {
	f.least += by
	f.newer += by
}

// timeSync estimates how far our clock is ahead of one peer's.
//
// Each side measures its lead: its own clock when a packet arrives, less the sender's clock when
// it left. That is the gap plus the latency, so half the difference of the two leads is the gap,
// and both sides reach the same figure with opposite signs.
//
// The peer's lead is only a hint. By overstating it a cheat would make us run ahead and take all
// the rollback. But the two leads add up to the round trip, which we time ourselves from
// acknowledgements, and the peer's clock is tied to the inputs that it really delivers.
type timeSync struct {
	lead        windowedMin // frames
	echo        windowedMin // frames from sending an input to its acknowledgement
	hintEighths int32
	hasHint     bool
	peerClock   float64 // the latest reading

	roundTrip, jitter time.Duration
	balancedAt        time.Duration
}

func (s *timeSync) observeRoundTrip(sample time.Duration) {
	if s.roundTrip == 0 {
		s.roundTrip = sample
	}
	s.jitter += ((sample - s.roundTrip).Abs() - s.jitter) / 32
	s.roundTrip += (sample - s.roundTrip) / 32
}

// estimate returns the gap in frames, and by how much the peer's hint exceeds the believable.
func (s *timeSync) estimate() (gap, excess float64) {
	if !s.hasHint || s.lead.samples == 0 || s.echo.samples == 0 {
		return 0, 0
	}
	lead, hint := s.lead.least, float64(s.hintEighths)/eighths
	believed := lesser(hint, s.echo.least-lead+hintMarginFrames)
	return (lead - believed) / 2, hint - believed
}

// latency is the least one-way delay of late, in frames. It is 0 until that is known.
func (s *timeSync) latency() float64 {
	if !s.hasHint || s.echo.samples == 0 {
		return 0
	}
	gap, _ := s.estimate()
	return max(s.lead.least-gap, 0)
}

// update returns the gap, and keeps track of how long things have been out of balance.
func (s *timeSync) update(now time.Duration) float64 {
	gap, excess := s.estimate()
	if gap < imbalanceFrames && gap > -imbalanceFrames && excess < imbalanceFrames {
		s.balancedAt = now
	}
	return gap
}

// catchUpClock is the reading at which our inputs would reach a stalled peer just as it needs them.
func (s *timeSync) catchUpClock(pace *pacer) float64 {
	return s.peerClock - pace.frames(s.roundTrip/2)
}
