//go:build system && linux

package nattest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/lanhost"
	"github.com/backstep/backstep/rollback/replay"
)

// searchLAN is a role. It prints what it has found whenever that changes.
func searchLAN([]string) error {
	search := online.SearchLAN()
	for last := ""; ; time.Sleep(20 * time.Millisecond) {
		line, err := json.Marshal(search.Found())
		if err != nil {
			return err
		}
		if string(line) != last {
			last = string(line)
			fmt.Println(last)
		}
	}
}

// hostRelay is a role, whose arguments are a folder, a game and a name. It hosts as a game would, on the default address.
func hostRelay(args []string) error {
	game := relay.Game{Name: args[1], Open: func(replay.Header) (relay.Simulation, error) { return relay.Simulation{}, errors.ErrUnsupported }}
	host, err := lanhost.Start(lanhost.Config{Dir: args[0], Game: game, Name: args[2], Hidden: args[2] == "Hidden"})
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "hosting at", host.FriendAddresses())
	time.Sleep(waitLimit)
	return host.Close()
}

func TestSystemHostsAndRelaysAppearOnTheirOwnLANWhileTheyCanBeJoined(t *testing.T) {
	requireNamespaces(t)
	bin := buildCommands(t)
	ctx, cancel := context.WithTimeout(interruptible(t), waitLimit)
	defer cancel()
	n := newNetwork(t)
	hosts, elsewhere := n.addSite(portRestricted, 3), n.addSite(portRestricted, 1)[0]
	n.awaitLinks()

	serve := func(space namespace, flags ...string) {
		args := []string{filepath.Join(bin, "backstep-relay"), "serve", "--admin", "127.0.0.1:0", "--data", t.TempDir()}
		start(ctx, t, space, append(args, flags...)...).await("msg=serving")
	}
	play := func(space namespace, flags ...string) *process {
		return start(ctx, t, space, append([]string{filepath.Join(bin, "backstep"), "play", "--headless", "--profile", t.TempDir()}, flags...)...)
	}
	hostInGame := func(space namespace, game, name string) *process {
		return start(ctx, t, space, os.Args[0], roleFlag, "host-relay", t.TempDir(), game, name)
	}
	// Those that must not appear start first, so they have had at least as long to answer as the others.
	serve(hosts[0], "--listen", "127.0.0.1:7001")
	serve(hosts[0], "--listen", ":7002", "--no-lan")
	play(hosts[1], "--listen", "127.0.0.1:7003").await("listening on")
	play(hosts[1], "--listen", ":7004", "--no-lan").await("listening on")
	play(elsewhere, "--listen", ":7005").await("listening on")
	hostInGame(hosts[1], "tug", "Another game").await("hosting at [192.168.1.3:7777]")
	hostInGame(hosts[1], fight.GameID, "Hidden").await("hosting at [192.168.1.3:") // on a free port
	hostInGame(hosts[2], fight.GameID, "Attic")
	serve(hosts[0], "--listen", ":7777", "--region", "Basement")
	play(hosts[1], "--listen", "192.168.1.3:7000", "--name", "やすい")
	play(hosts[2], "--listen", ":7000")

	inGame := online.Nearby{Relay: true, Name: "Attic", Address: "192.168.1.4:7777"}
	server := online.Nearby{Relay: true, Name: "Basement", Address: "192.168.1.2:7777"}
	host := online.Nearby{Name: "やすい", Address: "192.168.1.3:7000"}
	sameMachine := online.Nearby{Name: "192.168.1.4", Address: "192.168.1.4:7000"}
	searcher := start(ctx, t, hosts[2], os.Args[0], roleFlag, "search-lan")
	awaitList := func(want ...online.Nearby) {
		line, err := json.Marshal(want)
		require.NoError(t, err)
		searcher.awaitOutput("stdout", func(text string) bool { return strings.HasSuffix(text, string(line)+"\n") })
	}
	awaitList(sameMachine, inGame, server, host)
	play(hosts[2], "--connect", host.Address)
	awaitList(sameMachine, inGame, server)

	for line := range strings.Lines(searcher.read("stdout")) {
		var found []online.Nearby
		require.NoError(t, json.Unmarshal([]byte(line), &found))
		assert.Empty(t, slices.DeleteFunc(found, func(n online.Nearby) bool { return n == inGame || n == server || n == host || n == sameMachine }))
	}
}
