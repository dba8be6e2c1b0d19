package profile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
)

func Example() {
	dir, _ := profile.Locate("player2")
	fmt.Println(filepath.ToSlash(dir.Replays()))
	// Output: player2/replays
}

func TestProfileKeepsItsKeyAndHasOneUserAtATime(t *testing.T) {
	dir := profile.Dir(filepath.Join(t.TempDir(), "new"))
	first, err := dir.Open()
	require.NoError(t, err)
	_, err = dir.Open()
	require.ErrorIs(t, err, profile.ErrInUse)
	require.NoError(t, first.Close())

	second, err := dir.Open()
	require.NoError(t, err)
	assert.NotZero(t, first.Key)
	assert.Equal(t, first.Key, second.Key)
	require.NoError(t, second.Close())
}

func TestVersion1KeyOpensAndAnUnreadableOneIsKept(t *testing.T) {
	data, err := os.ReadFile("testdata/v1/key.toml")
	require.NoError(t, err)
	golden := string(data)
	for text, want := range map[string]string{
		golden: "",
		"\ufeff" + strings.ReplaceAll(golden, "\n", "\r\n"): "",
		strings.Replace(golden, "= 1", "= 2", 1):            "from a newer release",
		strings.Replace(golden, "0102", "01", 1):            "is damaged",
		golden[:80]:                                         "is damaged",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "key.toml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		opened, err := profile.Dir(dir).Open()
		if want == "" {
			require.NoError(t, err)
			assert.Equal(t, netplay.Key{1, 2, 3}, opened.Key)
			require.NoError(t, opened.Close())
		} else {
			require.ErrorContains(t, err, want)
		}
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, text, string(after))
	}
}

func TestVersion1RelayKeysOpenAndSurviveAnotherPin(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	require.NoError(t, os.CopyFS(string(dir), os.DirFS("testdata/v1")))
	require.NoError(t, dir.PinRelay(" [::1]:7 ", [32]byte{9}))
	for address, want := range map[string][32]byte{"Example.ORG:7777": {7}, "[::1]:7": {9}, "example.org:1": {}} {
		key, err := dir.RelayKey(address)
		require.NoError(t, err)
		assert.Equal(t, want, key, address)
	}

	require.NoError(t, os.WriteFile(dir.Relays(), []byte("version = 1\n[keys\n"), 0o600))
	require.ErrorContains(t, dir.PinRelay("a:1", [32]byte{1}), "relays.toml:2:")
	_, err := dir.RelayKey("a:1")
	assert.ErrorContains(t, err, "relays.toml:2:")
}

func TestVersion1OtherAddressesOpenAndGoWithTheirRelay(t *testing.T) {
	golden, err := os.ReadFile("testdata/v1/relays-with-others.toml")
	require.NoError(t, err)
	dir := profile.Dir(t.TempDir())
	require.NoError(t, os.WriteFile(dir.Relays(), golden, 0o600))
	require.NoError(t, dir.PinRelay("b:1", [32]byte{9}, "c:1"))
	others, err := dir.OtherRelays("EXAMPLE.org:7777")
	require.NoError(t, err)
	assert.Equal(t, []string{"eu.example.org:7777", "192.0.2.1:7777"}, others)
	known, err := dir.KnownRelays()
	require.NoError(t, err)
	assert.Equal(t, []string{"b:1", "example.org:7777"}, known)

	require.NoError(t, dir.ForgetRelay("B:1"))
	after, err := os.ReadFile(dir.Relays())
	require.NoError(t, err)
	assert.Equal(t, string(golden), string(after))
}
