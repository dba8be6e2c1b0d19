package replay_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/replay"
)

// race is won by the first player to have held the low bit for as many frames as the goal.
type race struct {
	Mix   uint64
	Steps [2]int32
}

func (r *race) step(tick *rollback.Tick, goal int32) {
	for player, input := range tick.Inputs {
		r.Mix = r.Mix*31 + uint64(input)
		if r.Steps[player] += int32(input & 1); r.Steps[player] == goal {
			tick.End(rollback.Player(player))
		}
	}
}

func newRace(goal int32) rollback.Game {
	game, err := rollback.Flat(&race{}, func(r *race, tick *rollback.Tick) { r.step(tick, goal) })
	if err != nil {
		panic(err)
	}
	return game
}

func header() replay.Header {
	return replay.Header{
		Game: "race", Rules: 3, Players: []string{"Ada", "<b>é\x1b"}, MatchID: "00ff", Period: 20 * time.Millisecond,
		Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Layout: rollback.Fingerprint(newRace(1)),
		Setup: []byte{1, 2}, Data: []byte("goal = 100"),
	}
}

// record plays a race into out, and returns each frame's checksum.
func record(out io.Writer, goal int32) (rollback.Result, []uint64, error) {
	writer, err := replay.NewWriter(out, header())
	if err != nil {
		return rollback.Result{}, nil, err
	}
	game, random, inputs := newRace(goal), fixed.NewRand(1), make([]rollback.Input, 2)
	var sums []uint64
	for frame := rollback.Frame(0); ; frame++ {
		if random.IntN(4) == 0 {
			inputs[random.IntN(2)] = rollback.Input(random.Uint64() >> random.IntN(64))
		}
		tick := rollback.Tick{Frame: frame, Inputs: inputs}
		game.Step(&tick)
		sums = append(sums, rollback.Checksum(game.Save(nil)))
		writer.Record(frame, inputs, sums[frame])
		if winner, ended := tick.Ended(); ended {
			result := rollback.Result{Outcome: rollback.OutcomeFinished, Winner: winner, Frames: frame + 1, Checksum: sums[frame]}
			return result, sums, writer.Finish(result)
		}
	}
}

func recorded(tb testing.TB, goal int32) (file []byte, result rollback.Result, sums []uint64) {
	tb.Helper()
	var out bytes.Buffer
	result, sums, err := record(&out, goal)
	require.NoError(tb, err)
	return out.Bytes(), result, sums
}

func read(t *testing.T, file []byte) *replay.Replay {
	t.Helper()
	r, err := replay.Read(bytes.NewReader(file))
	require.NoError(t, err)
	return r
}

func Example() {
	file, _ := os.ReadFile("testdata/v1.bsr")
	recording, err := replay.Read(bytes.NewReader(file))
	if err != nil {
		panic(err)
	}
	verdict, err := recording.Verify(newRace(100))
	fmt.Println(recording.Players[verdict.Winner], "won in", verdict.Frames, "frames; error:", err)
	// Output: Ada won in 211 frames; error: <nil>
}

func TestVersion1FileOpensWhole(t *testing.T) {
	golden, err := os.ReadFile("testdata/v1.bsr")
	require.NoError(t, err)
	fresh, result, _ := recorded(t, 100)
	for _, file := range [][]byte{golden, fresh} {
		r := read(t, file)
		assert.Equal(t, header(), r.Header)
		assert.Equal(t, result, r.Result)
		verdict, err := r.Verify(newRace(100))
		require.NoError(t, err)
		assert.Equal(t, replay.Verdict{Frames: result.Frames, Winner: result.Winner, Checksum: result.Checksum}, verdict)
	}
}

func TestFileCutAnywhereGivesWhatItHasAndSaysSo(t *testing.T) {
	file, _, sums := recorded(t, 100)
	lengths := map[rollback.Frame]bool{}
	for size := range file {
		for _, zeros := range []int{0, 4096} {
			r, err := replay.Read(io.MultiReader(bytes.NewReader(file[:size]), bytes.NewReader(make([]byte, zeros))))
			if err != nil {
				require.Empty(t, lengths, "cut at %d: %v", size, err)
				continue
			}
			require.True(t, r.CutShort())
			verdict, err := r.Verify(newRace(100))
			require.NoError(t, err)
			if lengths[verdict.Frames] = true; verdict.Frames > 0 {
				require.Equal(t, sums[verdict.Frames-1], verdict.Checksum)
			}
		}
	}
	assert.Len(t, lengths, len(sums)/60+2, "one length for each second")
}

func TestEveryFlippedBitIsAnError(t *testing.T) {
	file, _, _ := recorded(t, 100)
	for bit := range 8 * len(file) {
		damaged := slices.Clone(file)
		damaged[bit/8] ^= 1 << (bit % 8)
		_, err := replay.Read(bytes.NewReader(damaged))
		require.Error(t, err, "bit %d", bit)
	}
}

// chunks splits a file; seal joins chunks, each a kind and a body, into one with right CRCs.
func chunks(file []byte) (parts [][]byte) {
	for rest := file[13:]; len(rest) > 0; {
		end := 5 + int(binary.LittleEndian.Uint32(rest)>>8)
		parts, rest = append(parts, slices.Concat(rest[:1], rest[5:end])), rest[end+4:]
	}
	return parts
}

func seal(parts ...[]byte) []byte { return sealAs(1, parts...) }

func sealAs(version byte, parts ...[]byte) []byte {
	file := append([]byte("BSREPLAY\r\n\x1a"), version, 0)
	crc := crc32.ChecksumIEEE(file)
	for _, part := range parts {
		chunk := binary.LittleEndian.AppendUint32(nil, uint32(part[0])|uint32(len(part)-1)<<8)
		chunk = slices.Concat(chunk, []byte{^(chunk[0] ^ chunk[1] ^ chunk[2] ^ chunk[3])}, part[1:])
		crc = crc32.Update(crc, crc32.IEEETable, chunk)
		file = binary.LittleEndian.AppendUint32(append(file, chunk...), crc)
	}
	return file
}

func TestForeignNewerAndOversizedFilesEachGetTheirOwnError(t *testing.T) {
	file, _, _ := recorded(t, 100)
	parts := chunks(file)
	idleSecond := []byte("I\x3c12345678\x3c\x00\x3c\x00")
	var bomb bytes.Buffer
	large := header()
	large.Data = make([]byte, replay.MaxDataBytes)
	_, err := replay.NewWriter(&bomb, large)
	require.NoError(t, err)
	require.Len(t, read(t, bomb.Bytes()).Data, replay.MaxDataBytes)
	oneMoreByte := slices.Concat([]byte("D\x00\x01\x00\xfe\xff!"), chunks(bomb.Bytes())[1][1:])

	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"empty":         {nil, replay.ErrForeign},
		"a picture":     {[]byte("\x89PNG\r\n\x1a\n...."), replay.ErrForeign},
		"sent as text":  {bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n")), replay.ErrDamaged},
		"newer":         {slices.Concat(file[:11], []byte{3, 0}, file[13:]), replay.ErrNewer},
		"huge":          {slices.Concat(file, make([]byte, replay.MaxFileBytes)), replay.ErrTooLarge},
		"endless":       {seal(slices.Concat(parts[:2], slices.Repeat([][]byte{idleSecond}, replay.MaxFrames/60+1))...), replay.ErrTooLarge},
		"bomb":          {seal(parts[0], oneMoreByte), replay.ErrTooLarge},
		"second lost":   {seal(slices.Delete(slices.Clone(parts), 2, 3)...), replay.ErrDamaged},
		"after the end": {seal(append(slices.Clone(parts), idleSecond)...), replay.ErrDamaged},
		"no player":     {seal([]byte(`H{"players":[]}`), parts[1]), replay.ErrDamaged},
	} {
		_, err := replay.Read(bytes.NewReader(c.file))
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestUnknownOptionalChunkIsSkipped(t *testing.T) {
	file, result, _ := recorded(t, 100)
	assert.Equal(t, result, read(t, seal(slices.Insert(chunks(file), 3, []byte("xlater"))...)).Result)
}

func TestVerifyCatchesEditedInputsWinnerAndRules(t *testing.T) {
	file, _, _ := recorded(t, 100)
	parts := chunks(file)
	parts[3][11] ^= 2
	_, err := read(t, seal(parts...)).Verify(newRace(100))
	require.ErrorIs(t, err, replay.ErrMismatch)
	require.ErrorContains(t, err, "between frames 60 and 119")

	parts = chunks(file)
	parts[len(parts)-1][2] ^= 3
	_, err = read(t, seal(parts...)).Verify(newRace(100))
	require.ErrorContains(t, err, "but the recorded winner is side")

	_, err = read(t, file).Verify(newRace(50))
	assert.ErrorContains(t, err, "the match ends after")
}

func TestAMatchThatWasBrokenOffOnItsLastFrameVerifies(t *testing.T) {
	file, result, _ := recorded(t, 100)
	parts := chunks(file)
	end := parts[len(parts)-1]
	end[2] = 0
	_, err := read(t, seal(parts...)).Verify(newRace(100))
	require.ErrorContains(t, err, "but the recorded winner is nobody")

	end[1] = byte(rollback.OutcomeDisconnected)
	verdict, err := read(t, seal(parts...)).Verify(newRace(100))
	require.NoError(t, err)
	assert.Equal(t, result.Winner, verdict.Winner)
}

func TestChangedLayoutVerifiesWinnerAndLengthAndSaysSo(t *testing.T) {
	type grown struct {
		Race  race
		Added int32
	}
	file, result, _ := recorded(t, 100)
	for goal, fails := range map[int32]bool{100: false, 99: true, 101: true} {
		game, err := rollback.Flat(&grown{}, func(g *grown, tick *rollback.Tick) { g.Race.step(tick, goal) })
		require.NoError(t, err)
		verdict, err := read(t, file).Verify(game)
		assert.True(t, verdict.LayoutChanged)
		assert.Equal(t, fails, err != nil)
		assert.NotEqual(t, result.Checksum, verdict.Checksum)
	}
}

func TestSeekReachesAnyFrameInAnyOrder(t *testing.T) {
	file, result, sums := recorded(t, 2000)
	game := newRace(2000)
	sums = slices.Insert(sums, 0, rollback.Checksum(game.Save(nil)))
	playback, random := read(t, file).Play(game), fixed.NewRand(2)
	for range 300 {
		target := rollback.Frame(random.IntN(len(sums)+200) - 100)
		playback.Seek(target)
		require.Equal(t, min(max(target, 0), result.Frames), playback.Frame())
		require.Equal(t, sums[playback.Frame()], rollback.Checksum(game.Save(nil)))
		require.Equal(t, target < result.Frames, playback.Step())
	}
}

// bulky pads a game's snapshots to 8 MiB, and counts its steps.
type bulky struct {
	rollback.Game
	steps int
}

var padding = make([]byte, 8<<20)

func (b *bulky) Step(tick *rollback.Tick) { b.steps++; b.Game.Step(tick) }
func (b *bulky) Save(out []byte) []byte   { return append(b.Game.Save(out), padding...) }
func (b *bulky) Load(snapshot []byte)     { b.Game.Load(snapshot[:len(snapshot)-len(padding)]) }

func TestSeekingInALargeStateIsSpreadOverCallsAndQuickNearThePresent(t *testing.T) {
	const frames = 30_000
	file, _, sums := recorded(t, frames)
	game := &bulky{Game: newRace(frames)}
	playback := read(t, file).Play(game)
	seek := func(target rollback.Frame) (steps int) {
		game.steps = 0
		for calls := 1; !playback.SeekWithin(target, 100); calls++ {
			require.Equal(t, 100*calls, game.steps)
		}
		require.Equal(t, sums[target-1], rollback.Checksum(game.Game.Save(nil)))
		return game.steps
	}
	assert.Equal(t, frames-10, seek(frames-10))
	assert.Less(t, seek(frames-1000), 600)
	assert.Less(t, seek(frames/2-700), frames/3)
	assert.Less(t, seek(frames/2-1400), 600)
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(data []byte) (int, error) {
	if d.room -= len(data); d.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}

func TestFullDiskIsReportedAtTheEnd(t *testing.T) {
	result, _, err := record(&fullDisk{room: 400}, 2000)
	assert.Equal(t, rollback.OutcomeFinished, result.Outcome)
	assert.ErrorIs(t, err, io.ErrShortWrite)
}

// FuzzRead mutates chunks' bodies under right CRCs, since mutated files would all fail those.
func FuzzRead(f *testing.F) {
	file, _, _ := recorded(f, 20)
	parts := chunks(file)
	f.Add(parts[0][1:], parts[1][1:], parts[2][1:], parts[len(parts)-1][1:], []byte{})
	f.Fuzz(func(t *testing.T, header, data, inputs, end, tail []byte) {
		kind := func(letter byte, body []byte) []byte { return append([]byte{letter}, body...) }
		file := seal(kind('H', header), kind('D', data), kind('I', inputs), kind('E', end))
		r, err := replay.Read(bytes.NewReader(append(file, tail...)))
		if err != nil || len(r.Players) != 2 {
			return
		}
		if verdict, err := r.Verify(newRace(20)); err == nil {
			require.Equal(t, r.Result.Frames, verdict.Frames)
		}
	})
}

func TestCarelessWriterNeitherSkipsChecksumsNorSpoilsTheFile(t *testing.T) {
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, replay.Header{Players: make([]string, 2)})
	require.NoError(t, err)
	writer.Record(0, []rollback.Input{1, 1}, 12345)
	require.ErrorContains(t, writer.Finish(rollback.Result{Outcome: rollback.OutcomeFinished, Winner: 2, Frames: 1}), "numbered 0 to 1")
	_, err = read(t, file.Bytes()).Verify(newRace(100))
	assert.ErrorIs(t, err, replay.ErrMismatch)
}

func TestPlaybackKeepsTheMatchsSpeedAtAnyDisplayRateAndPauses(t *testing.T) {
	file, err := os.ReadFile("testdata/v1.bsr") // 50 frames a second
	require.NoError(t, err)
	recording, err := replay.Read(bytes.NewReader(file))
	require.NoError(t, err)
	for _, hertz := range []time.Duration{10, 50, 240} {
		playback, now := recording.Play(newRace(100)), time.Unix(0, 0)
		for range hertz + 1 {
			require.True(t, playback.Update(now))
			now = now.Add(time.Second / hertz)
		}
		assert.Equal(t, rollback.Frame(51), playback.Frame())
		now = now.Add(time.Minute)
		playback.Update(now)
		assert.Equal(t, rollback.Frame(52), playback.Frame())
		for playback.Update(now) {
			now = now.Add(time.Second / hertz)
		}
		assert.Equal(t, recording.Result.Frames, playback.Frame())
	}
}
