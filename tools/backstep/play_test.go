package main

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/tools/internal/runner"
)

const badLink = "rtt=150ms,jitter=20ms,loss=5%"

func requirePadsComeBack(t *testing.T, frames string, pads [2]string) {
	t.Helper()
	both := results(t, 0, startMatch(t, []string{"--net", badLink, "--frames", frames}, []string{"--pad", pads[0]}, []string{"--pad", pads[1]}))
	requireAgreement(t, both)
	system := &roster.System{Buttons: roster.DefaultButtons()}
	for side, number := range []string{"1", "2"} {
		script, err := pad.Load(pads[side], system)
		require.NoError(t, err)
		want, read := pad.Script{{Frames: 2}}, script.Reader()
		for range both[0].Frames - 2 {
			want = want.Append(read())
		}
		for _, result := range both {
			assert.Equal(t, want.Text(system), backstep(t, "replay", "pads", result.Replay, "--side", number).stdout)
		}
		assert.Positive(t, both[side].Rollbacks)
	}
}

func TestTwoProcessesAgreeThroughABadLinkAndReplaysHoldWhatWasPlayed(t *testing.T) {
	t.Parallel()
	requirePadsComeBack(t, "300", [2]string{
		writeTemp(t, "1.pad", strings.Repeat("20 6\n3 2\n3 3\n2 6L\n9 5\n", 6)),
		writeTemp(t, "2.pad", strings.Repeat("15 4\n4 7\n2 5HS\n", 20)),
	})
}

func TestTwoProcessesAgreeOnRealControllerInput(t *testing.T) {
	t.Parallel()
	requirePadsComeBack(t, "600", [2]string{recordedData(t, "pads/brisk-p1.pad"), recordedData(t, "pads/brisk-p2.pad")})
}

func copyAssets(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.FS()))
	return dir
}

func editFile(t *testing.T, path, from, to string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(text), from)
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(text), from, to)), 0o600))
}

func TestEditedFighterIsRefusedByNameOnlyWhenItPlays(t *testing.T) {
	t.Parallel()
	edited := copyAssets(t)
	editFile(t, filepath.Join(edited, "fighters", "wren", "moves.toml"), "damage = ", "damage = 1")
	earlier := writeTemp(t, "keep.bsr", "an earlier replay")
	host := []string{"--assets", edited, "--record", earlier}

	for _, result := range results(t, 1, startMatch(t, nil, host, []string{"--fighter", "WREN"})) {
		assert.Equal(t, "refused", result.Outcome)
		assert.Contains(t, result.Error, "different data for fighter wren;")
	}
	kept, err := os.ReadFile(earlier)
	require.NoError(t, err)
	assert.Equal(t, "an earlier replay", string(kept))
	requireAgreement(t, results(t, 0, startMatch(t, []string{"--frames", "30"}, host, []string{"--fighter", "brick"})))
}

func TestFighterThatOneSideLacksIsRefusedByName(t *testing.T) {
	t.Parallel()
	extra := copyAssets(t)
	require.NoError(t, os.CopyFS(filepath.Join(extra, "fighters", "kite"), os.DirFS(filepath.Join(extra, "fighters", "ash"))))
	for _, result := range results(t, 1, startMatch(t, nil, nil, []string{"--assets", extra, "--fighter", "kite"})) {
		assert.Equal(t, "refused", result.Outcome)
		assert.Contains(t, result.Error, "kite")
	}
}

func TestInterruptedPlayerLeavesCleanlyAndBothKeepAReplay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to another process")
	}
	t.Parallel()
	players := startMatch(t, nil, nil, nil)
	players[0].await(t, "round trip")
	players[1].await(t, "round trip")
	require.NoError(t, players[1].command.Process.Signal(os.Interrupt))
	both := results(t, 1, players)
	assert.Contains(t, both[0].Error, "the opponent left")
	for _, result := range both {
		assert.Equal(t, "disconnected", result.Outcome)
		assert.Equal(t, result.Checksum, lastLine[replayVerdict](t, 0, backstep(t, "replay", "verify", "--json", result.Replay)).Checksum)
	}
}

func TestSecondProcessOnAProfileIsToldAboutTheFlag(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := spawn(t, "", "play", "--headless", "--profile", dir, "--listen", "127.0.0.1:0")
	second := backstep(t, "play", "--headless", "--profile", dir, "--connect", first.await(t, "listening on "))
	assert.Equal(t, 2, second.status)
	assert.Contains(t, second.stderr, "with --profile DIR")
	require.NoError(t, first.command.Process.Kill())
	first.wait()
}

func TestPortInUseSaysSo(t *testing.T) {
	taken, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	dir := t.TempDir()
	out := backstep(t, "play", "--headless", "--json", "--profile", dir, "--listen", taken.LocalAddr().String())
	require.NoError(t, taken.Close())
	assert.Contains(t, lastLine[runner.Result](t, 1, out).Error, "the port is in use")
	replays, err := os.ReadDir(filepath.Join(dir, "replays"))
	require.NoError(t, err)
	assert.Empty(t, replays)
}

func TestDemoWithNoDisplayRunsHeadlessAndSaysSo(t *testing.T) {
	t.Parallel()
	args, hasScreen := []string{"demo", "--frames", "240", "--json"}, runtime.GOOS == "windows" || runtime.GOOS == "darwin"
	if hasScreen {
		args = append(args, "--headless")
	}
	out := spawn(t, "", args...).wait()
	result := lastLine[sidesResult](t, 0, out)
	assert.True(t, result.agree())
	assert.Equal(t, 240, result.Sides[1].Frames)
	assert.Equal(t, !hasScreen, strings.Contains(out.stderr, "there is no display, so the demo runs headless"))
}

func TestDemoOnADeadLinkGivesUp(t *testing.T) {
	t.Parallel()
	out := backstep(t, "demo", "--headless", "--net", "loss=100%")
	assert.Equal(t, 1, out.status)
	assert.Contains(t, out.stderr, "no answer")
}

func TestBadUsageIsOneClearLineAndStatus2(t *testing.T) {
	badPad, play := writeTemp(t, "bad.pad", "3 5\n3 5X\n"), "play --headless --profile "+t.TempDir()
	for args, want := range map[string]string{
		play:                    "--room CODE, --listen :7000 or --connect",
		play + " --connect a/b": "such as example.org or 192.0.2.1:7000",
		play + " --room localhost:1/matches/" + strings.Repeat("a", 32): "no seat to take",
		"watch --headless --room a":                                     "say where to watch",
		play + " --connect localhost:0":                                 "not 0",
		play + " --listen :x":                                           "the port must be a number",
		play + " --listen :1 --connect a:1":                             "can't be used together",
		play + " --relay localhost:1":                                   "needs --room CODE or --queue",
		play + " --room dojo":                                           "go with --relay",
		play + " --relay localhost:1 --room é":                          "--room: a room",
		play + " --relay localhost:1 --queue --block 12":                "64 hex digits",
		"watch --headless --relay localhost:x --room a":                 "the port must be",
		"demo --pad " + badPad:                                          "bad.pad:2: 'X' is not a button",
		"demo --pad nowhere.pad":                                        "nowhere.pad",
		"demo --net rtt=fast":                                           `--net: link option "rtt=fast"`,
		"demo --delay 16":                                               "from 0 to 15",
		"demo --window 31":                                              "--window: 31 is outside 0 to 30",
		"demo --fighter nobody":                                         "ash, brick, wren",
		"demo --name a\x1bb":                                            "--name:",
		"demo --timeout 9ms":                                            "at least 1s",
		"demo --record no/such/dir/a.bsr":                               "cannot record",
		"lab --frames 0":                                                "--frames: 0 is outside",
		"lab --drift 0.5":                                               "such as 0.5%",
		"lab --lead NaN":                                                "--lead",
		"lab --pad2 " + badPad:                                          "bad.pad:2",
		"replay verify " + badPad:                                       "bad.pad: not a Backstep replay",
		"replay pads x --side 3":                                        "neither 1 nor 2",
		"replay info nowhere.bsr":                                       "nowhere.bsr",
		"dance":                                                         "unexpected argument dance",
	} {
		out := backstep(t, append(strings.Fields(args), "--json")...)
		assert.Contains(t, lastLine[runner.Result](t, 2, out).Error, want)
		assert.Contains(t, out.stderr, want)
		assert.Equal(t, 1, strings.Count(out.stderr, "\n"), out.stderr)
	}
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	names := []string{""}
	for _, leaf := range kong.Must(&commands{}).Model.Leaves(true) {
		names = append(names, leaf.Path())
	}
	assert.Contains(t, names, "replay verify")
	for _, command := range names {
		out := backstep(t, append(strings.Fields(command), "--help")...)
		assert.Zero(t, out.status)
		assert.Regexp(t, `Examples?:\s+backstep `+command, out.stdout)
	}
	assert.Regexp(t, `^backstep \S+\n$`, backstep(t, "--version").stdout)
}

func TestConnectTakesAHostWithNoPort(t *testing.T) {
	address, _, err := (&playCommand{Connect: "192.0.2.1"}).address()
	require.NoError(t, err)
	assert.Equal(t, "192.0.2.1:7000", address)
}
