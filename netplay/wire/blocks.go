package wire

// MaxBlocks bounds the blocks into which a state is cut for a desync report.
const MaxBlocks = 2048

// BlockBytes is the size of the blocks of a state of that size.
func BlockBytes(stateBytes int) int { return max((stateBytes+MaxBlocks-1)/MaxBlocks, 256) }

// Blocks stands for the sender's state after the first frame whose Sums differ. It is answered by a State with
// Changes, and needs FeatureSnapshots.
type Blocks struct {
	Match  int `json:"match"`
	Desync int `json:"desync"`
	Bytes  int `json:"bytes"`
	// FromStart has a checksum of 8 bytes for each block. FromEnd has those of the whole blocks that are counted
	// back from the end, which still match after something has been inserted.
	FromStart []byte `json:"from_start"`
	FromEnd   []byte `json:"from_end"`
}

// Changes turn the state that a Blocks stands for into the sender's, which has that many Bytes.
type Changes struct {
	Bytes int `json:"bytes"`
	// SharedEnd is how many bytes the two states end with alike.
	SharedEnd int `json:"shared_end,omitempty"`
	// Differing has a bit for each block of the sender's that is in Data, lowest first.
	Differing []byte `json:"differing"`
	Data      []byte `json:"data"`
}

func isStateSize(bytes int) bool { return bytes >= 0 && bytes <= MaxSnapshotBytes }
