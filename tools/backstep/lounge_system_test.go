//go:build system

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/tools/internal/runner"
)

func TestThreeCommandsRotateInALoungeAndEachLeavesAfterItsMatches(t *testing.T) {
	t.Parallel()
	address, dirs := startRelay(t), []string{t.TempDir(), t.TempDir(), t.TempDir()}
	var players []*process
	for _, dir := range dirs {
		p := playAt(t, address, dir, "--room", "dojo", "--lounge", "--matches", "2", "--frames", "60")
		p.await(t, "room: DOJO")
		players = append(players, p)
	}
	var last []runner.Result
	for i, p := range players {
		last = append(last, lastLine[runner.Result](t, 0, p.wait()))
		assert.Equal(t, "valid", last[i].Verdict)
		replays, err := filepath.Glob(filepath.Join(dirs[i], "replays", "*"))
		require.NoError(t, err)
		assert.Len(t, replays, 2)
		assert.Contains(t, replays, last[i].Replay)
	}
	assert.Equal(t, last[0].MatchID, last[2].MatchID, "after two draws the first meets the third")
}

// regular is a profile that has been to the relay before.
type regular struct {
	dir, name string
	key       [32]byte
}

func newRegular(t *testing.T, name, address string) regular {
	t.Helper()
	dir := profile.Dir(t.TempDir())
	opened, err := dir.Open()
	require.NoError(t, err)
	identity, err := wire.NewIdentity(opened.Key)
	require.NoError(t, err)
	require.NoError(t, opened.Close())
	require.NoError(t, dir.WriteSettings(fmt.Appendf(nil, "version = 1\n[online]\nname = %q\nrelay = %q\n", name, address)))
	return regular{string(dir), name, identity.PublicKey()}
}

func (r regular) befriend(t *testing.T, friend regular) {
	t.Helper()
	text := fmt.Appendf(nil, "[[player]]\nkey = '%x'\nname = %q\nstanding = 'friend'\n", friend.key, friend.name)
	require.NoError(t, os.WriteFile(filepath.Join(r.dir, "friends.toml"), text, 0o600))
}

func TestThreeWindowsRotateInALoungeToWhichOneInvitesAFriend(t *testing.T) {
	t.Parallel()
	address, assets := startRelay(t), shortRounds(t)
	regulars := []regular{newRegular(t, "Ann", address), newRegular(t, "Bo", address), newRegular(t, "Cy", address)}
	regulars[0].befriend(t, regulars[1])
	regulars[1].befriend(t, regulars[0])
	var windows []desktop
	for _, r := range regulars {
		display := newScreenOfSize(t, "320x180") // three are drawn at once, in software
		windows = append(windows, desktop{spawn(t, display.display, "--profile", r.dir, "--assets", assets), t, display})
	}
	for _, d := range windows {
		d.skipLessons()
		d.goTo("Down", "Online")
		d.key("Return", "screen: online")
	}
	ann, bo, cy := windows[0], windows[1], windows[2]
	for _, d := range []desktop{ann, cy} {
		d.goTo("Down", "Lounges")
		d.key("Return", "screen: lounges")
	}
	ann.key("Return", "screen: new lounge")
	code := ann.key("Return", "room: ")
	ann.await(t, "screen: lobby")
	ann.key("Return", "ready to play")
	ann.goTo("Up", "Invite a friend")
	ann.key("Return", "screen: invite")
	ann.key("Return", "You have invited Bo")
	bo.await(t, "screen: invitation")
	assert.Equal(t, code, bo.key("Return", "room: "))
	bo.await(t, "screen: lobby")
	for row := ""; row != "Lounge "+code; { // the list may be a second behind
		row = cy.key("Down", "row: ")
	}
	cy.key("Return", "screen: lobby")
	ann.await(t, "order: Ann, Bo, Cy")

	cy.key("Return", "ready to play")
	bo.key("Return", "screen: online fight")
	cy.await(t, "screen: watching")
	bo.await(t, "screen: online results")
	bo.key("Return", "ready to play")
	assert.Equal(t, "Bo, Cy, Ann", cy.await(t, "order: "), "after a draw, whoever was seated first leaves")
	ann.await(t, "screen: online results")
	ann.key("Escape", "screen: watching")
	assert.Equal(t, "valid", cy.await(t, "verdict: "))
	for _, d := range windows {
		require.NoError(t, d.command.Process.Signal(os.Interrupt))
		out := d.wait()
		require.Zero(t, out.status, out.stderr)
	}
}
