//go:build system && linux

package nattest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/online"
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
	// Those that must not appear start first, so they have had at least as long to answer as the others.
	serve(hosts[0], "--listen", "127.0.0.1:7001")
	serve(hosts[0], "--listen", ":7002", "--no-lan")
	play(hosts[1], "--listen", "127.0.0.1:7003").await("listening on")
	play(hosts[1], "--listen", ":7004", "--no-lan").await("listening on")
	play(elsewhere, "--listen", ":7005").await("listening on")
	serve(hosts[0], "--listen", ":7777", "--region", "Basement")
	play(hosts[1], "--listen", "192.168.1.3:7000", "--name", "やすい")
	play(hosts[2], "--listen", ":7000")

	relay := online.Nearby{Relay: true, Name: "Basement", Address: "192.168.1.2:7777"}
	host := online.Nearby{Name: "やすい", Address: "192.168.1.3:7000"}
	sameMachine := online.Nearby{Name: "192.168.1.4", Address: "192.168.1.4:7000"}
	searcher := start(ctx, t, hosts[2], os.Args[0], roleFlag, "search-lan")
	awaitList := func(want ...online.Nearby) {
		line, err := json.Marshal(want)
		require.NoError(t, err)
		searcher.awaitOutput("stdout", func(text string) bool { return strings.HasSuffix(text, string(line)+"\n") })
	}
	awaitList(sameMachine, relay, host)
	play(hosts[2], "--connect", host.Address)
	awaitList(sameMachine, relay)

	for line := range strings.Lines(searcher.read("stdout")) {
		var found []online.Nearby
		require.NoError(t, json.Unmarshal([]byte(line), &found))
		assert.Empty(t, slices.DeleteFunc(found, func(n online.Nearby) bool { return n == relay || n == host || n == sameMachine }))
	}
}
