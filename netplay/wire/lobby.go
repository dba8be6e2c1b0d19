package wire

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"strings"
	"time"
	"unicode"
)

// Limits of the messages to and from a relay.
const (
	MaxChatRunes     = 200
	MaxCodeRunes     = 32
	MaxBlocked       = 256
	MaxQueueContents = 256
	MaxOpeningBytes  = 256 << 10
	// MaxRelayMessageBytes has room for the largest Return.
	MaxRelayMessageBytes = (MaxOpeningBytes+maxTicketBytes)/3*4 + 1024
)

// SocketPath is where a relay takes WebSockets. Each binary message is one datagram.
const SocketPath = "/socket"

// RejoinTime is how long a silent player keeps their place: 30 s to start again, and a little to
// connect.
const RejoinTime = 33 * time.Second

// Welcome answers a Hello, and comes again whenever the client's address changes.
type Welcome struct {
	// Address is where the relay sees the client's UDP socket. It is absent over WebSocket.
	Address netip.AddrPort `json:"address,omitzero"`
	// Features are the relay's. They go only to a client whose Hello listed some.
	Features Features `json:"features,omitempty"`
	// PackBytes is the size of the largest pack that the relay passes on.
	PackBytes int `json:"pack_bytes,omitempty"`
}

// Enter leaves any room or queue, and asks for a place in a room. An empty code makes a new one.
// Request comes back in the answer, a Room or a Denied.
type Enter struct {
	Request int    `json:"request"`
	Code    string `json:"code,omitempty"`
	Watch   bool   `json:"watch,omitempty"`
	RTTs    RTTs   `json:"trips,omitempty"`
	// Again says that the client was in this room before it reconnected, and Side in which seat. Such
	// a room is not moved, and a spectator waits a little for it to be made again.
	Again bool `json:"again,omitempty"`
	Side  int  `json:"side,omitempty"`
	// Match is the id of a running match to watch, in place of Code.
	Match string `json:"match,omitempty"`
	// Lounge asks for a place in a lounge, and has the rules to make it with if there is none.
	Lounge *LoungeRules `json:"lounge,omitempty"`
}

// Queue leaves any room or queue, and asks for an opponent. Two players meet only if each Has what
// the other Needs.
type Queue struct {
	Request int           `json:"request"`
	Has     []Content     `json:"has,omitempty"`
	Needs   []Content     `json:"needs,omitempty"`
	MaxPing time.Duration `json:"max_ping_ns,omitempty"`
	Blocked [][]byte      `json:"blocked,omitempty"`
	RTTs    RTTs          `json:"trips,omitempty"`
	// Invitation is that of a Move: an opponent has been found already.
	Invitation []byte `json:"invitation,omitempty"`
}

// Cause is why a relay denies something.
type Cause string

// The causes.
const (
	CauseRelayFull   Cause = "relay_full"
	CauseRoomFull    Cause = "room_full"
	CauseNoRoom      Cause = "no_room"
	CauseMismatch    Cause = "mismatch"
	CauseLimit       Cause = "limit"
	CauseDraining    Cause = "draining"
	CauseReplaced    Cause = "replaced"
	CauseProtocol    Cause = "protocol"
	CauseBanned      Cause = "banned"
	CauseUnavailable Cause = "unavailable"
	CauseUnsupported Cause = "unsupported"
	CausePassword    Cause = "password"
)

// Denied refuses a request, or ends the place that it gave. With Request 0 it ends the connection.
type Denied struct {
	Request int    `json:"request,omitempty"`
	Cause   Cause  `json:"cause"`
	Text    string `json:"text"`
}

// Room is all that the receiver may know of its place, sent whenever any of it changes.
type Room struct {
	Request int `json:"request"`
	// Code is empty in the queue and in the rooms that it makes.
	Code   string `json:"code,omitempty"`
	Queued bool   `json:"queued,omitempty"`
	// Side is the receiver's: 1, 2, or 0 for a spectator.
	Side int `json:"side"`
	// Pairing is 0 until both seats are taken, and new whenever one changes hands.
	Pairing    int     `json:"pairing,omitempty"`
	Seats      [2]Seat `json:"seats"`
	Spectators int     `json:"spectators,omitempty"`
	Notice     string  `json:"notice,omitempty"`
	// Pack is the one that the opponent offers.
	Pack *Pack `json:"pack,omitempty"`
}

// Seat is empty if it has no Key.
type Seat struct {
	Key    []byte `json:"key,omitempty"`
	Name   string `json:"name,omitempty"`
	Choice []byte `json:"choice,omitempty"`
	Ready  bool   `json:"ready,omitempty"`
	Wins   int    `json:"wins,omitempty"`
}

// Pick sets the sender's choice and readiness.
type Pick struct {
	Choice []byte `json:"choice,omitempty"`
	Ready  bool   `json:"ready,omitempty"`
}

// Reset asks for a new pairing with the same opponent, because the connection of this one has failed.
type Reset struct {
	Pairing int `json:"pairing"`
}

// Go tells both players that both were ready, and with what. Neither is ready afterwards.
type Go struct {
	Pairing int       `json:"pairing"`
	Choices [2][]byte `json:"choices"`
}

// Chat is a line for everyone in the room. The relay fills in From and Side.
type Chat struct {
	From string `json:"from,omitempty"`
	Side int    `json:"side,omitempty"`
	Text string `json:"text"`
	// Key is the sender's. It needs FeatureFriends.
	Key []byte `json:"key,omitempty"`
}

// NormalCode returns a room's code as the relay knows it: in capitals, without spaces or dashes.
func NormalCode(code string) (string, error) {
	normal := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Dash, r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, code)
	odd := strings.ContainsFunc(normal, func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' })
	if odd || normal == "" || len(normal) > MaxCodeRunes {
		return "", fmt.Errorf("a room's code is 1 to %d letters from A to Z and digits", MaxCodeRunes)
	}
	return normal, nil
}

// IsMatchID reports whether the text is 32 hex digits.
func IsMatchID(id string) bool {
	decoded, err := hex.DecodeString(id)
	return err == nil && len(decoded) == 16
}
