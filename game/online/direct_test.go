package online_test

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
)

func ExampleDescribeWait() {
	fmt.Println(online.DescribeWait(netplay.Room{Code: "DOJO", Notice: "Your opponent left."}))
	// Output: Waiting for an opponent in room DOJO. Your opponent left.
}

// hearNotes returns a host's room and error after a guest has sent it those notes, and left.
func hearNotes(t *testing.T, notes ...string) (room netplay.Room, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var network netsim.Network
		at := func(host string) netplay.Options {
			return netplay.Options{Game: "test", ListenPacket: func(port string) (net.PacketConn, error) { return network.ListenPacket(host + port) }}
		}
		listener, listenErr := netplay.Listen(":7000", at("192.0.2.1"))
		require.NoError(t, listenErr)
		guest, dialErr := netplay.Dial(t.Context(), "192.0.2.1:7000", at("192.0.2.2"))
		require.NoError(t, dialErr)
		host, acceptErr := listener.Accept(t.Context())
		require.NoError(t, acceptErr)
		left := make(chan error)
		go func() {
			for _, note := range notes {
				_, _ = guest.Exchange(context.Background(), []byte(note)) // the host's view is the one tested
			}
			left <- guest.Close()
		}()
		venue := online.Direct(host, "Host")
		_, _, err = venue.Await(t.Context())
		room = venue.Room()
		require.NoError(t, <-left)
		require.NoError(t, venue.Close())
	})
	return room, err
}

func TestADirectOpponentsChatIsCleanedAndBounded(t *testing.T) {
	var notes []string
	for range 150 {
		notes = append(notes, `{"ready": true, "chat": "\u001b[2J`+strings.Repeat("x", 300)+`"}`)
	}
	room, err := hearNotes(t, notes...)
	require.ErrorIs(t, err, netplay.ErrDisconnected, "one side's readiness starts nothing")
	require.Len(t, room.Chat, 100)
	assert.Equal(t, "\ufffd[2J"+strings.Repeat("x", 196), room.Chat[0].Text)
}

func TestANoteThatCannotBeReadIsARefusal(t *testing.T) {
	_, err := hearNotes(t, `{"ready": 7`)
	assert.ErrorIs(t, err, netplay.ErrRefused)
}
