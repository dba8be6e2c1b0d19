//go:build system

package winetest

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/runner"
)

const matchFrames = 300

// fixture is shared by the subtests, since a Wine prefix is slow to make.
type fixture struct {
	screen         screen
	linux, windows platform
}

func TestWindowsProgramsWorkUnderWine(t *testing.T) {
	display := newScreen(t)
	f := fixture{screen: display, linux: newLinux(t), windows: newWindows(t, display.display)}
	t.Run("GoldenReplaysVerifyAsOnLinux", f.goldenReplaysVerifyAsOnLinux)
	t.Run("ClientAgreesWithALinuxClientAndReferee", f.clientAgreesWithALinuxClientAndReferee)
	t.Run("RelayKeepsARatedMatchWhenKilled", f.relayKeepsARatedMatchWhenKilled)
	t.Run("WindowDrawsAndTakesKeys", f.windowDrawsAndTakesKeys)
	t.Run("AnErrorAfterADoubleClickIsShownInADialog", f.anErrorAfterADoubleClickIsShownInADialog)
}

// verification is the output of replay verify.
type verification struct {
	Valid    bool
	Frames   int
	Checksum string
	Winner   int
}

func (p platform) verify(t *testing.T, replay string) verification {
	t.Helper()
	return decode[verification](t, p.start(t, "backstep", "replay", "verify", "--json", p.path(replay)).wait())
}

func (f fixture) goldenReplaysVerifyAsOnLinux(t *testing.T) {
	dir, err := filepath.Abs(filepath.Join(root, "game", "duel", "testdata"))
	require.NoError(t, err)
	replays, err := filepath.Glob(filepath.Join(dir, "*.bsr"))
	require.NoError(t, err)
	require.NotEmpty(t, replays)
	for _, replay := range replays {
		got := f.windows.verify(t, replay)
		assert.True(t, got.Valid, replay)
		assert.NotEmpty(t, got.Checksum, replay)
		assert.Equal(t, f.linux.verify(t, replay), got, replay)
	}
}

// serve starts a relay on loopback.
func (p platform) serve(t *testing.T, data string) (relay *process, address string) {
	t.Helper()
	relay = p.start(t, "backstep-relay", "serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--data", p.path(data))
	address, _, _ = strings.Cut(relay.await("msg=serving listen="), " ")
	return relay, address
}

// playMatch has a bot on Windows play one on Linux, and returns the Windows side's result. It requires
// a valid match, in which both results agree with both replays, each verified on the other platform.
func (f fixture) playMatch(t *testing.T, flags ...string) runner.Result {
	t.Helper()
	platforms := [2]platform{f.windows, f.linux}
	var players [2]*process
	var replays [2]string
	for i, p := range platforms {
		replays[i] = filepath.Join(t.TempDir(), "match.bsr")
		args := []string{"play", "--headless", "--json", "--frames", strconv.Itoa(matchFrames), "--profile", p.path(t.TempDir()), "--record", p.path(replays[i])}
		players[i] = p.start(t, "backstep", append(args, flags...)...)
	}
	windows, linux := decode[runner.Result](t, players[0].wait()), decode[runner.Result](t, players[1].wait())
	want := verification{Valid: true, Frames: matchFrames, Checksum: linux.Checksum, Winner: linux.Winner}
	for i, result := range []runner.Result{windows, linux} {
		require.Equal(t, "valid", result.Verdict)
		require.Equal(t, linux.MatchID, result.MatchID)
		require.Equal(t, want, verification{Valid: true, Frames: result.Frames, Checksum: result.Checksum, Winner: result.Winner})
		require.Equal(t, want, platforms[1-i].verify(t, replays[i]))
	}
	return windows
}

func (f fixture) clientAgreesWithALinuxClientAndReferee(t *testing.T) {
	_, address := f.linux.serve(t, t.TempDir())
	windows := f.playMatch(t, "--relay", address, "--room", "wine", "--net", "rtt=150ms,jitter=20ms,loss=5%")
	assert.Positive(t, windows.Rollbacks)
}

// fetch returns the body of a relay's page, or nothing if its status is not 200.
func fetch(t *testing.T, address, path string) string {
	t.Helper()
	response, err := (&http.Client{Timeout: waitLimit}).Get("http://" + address + path)
	require.NoError(t, err)
	defer response.Body.Close() //nolint:errcheck // only read
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

func (f fixture) relayKeepsARatedMatchWhenKilled(t *testing.T) {
	type storedMatch struct {
		Verdict, Checksum string
		Rated             bool
	}
	type standing struct{ Matches int }
	type ladder struct{ Players []standing }

	data := t.TempDir()
	relay, address := f.windows.serve(t, data)
	result := f.playMatch(t, "--relay", address, "--queue", "--relay-only")
	page := "/api/matches/" + result.MatchID
	stored := poll(func() bool {
		text := fetch(t, address, page)
		return text != "" && decode[storedMatch](t, text).Verdict != "live"
	})
	require.True(t, stored, "the relay did not store the result")
	ratings := fetch(t, address, "/api/ladder")
	assert.Equal(t, ladder{[]standing{{Matches: 1}, {Matches: 1}}}, decode[ladder](t, ratings))
	relay.kill()

	relay, address = f.windows.serve(t, data)
	assert.FileExists(t, filepath.Join(data, "relay.db"))
	assert.Equal(t, storedMatch{Verdict: "valid", Checksum: result.Checksum, Rated: true}, decode[storedMatch](t, fetch(t, address, page)))
	assert.JSONEq(t, ratings, fetch(t, address, "/api/ladder"))
	replay := filepath.Join(t.TempDir(), "stored.bsr")
	require.NoError(t, os.WriteFile(replay, []byte(fetch(t, address, page+"/replay")), 0o600))
	assert.Equal(t, result.Checksum, f.linux.verify(t, replay).Checksum)
	relay.interrupt()
}

func (f fixture) windowDrawsAndTakesKeys(t *testing.T) {
	require.False(t, f.screen.capture(t).showsGame(), "the game has not started yet")
	game := f.windows.start(t, "backstep")
	game.await("screen: welcome")
	require.True(t, poll(func() bool { return f.screen.capture(t).showsGame() }), "the window draws nothing")
	for _, step := range []struct{ key, log string }{
		{"Escape", "screen: title"},
		{"Return", "screen: fighter select"},
		{"j", "side 1 chose"},
		{"z", "screen: stage select"},
		{"Return", "screen: fight"},
	} {
		f.screen.press(t, step.key)
		game.await(step.log)
	}
	before := f.screen.capture(t)
	redrawn := poll(func() bool {
		now := f.screen.capture(t)
		return now.showsGame() && !slices.Equal(before, now)
	})
	require.True(t, redrawn, "the window stopped drawing in the fight")
	game.interrupt()
}

func (f fixture) anErrorAfterADoubleClickIsShownInADialog(t *testing.T) {
	missing := f.windows.path(filepath.Join(t.TempDir(), "missing"))
	logged := f.windows.start(t, "backstep", "--assets", missing)
	logged.await("backstep: ")
	require.True(t, poll(logged.hasExited), "an error that has gone to a file needs no dialog")

	// Like Explorer, start gives the program a console of its own.
	program := f.windows.path(filepath.Join(f.windows.programs, "backstep.exe"))
	game := start(t, f.windows.wineEnv, "wine", "start", "/wait", program, "--assets", missing)
	var dialog []byte
	require.True(t, poll(func() bool {
		search := exec.CommandContext(t.Context(), "xdotool", "search", "--onlyvisible", "--name", "Backstep cannot run")
		search.Env = append(os.Environ(), "DISPLAY="+f.screen.display)
		dialog, _ = search.Output() // it fails until there is one
		return len(dialog) > 0 || game.hasExited()
	}))
	require.NotEmpty(t, dialog, "the program ended with no dialog")
	require.True(t, poll(func() bool {
		f.screen.press(t, "Return")
		return game.hasExited()
	}))
	assert.Equal(t, 2, game.command.ProcessState.ExitCode())
}
