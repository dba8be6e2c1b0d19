package document

import (
	"math"
	"strconv"

	"github.com/backstep/backstep/game/client/internal/editor/tomledit"
)

// Ref is the place of a value, which may be missing.
type Ref struct {
	file *file
	// move, if set, is the path of the move that holds the value, and so may take it from the one that it is like.
	move, path tomledit.Path
}

// Key returns the place of a key of the table at r.
func (r Ref) Key(keys ...string) Ref { return Ref{r.file, r.move, r.path.Key(keys...)} }

// Item returns the place of an item of the list at r.
func (r Ref) Item(index int) Ref { return Ref{r.file, r.move, r.path.Item(index)} }

// File returns the name of the file that holds the value.
func (r Ref) File() string { return r.file.name }

// Node returns the value as it is now, with what it inherits.
func (r Ref) Node() *tomledit.Node { return r.in(r.file.now) }

func (r Ref) in(version *tomledit.File) *tomledit.Node {
	table := version.Root.Find(r.move...)
	if like := table.Find("like"); like != nil && len(r.move) > 0 {
		table = table.Over(version.Root.Find(r.move[:len(r.move)-1].Key(like.Text())...))
	}
	return table.Find(r.path...)
}

// set gives a move its own copy of an inherited value before changing it, so that no other move changes.
func (r Ref) set(version *tomledit.File, literal string) (changed *tomledit.File, err error) {
	for length := 1; length < len(r.path); length++ {
		outer := Ref{r.file, r.move, r.path[:length]}
		if n := outer.in(version); n.IsList() && version.Root.Find(r.move.Key(outer.path...)...) == nil {
			if version, err = version.Set(r.move.Key(outer.path...), n.Inline()); err != nil {
				return nil, err
			}
		}
	}
	return version.Set(r.move.Key(r.path...), literal)
}

// Edit gives a value a new TOML literal.
type Edit struct {
	Ref
	Literal string
}

// formatNumber keeps more decimals than the simulation does, and drops the noise of adding floats.
func formatNumber(n float64) string {
	return strconv.FormatFloat(math.Round(n*1e6)/1e6+0, 'f', -1, 64)
}

// changed returns an edit for each number of the list at r that differs, so that the others keep their spelling.
func (r Ref) changed(from, to []float64) (edits []Edit) {
	for i := range from {
		if from[i] != to[i] {
			edits = append(edits, Edit{r.Item(i), formatNumber(to[i])})
		}
	}
	return edits
}
