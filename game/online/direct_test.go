package online

import (
	"context"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
)

// receiveUpdates returns a host's room and error after a guest has sent it those updates, and left.
func receiveUpdates(t *testing.T, updates ...string) (room netplay.Room, err error) {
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
			for _, update := range updates {
				_, _ = guest.Exchange(context.Background(), []byte(update)) // the host's view is the one tested
			}
			left <- guest.Close()
		}()
		lobby := newDirectLobby(host, "Host")
		_, _, err = lobby.Await(t.Context())
		room = lobby.Room()
		require.NoError(t, <-left)
		require.NoError(t, lobby.Close())
	})
	return room, err
}

func TestADirectOpponentsChatIsCleanedAndBounded(t *testing.T) {
	var updates []string
	for range 150 {
		updates = append(updates, `{"ready": true, "chat": "\u001b[2J`+strings.Repeat("x", 300)+`"}`)
	}
	room, err := receiveUpdates(t, updates...)
	require.ErrorIs(t, err, netplay.ErrDisconnected, "one side's readiness starts nothing")
	require.Len(t, room.Chat, 100)
	assert.Equal(t, "\ufffd[2J"+strings.Repeat("x", 196), room.Chat[0].Text)
}

func TestAnUpdateThatCannotBeReadIsARefusal(t *testing.T) {
	_, err := receiveUpdates(t, `{"ready": 7`)
	assert.ErrorIs(t, err, netplay.ErrRefused)
}
