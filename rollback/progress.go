package rollback

// progress is how far a session of either kind has simulated. Effects reads it to tell which frames were undone.
type progress struct {
	confirmed, current Frame
	end                Frame // the length of the match, as simulated so far
	resumed            Frame // the frames whose effects are not played, since they are long past
	steps              uint64
	ring               [ringFrames]record
}

// record is what came of one frame.
type record struct {
	checksum uint64 // of the state after the frame, once confirmed; 0 if a sparse game has none
	chain    uint64 // of every checksum so far, so that comparing one frame checks all
	step     uint64 // which call of step last simulated the frame
}

func (p *progress) at(frame Frame) *record { return &p.ring[frame&(ringFrames-1)] }

// over reports whether the match has ended on a confirmed frame.
func (p *progress) over() bool { return p.confirmed == p.end }
