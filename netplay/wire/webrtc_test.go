package wire

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWebRTCMessagesArePinned(t *testing.T) {
	fingerprint := make([]byte, 32)
	requirePinned(t, "v1-webrtc.jsonl", []Message{
		{WebRTCOffer: &WebRTCOffer{Attempt: 1, Fingerprint: fingerprint, Host: "example.org"}},
		{WebRTCAnswer: &WebRTCAnswer{
			Attempt: 1, Ufrag: "abcd", Password: "e+/1", Fingerprint: fingerprint, Port: 7777,
			Resolved: []netip.Addr{netip.MustParseAddr("192.0.2.1")}, Own: []netip.Addr{netip.MustParseAddr("2001:db8::1")},
		}},
		{WebRTCAnswer: &WebRTCAnswer{Attempt: 2}},
	})
}

func TestMalformedWebRTCMessagesAreRefused(t *testing.T) {
	fingerprint := make([]byte, 32)
	for name, message := range map[string]Message{
		"a short fingerprint": {WebRTCOffer: &WebRTCOffer{Fingerprint: fingerprint[1:]}},
		"a second line":       {WebRTCAnswer: &WebRTCAnswer{Ufrag: "a\r\nb", Fingerprint: fingerprint}},
		"too many addresses":  {WebRTCAnswer: &WebRTCAnswer{Own: make([]netip.Addr, MaxWebRTCAddresses+1)}},
	} {
		data, err := message.Encode()
		require.NoError(t, err)
		_, err = ParseMessage(data)
		assert.ErrorIs(t, err, ErrDamaged, name)
	}
}
