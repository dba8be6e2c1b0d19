package menu

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/profile"
)

// fighterPack is a copy of wren, with more at the end of its fighter.toml.
func fighterPack(t *testing.T, name, more string) *pack.Pack {
	t.Helper()
	files := fstest.MapFS{}
	for _, file := range []string{"/fighter.toml", "/moves.toml", "/art.toml"} {
		data, err := fs.ReadFile(assets.FS(), "fighters/wren"+file)
		require.NoError(t, err)
		files[name+file] = &fstest.MapFile{Data: data}
	}
	files[name+"/fighter.toml"].Data = append(files[name+"/fighter.toml"].Data, more...)
	p, err := pack.Read(files, name)
	require.NoError(t, err)
	return p
}

func withLibrary(config *Config) {
	config.Packs = pack.OpenLibrary(config.Profile.Packs())
	config.Roster, _ = config.Packs.Stack().Roster()
}

func (c *testGame) drop(p *pack.Pack) {
	c.config.GivenReplays = func() []GivenReplay { return []GivenReplay{{Name: p.Name, Pack: p}} }
	c.wait(1)
	c.config.GivenReplays = nil
}

func TestADroppedPackIsInstalledAndCanBeSwitchedOffAndRemoved(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	h := testGameAt(t, dir, withLibrary).keyboardDevice()
	h.drop(fighterPack(t, "kit", ""))
	h.at("packs")
	assert.Contains(t, h.config.Roster.Fighters(), "kit")

	h.drop(fighterPack(t, "kit", "# newer"))
	rows := h.top().(*list).items(h.Game)
	assert.Equal(t, []string{"kit", "off", "kit-2", "on"}, []string{rows[0].label, rows[0].value, rows[1].label, rows[1].value})
	h.picture("packs")
	h.choose("kit-2")
	h.picture("pack")
	h.choose("Switch it off")
	assert.NotContains(t, h.config.Roster.Fighters(), "kit")
	h.choose("kit-2", "Remove it")
	assert.Len(t, pack.OpenLibrary(dir.Packs()).Entries, 1)

	h.drop(fighterPack(t, "zed", "?"))
	require.Len(t, h.alerts, 1)
	assert.Contains(t, h.alerts[0], "fighter.toml")
	h.picture("pack-broken")
	assert.NotContains(t, h.config.Roster.Fighters(), "zed")
}

func TestAPackDroppedOnAFightWaitsForTheMenus(t *testing.T) {
	h := testGameAt(t, profile.Dir(t.TempDir()), withLibrary).keyboardDevice()
	h.train()
	screen := h.top()
	h.drop(fighterPack(t, "aaa", ""))
	assert.Same(t, screen, h.top())
	assert.NotContains(t, h.config.Roster.Fighters(), "aaa")
	h.show(1)
	h.wait(1)
	assert.Contains(t, h.config.Roster.Fighters(), "aaa")
}

func TestAPlayerIsAskedForTheOpponentsPackAndUsesItOnlyInThatLobby(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		one, two := w.named("Ann", withLibrary), w.named("Bo", withLibrary)
		one.drop(fighterPack(t, "kit", ""))
		one.back()
		one.settings.Online.Fighter = "kit"
		one.choose("Online")
		two.enter("Enter a room", "dojo")
		one.enter("Enter a room", "dojo")
		two.await("lacking a pack")
		two.picture("online-pack-question")
		two.choose("Not now")
		two.wait(30)
		two.at("lobby")
		two.picture("online-pack-lacking")
		two.choose("Get their pack")
		two.until("the pack", func() bool { return two.lobby.Received != nil })
		assert.Equal(t, one.config.Art.Fighter("kit"), two.config.Art.Fighter("kit"))
		fightFirst(one, two)

		two.exitLobby()
		assert.NotContains(t, two.config.Roster.Fighters(), "kit")
		assert.Len(t, two.config.Packs.Entries, 1)
	})
}
