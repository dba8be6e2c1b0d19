package wire

import (
	"bytes"
	"cmp"
	"slices"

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
