package replay_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const partyFrames = 130

// newParty is a group's game whose state depends on all that a frame has. The last seat wins.
func newParty() rollback.Game {
	game, err := rollback.Flat(new(struct{ Mix uint64 }), func(p *struct{ Mix uint64 }, tick *rollback.Tick) {
		for _, input := range tick.Inputs {
			p.Mix = p.Mix*31 + uint64(input)
		}
		for _, join := range tick.Joins() {
			p.Mix = p.Mix*31 + uint64(join.Player) + rollback.Checksum(append([]byte(join.Name), join.Choice...))
		}
		for _, command := range tick.Commands() {
			p.Mix = p.Mix*31 + uint64(command.Player) + rollback.Checksum(command.Data)
		}
		tick.SetStanding(0, rollback.Standing{Place: 2, Score: -3})
		tick.SetStanding(15, rollback.Standing{Place: 1, Score: 1 << 40})
		if tick.Frame == partyFrames-1 {
			tick.End(15)
		}
	})
	if err != nil {
		panic(err)
	}
	return game
}

// partyFrame has Ada leave the first seat, and Zoë take it on the first frame of a block.
func partyFrame(frame rollback.Frame) rollback.GroupFrame {
	closed := rollback.GroupFrame{Inputs: slices.Repeat([]rollback.Input{rollback.Absent}, 16)}
	closed.Inputs[15] = rollback.Input(frame/20) << 40
	if frame < 50 || frame >= 60 {
		closed.Inputs[0] = rollback.Input(frame / 7)
	}
	switch frame {
	case 0:
		closed.Joins = []rollback.Join{{Player: 0, Name: "Ada", Choice: []byte{1}}, {Player: 15}}
	case 60:
		closed.Joins = []rollback.Join{{Player: 0, Name: "Zoë"}}
	case 119:
		closed.Commands = []rollback.Command{{Player: 15, Data: []byte("buy")}, {Player: 0}}
	}
	return closed
}

func partyHeader() replay.Header {
	h := header()
	h.Game, h.Group, h.Players, h.Layout = "party", true, make([]string, 16), rollback.Fingerprint(newParty())
	return h
}

// recordParty lets spoil change what is recorded of each frame.
func recordParty(tb testing.TB, spoil func(rollback.Frame, *rollback.GroupFrame, *uint64)) []byte {
	tb.Helper()
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, partyHeader())
	require.NoError(tb, err)
	game, tick, checksum := newParty(), rollback.Tick{}, uint64(0)
	for frame := range rollback.Frame(partyFrames) {
		closed := partyFrame(frame)
		tick.SetGroupFrame(frame, closed, rollback.PassNew)
		game.Step(&tick)
		checksum = rollback.StateChecksum(game)
		if spoil != nil {
			spoil(frame, &closed, &checksum)
		}
		writer.RecordGroup(frame, closed, checksum)
		clear(closed.Inputs) // the writer must have copied them
		clear(closed.Joins)
	}
	require.NoError(tb, writer.FinishGroup(rollback.Result{Outcome: rollback.OutcomeFinished, Winner: 15, Frames: partyFrames, Checksum: checksum}, tick.Standings()))
	return file.Bytes()
}

func sealGroup(parts ...[]byte) []byte { return sealAs(2, parts...) }

func TestVersion2FileOpensWhole(t *testing.T) {
	golden, err := os.ReadFile("testdata/v2.bsr")
	require.NoError(t, err)
	fresh := recordParty(t, nil)
	assert.Equal(t, chunks(golden)[2:], chunks(fresh)[2:], "the bytes of frames and results never change")
	for _, file := range [][]byte{golden, fresh} {
		r := read(t, file)
		assert.Equal(t, 2, r.Version)
		assert.Equal(t, partyHeader(), r.Header)
		for _, frame := range []rollback.Frame{129, 0, 119, 49, 50, 60} {
			assert.Equal(t, partyFrame(frame), r.GroupFrame(frame))
			assert.Equal(t, partyFrame(frame).Inputs[0], r.Input(frame, 0))
		}
		for _, frame := range []rollback.Frame{-1, partyFrames, replay.MaxFrames} {
			assert.Zero(t, r.GroupFrame(frame))
			assert.Zero(t, r.Input(frame, 0))
		}
		assert.Equal(t, []rollback.Standing{0: {Place: 2, Score: -3}, 15: {Place: 1, Score: 1 << 40}}, r.Standings)
		verdict, err := r.Verify(newParty())
		require.NoError(t, err)
		assert.Equal(t, replay.Verdict{Frames: partyFrames, Winner: 15, Checksum: r.Result.Checksum}, verdict)
	}
}

func TestOnlyAGroupIsWrittenAsVersion2(t *testing.T) {
	golden, err := os.ReadFile("testdata/v1.bsr")
	require.NoError(t, err)
	fresh, _, _ := recorded(t, 100)
	assert.Equal(t, 1, read(t, fresh).Version)
	assert.Equal(t, slices.Delete(chunks(golden), 1, 2), slices.Delete(chunks(fresh), 1, 2), "all but the compressed data")

	writer, err := replay.NewWriter(io.Discard, header())
	require.NoError(t, err)
	writer.RecordGroup(0, rollback.GroupFrame{Inputs: []rollback.Input{0, 0}, Joins: []rollback.Join{{}}}, 1)
	require.ErrorContains(t, writer.Finish(rollback.Result{}), "need Header.Group")
}

func TestAGroupsFileCutAnywhereVerifiesAsFarAsItGoes(t *testing.T) {
	file, lengths := recordParty(t, nil), map[rollback.Frame]bool{}
	for size := range file {
		if r, err := replay.Read(bytes.NewReader(file[:size])); err == nil {
			require.True(t, r.CutShort())
			verdict, err := r.Verify(newParty())
			require.NoError(t, err)
			lengths[verdict.Frames] = true
		}
	}
	assert.Equal(t, map[rollback.Frame]bool{0: true, 60: true, 120: true, partyFrames: true}, lengths)
}

func TestVerifyNoticesALostCommandEvenPastAnUnknownChecksum(t *testing.T) {
	verify := func(loseCommands bool) error {
		_, err := read(t, recordParty(t, func(frame rollback.Frame, closed *rollback.GroupFrame, checksum *uint64) {
			if frame == 119 {
				*checksum = 0
			}
			if loseCommands {
				closed.Commands = nil
			}
		})).Verify(newParty())
		return err
	}
	require.NoError(t, verify(false))
	require.ErrorContains(t, verify(true), "between frames 60 and 129")
}

func TestVerifyNoticesAWrongStanding(t *testing.T) {
	r := read(t, recordParty(t, nil))
	r.Standings[0].Score++
	_, err := r.Verify(newParty())
	require.ErrorIs(t, err, replay.ErrMismatch)
	require.ErrorContains(t, err, "standings")
}

func TestSeekingInAGroupGivesTheStatesOfPlaying(t *testing.T) {
	game, want := newParty(), map[rollback.Frame]uint64{}
	playback := read(t, recordParty(t, nil)).Play(game)
	for playback.Step() {
		want[playback.Frame()] = rollback.StateChecksum(game)
	}
	for _, frames := range []rollback.Frame{61, 1, 120, 60} {
		playback.Seek(frames)
		assert.Equal(t, want[frames], rollback.StateChecksum(game))
	}
}

func TestAGroupsMalformedChunksAreRefused(t *testing.T) {
	parts := chunks(recordParty(t, nil))
	head, data, full, last, end := parts[0], parts[1], parts[2], parts[4], parts[5]
	badPlace := slices.Clone(end)
	badPlace[15] = 17
	for name, file := range map[string][]byte{
		"an empty block":            sealGroup(head, data, full[:9]),
		"61 frames in a block":      sealGroup(head, data, append(slices.Clone(full), 0)),
		"a block after a short one": sealGroup(head, data, last, full),
		"inputs of version 1":       sealGroup(head, data, []byte("I\x0112345678\x01\x00")),
		"frames in version 1":       seal([]byte(`H{"group":true,"players":[""]}`), data, []byte("G12345678\x00")),
		"17 seats":                  sealGroup(bytes.Replace(head, []byte(`["",`), []byte(`["","",`), 1), data),
		"too few standings":         sealGroup(append(parts[:5:5], end[:len(end)-9])...),
		"place 17":                  sealGroup(append(parts[:5:5], badPlace)...),
	} {
		_, err := replay.Read(bytes.NewReader(file))
		require.ErrorIs(t, err, replay.ErrDamaged, name)
	}
	idleSecond := append([]byte("G12345678"), make([]byte, 60)...)
	_, err := replay.Read(bytes.NewReader(sealGroup(append(parts[:2:2], slices.Repeat([][]byte{idleSecond}, replay.MaxFrames/60+1)...)...)))
	require.ErrorIs(t, err, replay.ErrTooLarge)
}

func TestAGroupsWriterRefusesWhatAReaderWould(t *testing.T) {
	result := rollback.Result{Outcome: rollback.OutcomeFinished, Frames: 1}
	finish := func(closed rollback.GroupFrame, standings []rollback.Standing) error {
		writer, err := replay.NewWriter(io.Discard, partyHeader())
		require.NoError(t, err)
		writer.RecordGroup(0, closed, 0)
		return writer.FinishGroup(result, standings)
	}
	stranger := partyFrame(0)
	stranger.Joins[0].Player = 256
	require.NoError(t, finish(partyFrame(0), nil))
	require.ErrorContains(t, finish(stranger, nil), "one of the seats")
	require.ErrorContains(t, finish(partyFrame(0), make([]rollback.Standing, 2)), "each of 16 seats")
}

func FuzzReadGroup(f *testing.F) {
	parts := chunks(recordParty(f, nil))
	end := slices.Clone(parts[5][1:])
	binary.LittleEndian.PutUint32(end[2:], 70)
	f.Add(parts[0][1:], parts[2][1:], parts[4][1:], end)
	f.Fuzz(func(t *testing.T, header, first, second, end []byte) {
		kind := func(letter byte, body []byte) []byte { return append([]byte{letter}, body...) }
		all := [][]byte{kind('H', header), parts[1], kind('G', first), kind('G', second), kind('E', end)}
		for count := 3; count <= len(all); count++ {
			r, err := replay.Read(bytes.NewReader(sealGroup(all[:count]...)))
			if err != nil {
				return
			}
			for frame := range r.Result.Frames {
				require.Len(t, r.GroupFrame(frame).Inputs, len(r.Players))
			}
			if verdict, err := r.Verify(newParty()); err == nil {
				require.Equal(t, r.Result.Frames, verdict.Frames)
			}
		}
	})
}
