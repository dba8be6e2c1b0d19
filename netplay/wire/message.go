package wire

import (
	"encoding/json"
	"strings"
	"time"
	"unicode"
)

// Limits of the parts of a message.
const (
	MaxNameRunes   = 32
	MaxChoiceBytes = 4096
	MaxContents    = 64
	MaxLabelRunes  = 80
	// MaxStateBytes is the largest state that fits in a message.
	MaxStateBytes = MaxMessageBytes/4*3 - 1024

	maxReasonRunes = 400
	maxChecksums   = 256
	// maxPlainBytes bounds every message but a State, whose parsing is cheap.
	maxPlainBytes = 64 << 10
)

// Message is a control message between two players: a JSON object with one field set. Unknown
// fields are ignored, so later releases can add some.
type Message struct {
	Hello  *Hello  `json:"hello,omitempty"`
	Choice *Choice `json:"choice,omitempty"`
	Offer  *Offer  `json:"offer,omitempty"`
	Start  *Start  `json:"start,omitempty"`
	Sums   *Sums   `json:"sums,omitempty"`
	State  *State  `json:"state,omitempty"`
	Leave  *Leave  `json:"leave,omitempty"`
	Bye    *Bye    `json:"bye,omitempty"`
}

// Hello opens the stream.
type Hello struct {
	Game     string `json:"game"`
	Rules    int    `json:"rules"`
	Name     string `json:"name,omitempty"`
	Version  string `json:"version,omitempty"`
	Platform string `json:"platform"`
}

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
}

// Content is the hash of one part of the gameplay data.
type Content struct {
	Name string `json:"name"`
	Hash []byte `json:"hash"`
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
}

// Leave says that the sender is no longer in a match.
type Leave struct {
	Match int `json:"match"`
}

// Bye closes the connection. With a Refusal, the sender would not play.
type Bye struct {
	Refusal string `json:"refusal,omitempty"`
}

// Encode returns the message's bytes.
func (m Message) Encode() ([]byte, error) { return json.Marshal(m) }

// ParseMessage decodes a message, checks its limits, and makes its text safe to show.
func ParseMessage(data []byte) (Message, error) {
	var m Message
	if len(data) > maxPlainBytes {
		// Lists in a large message would take many times its size in memory.
		var large struct {
			State *State `json:"state"`
		}
		if json.Unmarshal(data, &large) != nil {
			return Message{}, ErrDamaged
		}
		return Message{State: large.State}, nil
	}
	if json.Unmarshal(data, &m) != nil || m.Choice != nil && len(m.Choice.Data) > MaxChoiceBytes ||
		m.Offer != nil && len(m.Offer.Contents) > MaxContents || m.Sums != nil && len(m.Sums.Checksums) > maxChecksums {
		return Message{}, ErrDamaged
	}
	if hello := m.Hello; hello != nil {
		hello.Name = CleanText(hello.Name, MaxNameRunes)
		for _, label := range []*string{&hello.Game, &hello.Version, &hello.Platform} {
			*label = CleanText(*label, MaxLabelRunes)
		}
	}
	if m.Offer != nil {
		for i := range m.Offer.Contents {
			m.Offer.Contents[i].Name = CleanText(m.Offer.Contents[i].Name, MaxLabelRunes)
		}
	}
	if m.Bye != nil {
		m.Bye.Refusal = CleanText(m.Bye.Refusal, maxReasonRunes)
	}
	return m, nil
}

// CleanText cuts text to a length, and replaces whatever could drive a terminal, break a log's
// line or reorder the text around it.
func CleanText(text string, maxRunes int) string {
	return strings.Map(func(r rune) rune {
		if maxRunes--; maxRunes < 0 {
			return -1
		}
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
