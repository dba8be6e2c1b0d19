package framecodec_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

const (
	absent = rollback.Absent
	// pinned is the encoding of pinnedFrames. Replays and packets depend on it.
	pinned = "\x03\x0b\x01\x00\x03Ada\x01\x07\x00" + "\x00" + "\x07\x06\x81\x04\x01\x01\x00\x00\x02\x00\x02hi\x01\x00" + "\x02\x0d"
)

func pinnedFrames() []rollback.GroupFrame {
	return []rollback.GroupFrame{
		{Inputs: []rollback.Input{5, absent}, Joins: []rollback.Join{{Player: 0, Name: "Ada", Choice: []byte{7}}}},
		{Inputs: []rollback.Input{5, absent}},
		{Inputs: []rollback.Input{6, 256}, Joins: []rollback.Join{{Player: 1}}, Commands: []rollback.Command{{Player: 0, Data: []byte("hi")}, {Player: 1}}},
		{Inputs: []rollback.Input{absent, 256}},
	}
}

func TestTheBytesArePinned(t *testing.T) {
	assert.Equal(t, []byte(pinned), framecodec.Append(nil, pinnedFrames()))
	data := []byte(pinned)
	frames, err := framecodec.Parse(data, 2, 4)
	require.NoError(t, err)
	clear(data)
	assert.Equal(t, pinnedFrames(), frames)
}

func TestDataCutAnywhereGivesWholeFramesOrAnError(t *testing.T) {
	whole := 0
	for size := range len(pinned) {
		if frames, err := framecodec.Parse([]byte(pinned[:size]), 2, 4); err == nil {
			assert.Equal(t, pinnedFrames()[:whole], frames)
			whole++
		}
	}
	assert.Equal(t, 4, whole)
}

func TestParseRefusesWhatIsBeyondItsLimits(t *testing.T) {
	for name, data := range map[string]string{
		"too many frames":     "\x00\x00\x00\x00\x00",
		"a third seat":        "\x08\x01",
		"an input of 65 bits": "\x02" + strings.Repeat("\xff", 9) + "\x02",
		"three joins":         "\x01\x03" + strings.Repeat("\x00", 10),
		"a join to no seat":   "\x01\x01\x02\x00\x00\x00",
		"five commands":       "\x01\x00\x05" + strings.Repeat("\x00", 10),
	} {
		_, err := framecodec.Parse([]byte(data), 2, 4)
		require.ErrorIs(t, err, framecodec.ErrDamaged, name)
	}
	for _, seats := range []int{-1, 0, 17} {
		_, err := framecodec.Parse([]byte{0}, seats, 4)
		require.ErrorIs(t, err, framecodec.ErrDamaged, seats)
	}
}

func largestFrame() rollback.GroupFrame {
	data := make([]byte, rollback.MaxCommandBytes)
	return rollback.GroupFrame{
		Inputs:   slices.Repeat([]rollback.Input{1<<63 - 1}, rollback.MaxGroupSeats),
		Joins:    slices.Repeat([]rollback.Join{{Player: 15, Name: strings.Repeat("🎮", framecodec.MaxNameRunes), Choice: data}}, rollback.MaxGroupSeats),
		Commands: slices.Repeat([]rollback.Command{{Player: 15, Data: data}}, framecodec.MaxCommands),
	}
}

func TestCopyTakesTheLargestFrameAndNoMore(t *testing.T) {
	copied, err := framecodec.Copy(largestFrame())
	require.NoError(t, err)
	assert.Equal(t, largestFrame(), copied)
	for name, spoil := range map[string]func(*rollback.GroupFrame){
		"17 seats":            func(f *rollback.GroupFrame) { f.Inputs = append(f.Inputs, 0) },
		"17 joins":            func(f *rollback.GroupFrame) { f.Joins = append(f.Joins, rollback.Join{}) },
		"5 commands":          func(f *rollback.GroupFrame) { f.Commands = append(f.Commands, rollback.Command{}) },
		"seat 256":            func(f *rollback.GroupFrame) { f.Joins[0].Player = 256 },
		"seat -256":           func(f *rollback.GroupFrame) { f.Commands[0].Player = -256 },
		"a long name":         func(f *rollback.GroupFrame) { f.Joins[0].Name = strings.Repeat("a", 33) },
		"a control character": func(f *rollback.GroupFrame) { f.Joins[0].Name = "\x1b[2J" },
		"broken UTF-8":        func(f *rollback.GroupFrame) { f.Joins[0].Name = "\xff" },
		"a long choice":       func(f *rollback.GroupFrame) { f.Joins[0].Choice = make([]byte, 65) },
		"a long command":      func(f *rollback.GroupFrame) { f.Commands[0].Data = make([]byte, 65) },
	} {
		frame := largestFrame()
		spoil(&frame)
		_, err := framecodec.Copy(frame)
		require.ErrorContains(t, err, "a frame may have", name)
	}
}

func FuzzWhatParsesEncodesToTheSameFrames(f *testing.F) {
	f.Add([]byte(pinned), uint8(2))
	f.Add(framecodec.Append(nil, []rollback.GroupFrame{largestFrame()}), uint8(16))
	f.Fuzz(func(t *testing.T, data []byte, seats uint8) {
		frames, err := framecodec.Parse(data, int(seats), 60)
		if err != nil {
			return
		}
		again, err := framecodec.Parse(framecodec.Append(nil, frames), int(seats), 60)
		require.NoError(t, err)
		require.Equal(t, frames, again)
	})
}
