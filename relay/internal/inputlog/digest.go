package inputlog

import "github.com/backstep/backstep/netplay/wire"

// digestSpacing bounds the inputs that are hashed for one digest, however long the match.
const digestSpacing = 1024

// Digests hashes one player's inputs as signatures do. The zero value is ready. It belongs to one goroutine.
type Digests struct {
	// kept has the state of the hash after each multiple of digestSpacing, from 0.
	kept []wire.Digester
}

// Of returns the digester of the player's first inputs, of which there must be that many.
func (d *Digests) Of(in Inputs, frames int32) wire.Digester {
	if d.kept == nil {
		d.kept = make([]wire.Digester, 1)
	}
	for last := int32(len(d.kept) - 1); last < frames/digestSpacing; last++ {
		d.kept = append(d.kept, d.kept[last].With(in.Expand(nil, last*digestSpacing, (last+1)*digestSpacing)))
	}
	return d.kept[frames/digestSpacing].With(in.Expand(nil, frames-frames%digestSpacing, frames))
}
