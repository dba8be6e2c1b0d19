// Package textfile turns the bytes of a file that a person may have edited into text. Its Go names are not
// promised to later releases.
package textfile

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or UTF-16 that has a byte order mark. Other bytes become U+FFFD, so a comment may
// be in any code page. It also undoes what editors and pasting leave behind: other line endings,
// no-break spaces, the byte order marks of joined files, and a closing Ctrl-Z.
func Decode(data []byte) string {
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder())
	text, _, _ := transform.Bytes(decoder, data) // these decoders replace bad input, and never fail
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\ufeff", "", "\x1a", "").Replace(string(text))
}
