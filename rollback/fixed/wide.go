package fixed

import (
	"strconv"
	"strings"

	"github.com/backstep/backstep/rollback/internal/intmath"
)

// Wide is a [Num] with 48 bits before the point, for squares and dot products. None of those can
// overflow it, and nor can the sum of 16,000 of them. Wide(n) converts a Num exactly.
type Wide int64

// Squared returns n×n.
func (n Num) Squared() Wide { return Wide(int64(n) * int64(n) >> fractionBits) }

// Num returns w as a Num, saturated if it does not fit.
func (w Wide) Num() Num { return saturate(int64(w)) }

// String returns w in decimal, to five places.
func (w Wide) String() string {
	text := strconv.FormatFloat(float64(w)/float64(One), 'f', 5, 64) //detcheck:ignore only printed
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// dot rounds only once, after the sum.
func dot(ax, ay, bx, by int64) Wide { return Wide(intmath.Dot(ax, ay, bx, by).Shift(fractionBits)) }
