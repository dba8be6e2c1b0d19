// Package textfield edits one line of text, from keys, the system's input method and the clipboard.
package textfield

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// Line is text that is being edited. It is moved through and erased by grapheme, which is what a reader
// takes for one character.
type Line struct {
	Text string
	// Cursor and Anchor are byte offsets. What lies between them is selected.
	Cursor, Anchor int
	// Composing is what the input method shows at the cursor and has not yet committed.
	Composing string
	MaxRunes  int
	// Overflowed is set if the last edit was cut to MaxRunes.
	Overflowed bool
}

// NewLine returns a line with all of its text selected, so that typing replaces it.
func NewLine(text string, maxRunes int) Line {
	l := Line{MaxRunes: maxRunes}
	l.Insert(text)
	l.SelectAll()
	return l
}

// SelectAll selects the whole text.
func (l *Line) SelectAll() { l.Anchor, l.Cursor = 0, len(l.Text) }

// Split returns the text before the selection, in it, and after it.
func (l *Line) Split() (before, selected, after string) {
	from, to := min(l.Cursor, l.Anchor), max(l.Cursor, l.Anchor)
	return l.Text[:from], l.Text[from:to], l.Text[to:]
}

// oneLine drops what would break the line or reorder the text around it. Joiners stay, since emoji and some
// scripts need them.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) && !unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control), r == utf8.RuneError:
			return -1
		}
		return r
	}, text)
}

// Insert replaces the selection with as many whole graphemes of text as fit.
func (l *Line) Insert(text string) {
	before, _, after := l.Split()
	room := l.MaxRunes - utf8.RuneCountInString(before+after)
	for rest := oneLine(text); rest != ""; {
		var grapheme string
		grapheme, rest, _, _ = uniseg.FirstGraphemeClusterInString(rest, -1)
		room -= utf8.RuneCountInString(grapheme)
		if room < 0 {
			break
		}
		before += grapheme
	}
	l.Text = before + after
	l.Overflowed = room < 0
	l.Cursor, l.Anchor = len(before), len(before)
}

// neighbour returns the grapheme boundary before the cursor, or for a positive way the one after it.
func (l *Line) neighbour(way int) int {
	for graphemes := uniseg.NewGraphemes(l.Text); graphemes.Next(); {
		from, to := graphemes.Positions()
		if way < 0 && to >= l.Cursor {
			return from
		}
		if to > l.Cursor {
			return to
		}
	}
	return len(l.Text)
}

// Erase removes the selection, or else the grapheme before the cursor, or for a positive way the one after it.
func (l *Line) Erase(way int) {
	if l.Cursor == l.Anchor {
		l.Cursor = l.neighbour(way)
	}
	l.Insert("")
}

// MoveTo puts the cursor at a byte offset. With extend set, the selection's other end stays.
func (l *Line) MoveTo(offset int, extend bool) {
	l.Cursor = min(max(offset, 0), len(l.Text))
	for l.Cursor < len(l.Text) && !utf8.RuneStart(l.Text[l.Cursor]) {
		l.Cursor++
	}
	if !extend {
		l.Anchor = l.Cursor
	}
}

// Move moves the cursor left or, for a positive way, right: by a grapheme, or to that end of the selection.
func (l *Line) Move(way int, extend bool) {
	if paint.StartsRightToLeft(l.Text) {
		way = -way
	}
	switch {
	case extend || l.Cursor == l.Anchor:
		l.MoveTo(l.neighbour(way), extend)
	case way < 0:
		l.MoveTo(min(l.Cursor, l.Anchor), false)
	default:
		l.MoveTo(max(l.Cursor, l.Anchor), false)
	}
}
