package netplay_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback/replay"
)

// scriptedRelay welcomes one client, and answers its Return with the given message. Every message of the
// client's is also answered with a Live packet, which is read by the match's id.
func scriptedRelay(socket net.PacketConn, answer string) {
	identity, _ := wire.NewIdentity(netplay.Key{1})
	var handshake *wire.Answerer
	var channel *wire.Channel
	var client net.Addr
	send := func(kind wire.Kind, payload []byte) {
		_, _ = socket.WriteTo(channel.Encrypt(nil, kind, payload), client)
	}
	stream := wire.NewStream(wire.MaxMessageBytes, func(payload []byte) { send(wire.KindStream, payload) })
	for buffer := make([]byte, wire.MaxDatagramBytes); ; {
		size, from, err := socket.ReadFrom(buffer)
		if err != nil {
			return
		}
		switch datagram := buffer[:size]; wire.KindOf(datagram) {
		case wire.KindInit:
			handshake, _ = wire.Answer(identity, datagram)
			_, _ = socket.WriteTo(handshake.Response(), from)
		case wire.KindFinish:
			channel, _ = handshake.Complete(datagram)
			client = from
		case wire.KindStream:
			payload, _, _ := channel.Decrypt(nil, datagram)
			_ = stream.Receive(payload, func(data []byte) {
				if message, _ := wire.ParseMessage(data); message.Hello != nil {
					_ = stream.Send([]byte(`{"welcome":{}}`))
				} else if message.Return != nil {
					_ = stream.Send([]byte(answer))
				}
			})
			send(wire.KindLive, []byte("abab\x00"))
		default:
			stream.Tick()
		}
	}
}

// dialWithJournal connects to a scriptedRelay, with a journal of a match that has that id.
func dialWithJournal(t *testing.T, matchID, answer string) (unfinished bool, err error) {
	t.Helper()
	var opening bytes.Buffer
	_, err = replay.NewWriter(&opening, replay.Header{Game: "test", Players: make([]string, 2)})
	require.NoError(t, err)
	encoded, err := json.Marshal(opening.Bytes())
	require.NoError(t, err)
	journal := filepath.Join(t.TempDir(), "journal")
	require.NoError(t, os.WriteFile(journal, fmt.Appendf(nil, `{"version":1,"began":{"match":1,"id":%q},"opening":%s}`+"\n", matchID, encoded), 0o600))

	var network netsim.Network
	socket, err := network.ListenPacket("192.0.2.1:7777")
	require.NoError(t, err)
	defer socket.Close() //nolint:errcheck // it is in memory
	go scriptedRelay(socket, answer)
	options := netplay.Options{Game: "test", ListenPacket: func(string) (net.PacketConn, error) { return network.ListenPacket("198.51.100.1:0") }}
	relay, err := netplay.DialRelay(t.Context(), "192.0.2.1:7777", options, netplay.RelayConfig{Journal: journal})
	if err != nil {
		return false, err
	}
	_, unfinished = relay.Unfinished()
	return unfinished, relay.Close()
}

func TestAMalformedBeganIsAnErrorAndNoPanic(t *testing.T) {
	for answer, want := range map[string]string{
		`{"began":{"match":1,"refusal":"no","id":"ab"}}`: "the relay broke the protocol",
		`{"began":{"match":1,"refusal":"no"}}`:           "refused a match that had begun",
	} {
		synctest.Test(t, func(t *testing.T) {
			_, err := dialWithJournal(t, strings.Repeat("ab", 16), answer)
			require.ErrorIs(t, err, netplay.ErrDisconnected)
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestAJournalWithAShortMatchIDIsPassedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unfinished, err := dialWithJournal(t, "ab", "{}")
		require.NoError(t, err)
		assert.False(t, unfinished)
	})
}

func TestARelayOfTheFirstReleaseIsSaidToBeTooOldForGroups(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network netsim.Network
		socket, err := network.ListenPacket("192.0.2.1:7777")
		require.NoError(t, err)
		defer socket.Close() //nolint:errcheck // it is in memory
		go scriptedRelay(socket, "")
		options := netplay.Options{Game: "test", ListenPacket: func(string) (net.PacketConn, error) { return network.ListenPacket("192.0.2.2:0") }}
		noTCP := func(context.Context, string) (net.Conn, error) { return nil, net.ErrClosed }
		relay, err := netplay.DialRelay(t.Context(), "192.0.2.1:7777", options, netplay.RelayConfig{DialTCP: noTCP})
		require.NoError(t, err)
		defer relay.Close() //nolint:errcheck // it is done with
		_, err = relay.JoinGroup(t.Context(), "", netplay.GroupConfig{Seats: 2, Open: tally(new([]string))})
		require.ErrorIs(t, err, netplay.ErrRefused)
		assert.ErrorContains(t, err, "too old for groups")
	})
}
