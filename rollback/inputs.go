package rollback

// inputRing has one player's inputs: real where known, otherwise the prediction last simulated.
type inputRing struct {
	inputs [ringFrames]Input
	// since has, for each real input, the frame from which it has been held. Every packet repeats several
	// frames, and with this they are written and checked a run at a time.
	since [ringFrames]Frame
}

func (r *inputRing) at(frame Frame) *Input { return &r.inputs[frame&(ringFrames-1)] }

func (r *inputRing) heldSince(frame Frame) Frame { return r.since[frame&(ringFrames-1)] }

// set stores the real input that follows the last.
func (r *inputRing) set(frame Frame, input Input) {
	since := frame
	if *r.at(frame - 1) == input {
		since = r.heldSince(frame - 1)
	}
	r.inputs[frame&(ringFrames-1)], r.since[frame&(ringFrames-1)] = input, since
}

// restart stores a real input with nothing known before it.
func (r *inputRing) restart(frame Frame, input Input) {
	r.inputs[frame&(ringFrames-1)], r.since[frame&(ringFrames-1)] = input, frame
}

// agrees reports whether runs have the ring's real inputs for the frames from first up to end.
func (r *inputRing) agrees(runs []run, first, end Frame) bool {
	for _, run := range runs {
		to := min(run.end, end)
		if to > first && (*r.at(to - 1) != run.input || r.heldSince(to-1) > first) {
			return false
		}
		first = max(first, to)
	}
	return true
}

// run is an input that is held from the end of the run before.
type run struct {
	input Input
	end   Frame
}

// runList is one player's inputs in a packet that has been decoded.
type runList struct {
	count int
	runs  [maxAheadFrames]run
}

func (l *runList) all() []run { return l.runs[:l.count] }

func (l *runList) has(input Input) bool {
	for _, run := range l.all() {
		if run.input == input {
			return true
		}
	}
	return false
}
