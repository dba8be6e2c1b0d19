package textfield

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/backstep/backstep/game/client/internal/controls"
)

const family = "👨\u200d👩\u200d👧"

// press strikes each chord of a line such as "home shiftleft+end", and returns the last request.
func press(l *Line, chords string) (request Request) {
	var keys Keys
	for chord := range strings.FieldsSeq(chords) {
		var held []controls.Control
		for key := range strings.SplitSeq(chord, "+") {
			held = append(held, controls.Control(key))
		}
		request = keys.Update(l, &controls.Snapshot{Keys: held, JustPressed: held[len(held)-1:]}, 0)
	}
	return request
}

func TestKeysEditByGrapheme(t *testing.T) {
	const text = "Vie\u0323\u0302t" + family + "🇯🇵"
	for chords, want := range map[string]string{
		"backspace":                               "|",
		"end backspace":                           "Vie\u0323\u0302t" + family + "|",
		"arrowright arrowleft backspace":          "Vie\u0323\u0302t|🇯🇵",
		"arrowleft arrowright arrowright delete":  "Vi|t" + family + "🇯🇵",
		"end shiftleft+arrowleft shiftleft+home":  "|",
		"end shiftleft+arrowleft":                 "Vie\u0323\u0302t" + family + "|",
		"home backspace arrowleft":                "|" + text,
		"end delete arrowright":                   text + "|",
		"end controlleft+a":                       "|",
		"end controlleft+altright+a metaleft+end": text + "|",
	} {
		l := NewLine(text, 32)
		press(&l, chords)
		l.Insert("|")
		assert.Equal(t, want, l.Text, chords)
	}
}

func TestShortcutsGoByTheLayoutsLetter(t *testing.T) {
	l := NewLine("", 9)
	for chord, want := range map[string]Request{"v": 0, "controlright+v": Paste, "metaleft+v": Paste, "shiftleft+insert": Paste, "controlleft+x": Cut, "controlleft+c": Copy} {
		assert.Equal(t, want, press(&l, chord), chord)
	}
	both := []controls.Control{"controlleft", "enter", "v"}
	assert.Equal(t, Paste|Done, new(Keys).Update(&l, &controls.Snapshot{JustPressed: both}, 0))
	dvorak := controls.Snapshot{Keys: []controls.Control{"controlleft"}, JustPressed: []controls.Control{"period"}, Letters: map[controls.Control]controls.Control{"period": "v"}}
	assert.Equal(t, Paste, new(Keys).Update(&l, &dvorak, 0))
}

func TestAHeldKeyRepeatsAfterAPause(t *testing.T) {
	l := Line{MaxRunes: 9}
	l.Insert("abcdef")
	var keys Keys
	held := []controls.Control{"backspace"}
	keys.Update(&l, &controls.Snapshot{Keys: held, JustPressed: held}, 0)
	keys.Update(&l, &controls.Snapshot{Keys: held}, time.Second)
	assert.Equal(t, "abcde", l.Text)
	for range firstRepeat / nextRepeat {
		keys.Update(&l, &controls.Snapshot{Keys: held}, nextRepeat)
	}
	assert.Equal(t, "abc", l.Text)
}

func TestPastedTextBecomesOneLineOfWholeGraphemes(t *testing.T) {
	assert.Equal(t, "a b c", NewLine("a\nb\t\x00\u202e\xffc", 9).Text)
	assert.Equal(t, "ab"+family, NewLine("ab"+family+family+"c", 11).Text)
}

func TestNoEditBreaksALine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := NewLine(rapid.String().Draw(t, "first"), 12)
		t.Repeat(map[string]func(*rapid.T){
			"insert": func(t *rapid.T) { l.Insert(rapid.String().Draw(t, "text")) },
			"erase":  func(t *rapid.T) { l.Erase(rapid.IntRange(-1, 1).Draw(t, "way")) },
			"move":   func(t *rapid.T) { l.Move(rapid.IntRange(-1, 1).Draw(t, "way"), rapid.Bool().Draw(t, "extend")) },
			"point":  func(t *rapid.T) { l.MoveTo(rapid.IntRange(-5, 60).Draw(t, "offset"), rapid.Bool().Draw(t, "extend")) },
			"": func(t *rapid.T) {
				before, selected, after := l.Split()
				require.True(t, utf8.ValidString(before) && utf8.ValidString(selected) && utf8.ValidString(after))
				require.LessOrEqual(t, utf8.RuneCountInString(l.Text), l.MaxRunes)
			},
		})
	})
}

func TestLeftMovesTowardTheEndOfARightToLeftLine(t *testing.T) {
	l := NewLine("שלום", 10)
	l.Move(1, false)
	assert.Zero(t, l.Cursor, "the right end is its start")
	l.Move(-1, false)
	l.Erase(-1)
	assert.Equal(t, "לום", l.Text)
}
