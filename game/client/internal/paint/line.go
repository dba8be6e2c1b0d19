package paint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-text/typesetting/bidi"
	"github.com/rivo/uniseg"
)

const (
	// maxCached bounds the lines and the words that are remembered, since other players choose them.
	maxCached = 4096
	// maxWordGraphemes keeps a word within the atlas, in scripts that are written without spaces.
	maxWordGraphemes = 24
)

// word is text that the system's fonts shape and draw as one. It has one direction.
type word struct {
	text               string
	face               Face
	rightToLeft, emoji bool
}

// leans reports whether the word is slanted like the Display typeface. Right-to-left scripts do not slant that way.
func (w word) leans() bool { return w.face == Display && !w.rightToLeft && !w.emoji }

// span is one character of a built-in typeface, or one word.
type span struct {
	// start and end are byte offsets in the line.
	start, end int
	// level is from the Unicode bidirectional algorithm: odd levels run from right to left.
	level bidi.Level
	// char is set if word is not.
	char rune
	word word
}

func (s *span) rightToLeft() bool { return s.level%2 == 1 }

// line is a line of text, divided for drawing.
type line struct {
	// logical is in the order of the bytes, and visual from left to right.
	logical, visual []span
	// stops are the byte offsets that a cursor or a line break may be at, from 0 to the line's length.
	stops []int
}

type lineKey struct {
	text        string
	face        Face
	rightToLeft bool
}

// line returns a result that is valid until the next call.
func (a *Atlas) line(style *Style, text string) *line {
	if !a.builtIn(style.Face, text) || style.RightToLeft {
		return a.mixedLine(lineKey{text, style.Face, style.RightToLeft})
	}
	l := &a.plainLine
	l.logical = appendCharacters(l.logical[:0], text, span{end: len(text)})
	l.stops = append(l.stops[:0], 0)
	for i := range l.logical {
		l.stops = append(l.stops, l.logical[i].end)
	}
	l.visual = l.logical
	return l
}

// builtIn reports whether a built-in typeface has all of text.
func (a *Atlas) builtIn(face Face, text string) bool {
	return !strings.ContainsFunc(text, func(char rune) bool { return char >= utf8.RuneSelf && !a.has(face, char) })
}

func (a *Atlas) mixedLine(key lineKey) *line {
	text, face := key.text, key.face
	if l := a.lines[key]; l != nil {
		return l
	}
	l := &line{stops: []int{0}}
	all := graphemes(text, lineDirection(text, key.rightToLeft))
	for _, g := range all {
		l.stops = append(l.stops, g.end)
	}
	allLatin := a.lacksLatinOf(face, text)
	for len(all) > 0 {
		count := wordLength(all)
		s := span{start: all[0].start, end: all[count-1].end, level: all[0].level}
		part := text[s.start:s.end]
		// A word comes whole from the system's fonts if any of it is missing, so that it has one look.
		mayMirror := s.rightToLeft() && part != " "
		if mayMirror || !a.builtIn(face, part) || allLatin && strings.ContainsFunc(part, isLatin) {
			s.word = word{text: part, face: face, rightToLeft: s.rightToLeft(), emoji: all[0].emoji}
			l.logical = append(l.logical, s)
		} else {
			l.logical = appendCharacters(l.logical, text, s)
		}
		all = all[count:]
	}
	l.visual = reorder(l.logical)
	if len(a.lines) >= maxCached {
		clear(a.lines)
	}
	a.lines[key] = l
	return l
}

func isLatin(char rune) bool { return unicode.Is(unicode.Latin, char) }

// lacksLatinOf reports a sentence in a language such as Vietnamese, whose words would else alternate between
// two typefaces. One such word is taken for a name.
func (a *Atlas) lacksLatinOf(face Face, text string) bool {
	count := 0
	for field := range strings.FieldsSeq(text) {
		if strings.ContainsFunc(field, func(char rune) bool { return isLatin(char) && !a.has(face, char) }) {
			count++
		}
	}
	return count > 1
}

// appendCharacters adds a span for each character of a larger one.
func appendCharacters(spans []span, text string, s span) []span {
	for at := s.start; at < s.end; {
		char, size := utf8.DecodeRuneInString(text[at:])
		spans = append(spans, span{start: at, end: at + size, level: s.level, char: char})
		at += size
	}
	return spans
}

// grapheme is what a reader takes for one character.
type grapheme struct {
	start, end int
	level      bidi.Level
	// alone is set if its shape does not depend on its neighbours.
	alone, emoji bool
}

func graphemes(text string, direction bidi.Direction) (all []grapheme) {
	var chars []rune
	var offsets []int
	for offset, char := range text {
		if unicode.IsControl(char) || unicode.IsSpace(char) { // the bidirectional algorithm stops at some of these
			char = ' '
		}
		chars = append(chars, char)
		offsets = append(offsets, offset)
	}
	offsets = append(offsets, len(text))
	levels := bidiLevels(chars, direction)
	first := 0
	// go-text's own segmenter splits a joined emoji that follows another emoji.
	for each := uniseg.NewGraphemes(string(chars)); each.Next(); {
		g := each.Runes()
		emoji := isEmoji(g)
		all = append(all, grapheme{
			start: offsets[first], end: offsets[first+len(g)], level: levels[first], emoji: emoji,
			alone: emoji || g[0] == ' ' || unicode.In(g[0], unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul),
		})
		first += len(g)
	}
	return all
}

func isEmoji(chars []rune) bool {
	const firstEmojiBlock, lastEmojiBlock, emojiStyle = 0x1f000, 0x1faff, 0xfe0f
	return chars[0] >= firstEmojiBlock && chars[0] <= lastEmojiBlock || unicode.Is(unicode.So, chars[0]) || slices.Contains(chars, emojiStyle)
}

func wordLength(all []grapheme) int {
	count := 1
	for !all[0].alone && count < min(len(all), maxWordGraphemes) && !all[count].alone && all[count].level == all[0].level {
		count++
	}
	return count
}

func bidiLevels(chars []rune, direction bidi.Direction) []bidi.Level {
	levels := make([]bidi.Level, len(chars))
	runs := new(bidi.Paragraph).Segment(chars, direction)
	for i := range runs.NumRuns() {
		run := runs.Run(i)
		level := run.Level
		for at := run.Start; at < run.End; at++ {
			// The library gives one run for a number that follows right-to-left text, and the left-to-right text after it.
			if direction == bidi.LeftToRight && level == 2 && (chars[at] == ' ' || unicode.IsLetter(chars[at])) {
				level = 0
			}
			levels[at] = level
		}
	}
	return levels
}

// lineDirection takes a line with any left-to-right letter for one of our English sentences, however long a name it holds.
func lineDirection(text string, rightToLeft bool) bidi.Direction {
	leftToRight := func(char rune) bool { return unicode.IsLetter(char) && !isRightToLeft(char) }
	if rightToLeft || StartsRightToLeft(text) && !strings.ContainsFunc(text, leftToRight) {
		return bidi.RightToLeft
	}
	return bidi.LeftToRight
}

// StartsRightToLeft gives the direction of what a player has written, which is that of its first letter.
func StartsRightToLeft(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(char rune) bool { return !unicode.IsLetter(char) }))
	return isRightToLeft(first)
}

func isRightToLeft(char rune) bool {
	return unicode.IsLetter(char) && unicode.In(char, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}

// reorder is rule L2 of the bidirectional algorithm.
func reorder(logical []span) []span {
	visual := slices.Clone(logical)
	var highest bidi.Level
	for _, s := range visual {
		highest = max(highest, s.level)
	}
	for level := highest; level > 0; level-- {
		for start := 0; start < len(visual); start++ {
			end := start
			for end < len(visual) && visual[end].level >= level {
				end++
			}
			slices.Reverse(visual[start:end])
			start = end
		}
	}
	return visual
}
