package netplay

import (
	"fmt"
	"strings"

	"github.com/backstep/backstep/netplay/internal/neterr"
)

// Errors, for errors.Is. The errors returned wrap them with the particulars.
var (
	// ErrAddress is an address that cannot be understood or resolved.
	ErrAddress = neterr.ErrAddress
	// ErrNoAnswer is an address at which nothing answers.
	ErrNoAnswer = neterr.ErrNoAnswer
	// ErrRefused is an opponent with another game, version or content, or anyone else's refusal.
	ErrRefused = neterr.ErrRefused
	// ErrKeyChanged is a relay whose key is not the one expected.
	ErrKeyChanged = neterr.ErrKeyChanged
	// ErrFull is a relay or a room with no space.
	ErrFull = neterr.ErrFull
	// ErrLounge is the ErrFull of [Relay.Enter] for a room that is a lounge. [Relay.EnterLounge] enters it.
	ErrLounge = neterr.ErrLounge
	// ErrUnavailable is a relay that cannot seat anyone for now, since its database is away.
	ErrUnavailable = neterr.ErrUnavailable
	// ErrPassword is the ErrRefused of a private relay, for which RelayConfig.Password is missing or wrong.
	ErrPassword = neterr.ErrPassword
	// ErrNoRoom is a room to watch that does not exist.
	ErrNoRoom = neterr.ErrNoRoom
	// ErrDisconnected is an opponent that left or fell silent.
	ErrDisconnected = neterr.ErrDisconnected
	// ErrLeft is the ErrDisconnected of a match that we have left.
	ErrLeft = neterr.ErrLeft
)

// ContentError is the ErrRefused of two players whose MatchConfig.Contents differ.
type ContentError struct {
	// Differing names the parts that one side lacks, or has with another hash.
	Differing []string
	// Opponent is all that the opponent's match would use, from which a game may tell what they have.
	Opponent []Content
}

func (e *ContentError) Error() string {
	return fmt.Sprintf("%v: you and the opponent have different data for %s; use the same files", ErrRefused, strings.Join(e.Differing, ", "))
}

// Unwrap returns ErrRefused.
func (e *ContentError) Unwrap() error { return ErrRefused }
