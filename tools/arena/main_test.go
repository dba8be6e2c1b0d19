package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/processtest"
)

const asCommand = "RUN_AS_ARENA"

// TestMain lets the test's own program stand for arena, so that no second one need be linked.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	_ = os.Setenv(asCommand, "1") // the name is valid
	os.Exit(m.Run())
}

func arena(t *testing.T, args ...string) *processtest.Process {
	t.Helper()
	return processtest.Start(t, os.Args[0], args...)
}

func startRelay(t *testing.T) *processtest.Relay {
	t.Helper()
	relay := arena(t, "relay", "--listen", "127.0.0.1:0", "--data", t.TempDir())
	return &processtest.Relay{Process: relay, Address: relay.AwaitLog(`msg=serving listen=(\S+) `)[0]}
}

func play(t *testing.T, relay *processtest.Relay, flags ...string) *processtest.Process {
	t.Helper()
	return arena(t, append([]string{"play", "--relay", relay.Address, "--room", "nebula", "--json", "--profile", t.TempDir()}, flags...)...)
}

// printed has the fields that scripts rely on, under their own names.
type printed struct {
	Outcome, Checksum, Verdict string
	Frames                     int
	JoinedFrame                *int `json:"joined_frame"`
	StalledFrames              *int `json:"stalled_frames"`
	LongestHitch               *int `json:"longest_hitch_ms"`
}

func TestProcessesThatDropInAgreeWithTheStarterAndTheReferee(t *testing.T) {
	t.Parallel()
	relay := startRelay(t)
	assert.Equal(t, "ok\n", string(relay.Get("/healthz")))
	starter := play(t, relay, "--headless", "--bot", "1", "--frames", "420")
	relay.AwaitLog("group began")
	latecomers := []*processtest.Process{
		play(t, relay, "--headless", "--bot", "0", "--allies", "1"),
		play(t, relay, "--headless", "--bot", "3", "--net", "rtt=100ms,jitter=10ms,loss=2%", "--frames", "9999"),
	}
	spectator := play(t, relay, "--headless", "--watch")

	want := processtest.Result[printed](starter)
	require.Equal(t, []string{"finished", "valid"}, []string{want.Outcome, want.Verdict})
	assert.Equal(t, 420, want.Frames)
	assert.Regexp(t, `^[0-9a-f]{16}$`, want.Checksum)
	assert.Zero(t, *want.JoinedFrame)
	assert.NotNil(t, want.StalledFrames)
	assert.NotNil(t, want.LongestHitch)
	for _, process := range append(latecomers, spectator) {
		got := processtest.Result[printed](process)
		assert.Equal(t, process != spectator, *got.JoinedFrame > 0, "joined on frame %d", *got.JoinedFrame)
		got.JoinedFrame, got.StalledFrames, got.LongestHitch = want.JoinedFrame, want.StalledFrames, want.LongestHitch
		assert.Equal(t, want, got)
	}
}

func TestAPrivateHostLetsInOnlyThoseWithThePassword(t *testing.T) {
	t.Parallel()
	host := arena(t, "host", "--listen", "127.0.0.1:0", "--profile", t.TempDir(), "--headless", "--room", "nebula", "--password", "sesame")
	relay := &processtest.Relay{Address: host.AwaitLog(`Hosting at (\S+)\nIn room`)[0]}
	play(t, relay, "--headless").AwaitLog("needs a password")
	play(t, relay, "--headless", "--password", "sesame").AwaitLog("In room")
}

func TestAHostRefereesItsOwnRun(t *testing.T) {
	t.Parallel()
	host := arena(t, "host", "--listen", "127.0.0.1:0", "--profile", t.TempDir(), "--headless", "--frames", "30", "--json")
	assert.Equal(t, "valid", processtest.Result[printed](host).Verdict)
}

func TestALocalRunNeedsNoRelay(t *testing.T) {
	t.Parallel()
	got := processtest.Result[printed](arena(t, "--headless", "--allies", "3", "--frames", "30", "--json"))
	assert.Equal(t, "finished", got.Outcome)
	assert.Equal(t, 30, got.Frames)
}

func TestBadUsageNamesTheCauseAndExitsWithTwo(t *testing.T) {
	t.Parallel()
	for cause, args := range map[string][]string{
		"--relay is required": {"play"},
		"at most 4":           {"--players", "2", "--allies", "3"},
		"--frames must be":    {"--frames=-1"},
		"loss":                {"play", "--relay", "127.0.0.1:1", "--net", "loss=lots"},
		"code":                {"play", "--relay", "127.0.0.1:1", "--watch"},
		"must come first":     {"--json", "relay"},
	} {
		process := arena(t, args...)
		assert.Equal(t, 2, process.Wait(), cause)
		process.AwaitLog(cause)
	}
}
