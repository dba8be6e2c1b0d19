package pad_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
)

var system = &roster.System{Buttons: roster.DefaultButtons()}

func Example() {
	script, _ := pad.Parse("jab.pad", []byte("2 6\n1 5L"), system)
	read := script.Reader()
	fmt.Println(read() == fight.Right, read() == fight.Right, read() == fight.Light, read() == 0)
	// Output: true true true true
}

func TestOrdinaryFilesReadLikeACleanOne(t *testing.T) {
	want := pad.Script{{12, 0}, {3, fight.Down | fight.Left}, {2, fight.Up | fight.Right | fight.Light | fight.Special}}
	for _, text := range []string{
		"12 5\n3 1\n2 9LS\n",
		"\ufeff# notes\r\n12\t5\r\n\r\n  3 1 # low\r\n2 9sl",
		"12 5\r3\u00a01\r2 9 L S\r\x1a",
		"\xff\xfe1\x002\x00 \x005\x00\n\x003\x00 \x001\x00\n\x002\x00 \x009\x00L\x00S\x00",
	} {
		script, err := pad.Parse("a.pad", []byte(text), system)
		require.NoError(t, err, "%q", text)
		assert.Equal(t, want, script, "%q", text)
	}
}

func TestMistakeNamesFileLineAndFix(t *testing.T) {
	for line, want := range map[string]string{
		"0 5":              `"0" is not a number of frames`,
		"99999999999999 5": "from 1 to 10000000",
		"\x1b[2J 5":        `"\x1b[2J" is not a number`,
		"3":                "must be followed by the stick",
		"3 L":              "must be followed by the stick",
		"3 0":              "must be followed by the stick",
		"3 236L":           `'3' is not a button`,
		"3 5X":             `'X' is not a button`,
	} {
		_, err := pad.Parse("a.pad", []byte("1 5\r\n\r\n"+line), system)
		require.ErrorContains(t, err, "a.pad:3: ")
		assert.ErrorContains(t, err, want)
	}
}

func TestWrittenScriptJoinsRunsAndCancelsOpposites(t *testing.T) {
	var script pad.Script
	for _, input := range []fight.Input{0, 0, fight.Down | fight.Heavy | fight.Medium, fight.Left | fight.Right | fight.Up} {
		script = script.Append(input)
	}
	assert.Equal(t, "2 5\n1 2MH\n1 8\n", script.Text(system))
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("12 5\r\n3 2 # down\n2 6LMHS"))
	f.Add([]byte("\xfe\xff\x001\x00 \x005"))
	f.Fuzz(func(t *testing.T, data []byte) {
		script, err := pad.Parse("fuzz.pad", data, system)
		if err != nil {
			return
		}
		again, err := pad.Parse("again.pad", []byte(script.Text(system)), system)
		require.NoError(t, err)
		require.Equal(t, script, again)
	})
}
