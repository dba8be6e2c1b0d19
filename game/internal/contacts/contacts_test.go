package contacts

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay/wire"
)

func golden(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/v1-friends.toml")
	require.NoError(t, err)
	return string(data)
}

func profileWith(t *testing.T, text string) profile.Dir {
	t.Helper()
	dir := profile.Dir(t.TempDir())
	require.NoError(t, os.WriteFile(pathIn(dir), []byte(text), 0o600))
	return dir
}

func TestAFileOfVersion1IsReadWholeHoweverItWasTyped(t *testing.T) {
	typed := "\uFEFF" + strings.NewReplacer("\n", "\r\n\r\n", "'friend'", "' Friend'", "0a", "0A", "name", "Name").Replace(golden(t))
	for _, text := range []string{golden(t), typed} {
		book, err := Open(profileWith(t, text))
		require.NoError(t, err)
		assert.Equal(t, []Player{
			{Key: [32]byte{10}, Name: "Ann Ü", Standing: Friend, Muted: true},
			{Key: [32]byte{11}, Name: "Bo", Standing: Blocked},
			{Key: [32]byte{12}, Name: "Cy", Asks: true},
		}, book.Players())
	}
}

func TestADamagedFileIsExplainedAndNeverOverwritten(t *testing.T) {
	for change, explanation := range map[[2]string]string{
		{"version = 1", "version = 2\nnew = 1"}: "from a newer release", {"'0b", "'b"}: "player 2: the key is not 64 hex digits",
		{"'blocked'", "'foe'"}: `"foe" is neither`, {"muted", "mute"}: `friends.toml:7: "player.mute" is not`,
		{"'Bo'", "Bo"}: "friends.toml:11:", {"'0c", "'0a"}: "player 3: an earlier player",
	} {
		text := strings.Replace(golden(t), change[0], change[1], 1)
		dir := profileWith(t, text)
		book, err := Open(dir)
		require.ErrorContains(t, err, explanation)
		require.Error(t, book.Meet([32]byte{1}, "Di"))
		kept, err := os.ReadFile(pathIn(dir))
		require.NoError(t, err)
		assert.Equal(t, text, string(kept))
	}
}

func TestOnlyOldOpponentsAreForgottenAndTwoWindowsLoseNoChange(t *testing.T) {
	dir := profileWith(t, golden(t))
	one, _ := Open(dir)
	two, _ := Open(dir)
	require.NoError(t, one.Change([32]byte{1}, "'\"\\", func(p *Player) { p.Muted = true }))
	for number := range byte(maxRecent) {
		require.NoError(t, two.Meet([32]byte{0, number}, "a stranger"))
	}
	assert.Len(t, two.Players(), maxRecent+3)
	muted, _ := two.Find([32]byte{1})
	assert.Equal(t, Player{Key: [32]byte{1}, Name: "'\"\\", Muted: true}, muted)
}

func TestAFriendBeyondTheLimitIsRefused(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	var friends []Player
	for number := range byte(wire.MaxFriends) {
		friends = append(friends, Player{Key: [32]byte{number}, Standing: Friend})
	}
	require.NoError(t, write(dir, friends))
	book, _ := Open(dir)
	require.ErrorContains(t, book.Change([32]byte{0, 1}, "", func(p *Player) { p.Standing = Friend }), "remove one first")
	assert.Equal(t, friends, book.Players())
}
