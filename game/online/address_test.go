package online

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
)

func TestARelaysAddressIsTakenAsPasted(t *testing.T) {
	for text, want := range map[string]Place{
		"example.org":                                              {Relay: "example.org:7777"},
		"example.org/":                                             {Relay: "example.org:7777"},
		"2001:db8::1":                                              {Relay: "[2001:db8::1]:7777"},
		"[2001:db8::1]":                                            {Relay: "[2001:db8::1]:7777"},
		"http://example.org:7777":                                  {Relay: "example.org:7777"},
		"HTTP://example.org/ladder?page=2":                         {Relay: "example.org:80"},
		"https://example.org/":                                     {Relay: "wss://example.org"},
		"http://[2001:db8::1]:81/play/#room=do-jo":                 {Relay: "[2001:db8::1]:81", Code: "DOJO"},
		"https://example.org:8443/play/#watch=DO%20JO":             {Relay: "wss://example.org:8443", Code: "DOJO", Watch: true},
		"example.org:7777/play/#room=DOJO":                         {Relay: "example.org:7777", Code: "DOJO"},
		" <http://example.org:7777/play/#room=DOJO>.\r\n":          {Relay: "example.org:7777", Code: "DOJO"},
		"Your friend enters room DOJO at the relay example.org:81": {Relay: "example.org:81", Code: "DOJO"},
		"Your friend enters room DOJO at the relay wss://a.org/ws": {Relay: "wss://a.org/ws", Code: "DOJO"},
		"ｍｙーｒｅｌａｙ。ｏｒｇ：７７７７":                                        {Relay: "my-relay.org:7777"},
		"\ufeff“192.0.2.1\u200b:7777”\u200e\u3000":                 {Relay: "192.0.2.1:7777"},
		"ｈｔｔｐ：／／ａ．ｏｒｇ：８１／ｐｌａｙ／＃ｒｏｏｍ＝ｄｏｊｏ": {Relay: "a.org:81", Code: "DOJO"},
	} {
		place, err := ParseRelay(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, place, text)
	}
}

func TestALinkIsFoundInAMessageAndMayNameAMatch(t *testing.T) {
	const id = "00112233445566778899aabbccddeeff"
	room, match := Place{Relay: "a.org:81", Code: "DOJO"}, Place{Relay: "a.org:81", Watch: true, MatchID: id}
	for text, want := range map[string]Place{
		"join me (http://a.org:81/play/#room=dojo) now!":          room,
		"http://a.org:81/play/#room=dojo come and play":           room,
		"来てhttp://a.org:81/play/?from=chat#Room=dojo?":            room,
		"Ann: Your friend enters room DOJO at the relay a.org:81": room,
		"http://a.org:81/play/#match=" + strings.ToUpper(id):      match,
		"a.org:81/matches/" + id + "/":                            match,
	} {
		place, err := ParseRoom(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, place, text)
	}
	_, err := ParseRoom("http://a.org:81/play/#match=" + id[:20])
	assert.ErrorContains(t, err, "cut short")
}

func TestAnAddressThatTheReleaseTookKeepsItsSpelling(t *testing.T) {
	for _, address := range []string{
		"Example.org:7777", "example.org.:07777", ":7777", "[::1]:7777", "[fe80::1%Ethernet 2]:7777",
		"ws://example.org", "ws://example.org:7777/", "WSS://example.org/relay/ws?key=1",
	} {
		place, err := ParseRelay(address)
		require.NoError(t, err)
		assert.Equal(t, Place{Relay: address}, place)
	}
}

func TestWhatIsNoAddressIsRefusedWithAdvice(t *testing.T) {
	for text, advice := range map[string]string{
		"\u200b": "such as example.org", "two words": "such as example.org", "http://": "such as example.org", "やすい": "such as example.org",
		"example.org:port": "the port must be", "http://example.org:99999": "the port must be", "ftp://example.org": "begins with http://",
		"http://example.org/play/#room=é": "a room's code is",
	} {
		_, err := ParseRelay(text)
		assert.ErrorContains(t, err, advice, text)
	}
}

func TestACodeIsTakenAsPasted(t *testing.T) {
	for _, text := range []string{"ｄｏーｊｏ１", "DO\u200bJO\u00ad1\ufe0f", "「dojo 1」", "#room=dojo1", "`dojo1`."} {
		place, err := ParseRoom(text)
		require.NoError(t, err, text)
		assert.Equal(t, Place{Code: "DOJO1"}, place, text)
	}
	place, err := ParseRoom("http://example.org:7777/play/#room=dojo")
	require.NoError(t, err)
	assert.Equal(t, Place{Relay: "example.org:7777", Code: "DOJO"}, place)
	_, err = ParseRoom("http://example.org:7777/play/")
	assert.ErrorContains(t, err, "names no room")
}

func TestAHostsAddressIsTakenAsPasted(t *testing.T) {
	for _, text := range []string{"192.0.2.1", "１９２．０．２．１：７０００", "On your network a friend joins 192.0.2.1:7000"} {
		address, err := ParseHost(text)
		require.NoError(t, err, text)
		assert.Equal(t, "192.0.2.1:7000", address, text)
	}
}

func TestAFlowsOwnInvitationLeadsToItsRoom(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		first := x.start(Room, func(config *Config) {
			config.Address, config.Code = "１９２．０．２．１", "ｄｏ\u200bｊｏ"
		})
		x.until(func() bool { return first.Invitation() != "" })
		friend := x.start(Room, func(config *Config) { config.Address, config.Code = first.Invitation(), "" })
		x.until(friend.HasOpponent)
		assert.Equal(t, "DOJO", friend.Room().Code)
	})
}

func TestAPinnedKeyHoldsHoweverTheRelayIsSpelt(t *testing.T) {
	for _, pinnedAs := range []string{relayAddress, "ws://" + relayAddress, "WS://" + relayAddress + "/socket"} {
		withRelay(t, func(t *testing.T, x *fixture) {
			dir := profile.Dir(t.TempDir())
			require.NoError(t, dir.PinRelay(pinnedAs, [32]byte{7}))
			byLink := func(config *Config) { config.Address, config.Profile = "http://"+relayAddress+"/play/#room=dojo", dir }
			refused := x.start(Room, byLink)
			x.until(func() bool { return refused.Phase != Connecting })
			require.ErrorIs(t, refused.Err, netplay.ErrKeyChanged, pinnedAs)

			require.NoError(t, dir.ForgetRelay(refused.Address))
			trusting := x.start(Room, byLink)
			x.until(func() bool { return trusting.Phase != Connecting })
			assert.NoError(t, trusting.Err, pinnedAs)
		})
	}
}

func FuzzParseRelay(f *testing.F) {
	f.Add("http://[::1]:7777/play/#room=dojo")
	f.Add("Your friend enters room A at the relay ｂ")
	f.Fuzz(func(t *testing.T, text string) {
		if place, err := ParseRelay(text); err == nil {
			assert.NotEmpty(t, place.Relay)
		}
	})
}
