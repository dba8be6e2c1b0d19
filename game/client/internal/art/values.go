package art

import (
	"encoding/hex"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/internal/datafile"
)

const (
	maxKnots           = 200
	maxLabelCharacters = 40
)

// sorted goes through a table by key, so that mistakes are listed in the same order every time.
func sorted[V any](table map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if !yield(key, table[key]) {
				return
			}
		}
	}
}

func (f *file) colour(key, text string) paint.Colour {
	rgba, err := hex.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), "#"))
	if err != nil || len(rgba) != 3 && len(rgba) != 4 {
		f.fail(key, `%.40q is not a colour; write "#rrggbb" or "#rrggbbaa"`, text)
		return paint.Colour{}
	}
	rgba = append(rgba, 255)
	return paint.RGB(uint32(rgba[0])<<16 | uint32(rgba[1])<<8 | uint32(rgba[2])).Fade(float64(rgba[3]) / 255)
}

// path reads points such as "0,0 ~5,9 10,0", where ~ marks one that the line only bends toward.
func (f *file) path(key, text string, least int) (path paint.Path) {
	words := strings.Fields(text)
	if len(words) < least || len(words) > maxKnots {
		f.fail(key, "there are %d points; use from %d to %d", len(words), least, maxKnots)
		return nil
	}
	for _, word := range words {
		point, round := strings.CutPrefix(word, "~")
		first, second, _ := strings.Cut(point, ",")
		x, xOK := parseNumber(first)
		y, yOK := parseNumber(second)
		if !xOK || !yOK {
			f.fail(key, "%.40q is not a point; write x,y or ~x,y with no space inside", word)
			return nil
		}
		path = append(path, paint.Knot{Vec: paint.V(x, y), Round: round})
	}
	return path
}

// numbers copies a list into its parts. A list that is not set leaves them as they are.
func (f *file) numbers(key string, list []float64, form string, parts ...*float64) {
	if list != nil && len(list) != len(parts) {
		f.fail(key, "write %d numbers: [%s]", len(parts), form)
		return
	}
	for i, n := range list {
		*parts[i] = n
	}
}

func (f *file) vec(key string, list []float64, v *paint.Vec) {
	f.numbers(key, list, "x, y", &v.X, &v.Y)
}

// choice returns the index of word in known.
func (f *file) choice(key, word string, known []string) int {
	index := slices.Index(known, strings.TrimSpace(word))
	if index < 0 && len(f.mistakes) < maxMistakes {
		f.fail(key, "%.40q does not exist; %s", word, datafile.Suggest(word, slices.DeleteFunc(slices.Clone(known), func(name string) bool { return name == "" })))
	}
	return max(index, 0)
}

// oneOf returns the index of the only one of several keys that is set.
func (f *file) oneOf(key string, names ...string) int {
	isSet := func(name string) bool { return f.has(key + "." + name) }
	first := slices.IndexFunc(names, isSet)
	if first < 0 || slices.ContainsFunc(names[first+1:], isSet) {
		f.fail(key, "set exactly one of: %s", strings.Join(names, ", "))
	}
	return first
}

func (f *file) within(key string, n, low, high float64) float64 {
	if n < low || n > high {
		f.fail(key, "%g is out of range; use a value from %g to %g", n, low, high)
	}
	return paint.Clamp(n, low, high)
}

func override[T any](value, with *T) {
	if with != nil {
		*value = *with
	}
}

// cloned is maps.Clone, but never returns nil.
func cloned[V any](table map[string]V) map[string]V {
	clone := map[string]V{}
	maps.Copy(clone, table)
	return clone
}

func (f *file) optionalColour(key, text string, colour *paint.Colour) {
	if f.has(key) {
		*colour = f.colour(key, text)
	}
}

// gradient reads a top colour and a bottom one, or one for both.
func (f *file) gradient(key string, texts []string, colours *[2]paint.Colour) {
	if len(texts) == 1 || len(texts) == 2 {
		*colours = [2]paint.Colour{f.colour(key, texts[0]), f.colour(key, texts[len(texts)-1])}
	} else if f.has(key) {
		f.fail(key, "write two colours: [top, bottom]")
	}
}

// label reads text that is shown to players.
func (f *file) label(key, text string) string { return f.shownText(key, text, maxLabelCharacters) }

// shownText checks words that a screen will show.
func (f *file) shownText(key, text string, maxCharacters int) string {
	text = strings.Join(strings.Fields(text), " ")
	invisible := func(char rune) bool { return !unicode.IsPrint(char) && !unicode.Is(unicode.Join_Control, char) }
	if utf8.RuneCountInString(text) > maxCharacters {
		f.fail(key, "it is longer than %d characters; shorten it", maxCharacters)
	} else if strings.ContainsFunc(text, invisible) {
		f.fail(key, "%q has a character that cannot be shown; remove it", text)
	}
	return text
}
