package wire

import (
	"bytes"
	"net/netip"
	"slices"
	"time"
)

// Choice is something that a player picked, in the game's own encoding.
type Choice struct {
	Data []byte `json:"data"`
}

// Offer says that the sender is ready for a match, numbered from 1, and what it will simulate.
type Offer struct {
	Match    int           `json:"match"`
	Contents []Content     `json:"contents,omitempty"`
	Layout   uint64        `json:"layout,string"`
	State    uint64        `json:"state,string"`
	Period   time.Duration `json:"period_ns"`
	Frames   int32         `json:"frames,omitempty"`
	// Rules needs FeatureRules. Without it, the match is played under the Rules of the sender's Hello.
	Rules *int `json:"rules,omitempty"`
}

// Content is the hash of one part of the gameplay data.
type Content struct {
	Name string `json:"name"`
	Hash []byte `json:"hash"`
}

// Among reports whether the list has this very content.
func (c Content) Among(list []Content) bool {
	return slices.ContainsFunc(list, func(other Content) bool { return other.Name == c.Name && bytes.Equal(other.Hash, c.Hash) })
}

// Start is side 1's word on when frame 0 runs.
type Start struct {
	Match int `json:"match"`
	// At is on the clock of the receiver's pongs.
	At time.Duration `json:"at_ns"`
	// Date is for the replay, in seconds since 1970.
	Date int64 `json:"date"`
}

// Sums are the sender's checksums after frames First, First+1 and so on, before it repaired a desync.
type Sums struct {
	Match     int      `json:"match"`
	Desync    int      `json:"desync"`
	First     int32    `json:"first"`
	Checksums []uint64 `json:"checksums"`
}

// State is the sender's snapshot after the first frame whose Sums differ, or nothing if that is too
// large. It is only ever compared, never loaded.
type State struct {
	Match    int    `json:"match"`
	Desync   int    `json:"desync"`
	Snapshot []byte `json:"snapshot"`
	// Changes take the place of Snapshot in the answer to Blocks.
	Changes *Changes `json:"changes,omitempty"`
}

// Leave says that the sender is no longer in a match or, to a relay, in its room or queue.
type Leave struct {
	Match int `json:"match"`
	// Last is the sender's last rollback packet, which may hold the inputs that end the match.
	Last []byte `json:"last,omitempty"`
}

// Candidates are addresses at which the sender may be reached directly. With Primed, it has opened
// its NAT to the receiver's, and may be probed.
type Candidates struct {
	Addresses []netip.AddrPort `json:"addresses,omitempty"`
	Primed    bool             `json:"primed,omitempty"`
}

// Resume follows a second handshake in mid-match. It says how many inputs the sender has made, and
// so how many the receiver must fetch from the relay before it plays on.
type Resume struct {
	Match   int   `json:"match"`
	Inputs  int32 `json:"inputs"`
	Desyncs int   `json:"desyncs,omitempty"`
}

// Bye closes the connection. With a Refusal, the sender would not play.
type Bye struct {
	Refusal string `json:"refusal,omitempty"`
}
