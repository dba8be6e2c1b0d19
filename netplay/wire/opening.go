package wire

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// SameOpening reports whether two openings describe one match. Their bytes may differ, because DEFLATE
// and JSON can encode the same thing in many ways. It may decompress megabytes.
func SameOpening(first, second []byte) bool {
	if bytes.Equal(first, second) {
		return true
	}
	a, err := replay.Read(bytes.NewReader(first))
	if err != nil {
		return false
	}
	b, err := replay.Read(bytes.NewReader(second))
	if err != nil {
		return false
	}
	return a.Game == b.Game && a.Group == b.Group && a.Rules == b.Rules && a.Layout == b.Layout && slices.Equal(a.Players, b.Players) &&
		cmp.Or(a.Period, rollback.DefaultPeriod) == cmp.Or(b.Period, rollback.DefaultPeriod) &&
		bytes.Equal(a.Setup, b.Setup) && bytes.Equal(a.Data, b.Data)
}

// Date converts one in seconds since 1970, and keeps it within what a replay's header can hold.
func Date(seconds int64) time.Time {
	const endOf9999 = 253402300799
	return time.Unix(min(max(seconds, 0), endOf9999), 0).UTC()
}
