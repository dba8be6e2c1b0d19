package expr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/backstep/backstep/game/internal/datafile"
)

// scanner splits a text into tokens, and keeps the first mistake. After one, the text seems to end.
type scanner struct {
	text string
	// token is the next one, or "" at the end. It runs from start to end in text.
	token      string
	start, end int
	// canonical has the tokens so far, without spaces.
	canonical strings.Builder
	mistake   *datafile.Mistake
}

func (s *scanner) failAt(offset int, format string, args ...any) {
	if s.mistake == nil {
		s.mistake = &datafile.Mistake{Offset: offset, Message: fmt.Sprintf(format, args...)}
	}
	s.token, s.start, s.end = "", len(s.text), len(s.text)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || c == '_' }
func inWord(c byte) bool   { return isLetter(c) || isDigit(c) }

// advance takes the token, and finds the one after it.
func (s *scanner) advance() string { return s.advanceOver(inWord) }

// advanceOver is advance for a next token whose word may have other characters.
func (s *scanner) advanceOver(inWord func(byte) bool) string {
	taken := s.token
	s.canonical.WriteString(taken)
	rest := strings.TrimLeft(s.text[s.end:], " \t\n")
	size := 0
	for size < len(rest) && inWord(rest[size]) {
		size++
	}
	if size == 0 {
		_, size = utf8.DecodeRuneInString(rest)
		for _, pair := range [...]string{"==", "!=", "<=", ">=", "+=", "-=", "&&", "||"} {
			if strings.HasPrefix(rest, pair) {
				size = len(pair)
			}
		}
	}
	s.start = len(s.text) - len(rest)
	s.token, s.end = rest[:size], s.start+size
	return taken
}

// respell gives the operators that are words their other spelling, which is the canonical one.
func (s *scanner) respell() {
	switch s.token {
	case "and":
		s.token = "&&"
	case "or":
		s.token = "||"
	case "not":
		s.token = "!"
	}
}

func (s *scanner) accept(token string) bool {
	found := s.token == token
	if found {
		s.advance()
	}
	return found
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.unexpected(fmt.Sprintf("%q", token))
	}
}

func (s *scanner) unexpected(wanted string) {
	switch s.token {
	case "":
		s.failAt(s.start, "it ends too soon; add %s", wanted)
	case "=":
		s.failAt(s.start, "= assigns, which only do can; to compare, write ==")
	case ".":
		s.failAt(s.start, "expressions have only whole numbers; for a fraction, multiply and then divide")
	case "&", "|":
		s.failAt(s.start, "%s is not an operator; write and, or", s.token)
	default:
		s.failAt(s.start, "found %s where %s should be", datafile.Quote(s.text[s.start:s.end]), wanted)
	}
}
