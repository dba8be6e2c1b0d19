// Package playername shows and compares the names that players choose, alike on the public site and for moderators.
package playername

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// isVisible reports whether a character leaves a mark by itself.
func isVisible(r rune) bool {
	const blankBraille = '\u2800'
	return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) && r != blankBraille && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}

// Shown gives a stand-in for a name that leaves no mark.
func Shown(name string) string {
	if !strings.ContainsFunc(name, isVisible) {
		return "Nameless"
	}
	return strings.TrimSpace(name)
}

// Fold makes the same of names that differ only in case, accents, width or invisible characters. Neither database can
// do that in every script.
func Fold(text string) string {
	return strings.TrimSpace(cases.Fold().String(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || !unicode.IsSpace(r) && !isVisible(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))))
}
