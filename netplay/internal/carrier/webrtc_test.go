package carrier

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/netplay/wire"
)

func TestTheDialledHostIsTriedFirstAtBothPorts(t *testing.T) {
	targets := func(relay string, answer wire.WebRTCAnswer) (all []string) {
		answer.Port = 7777
		for _, line := range candidates(&answer, relay) {
			all = append(all, strings.Join(strings.Fields(line)[4:], " "))
		}
		return all
	}
	one := func(text string) []netip.Addr { return []netip.Addr{netip.MustParseAddr(text)} }
	assert.Equal(t, []string{"192.0.2.1 7777 typ host"}, targets("ws://192.0.2.1:7777/socket", wire.WebRTCAnswer{Own: one("192.0.2.1")}))
	assert.Equal(t, []string{"127.0.0.1 9000 typ host", "127.0.0.1 7777 typ host"}, targets("ws://localhost:9000/socket", wire.WebRTCAnswer{}))
	assert.Equal(t,
		[]string{"example.org 443 typ host", "example.org 7777 typ host", "192.0.2.1 443 typ host", "192.0.2.1 7777 typ host", "2001:db8::1 7777 typ host"},
		targets("wss://example.org/socket", wire.WebRTCAnswer{Resolved: one("192.0.2.1"), Own: one("2001:db8::1%\r\na=x")}))
}

func TestAnOfferWithoutAFingerprintIsAnError(t *testing.T) {
	for _, description := range []string{"", "a=mid:0\r\na=fingerprint:sha-256 AB:CD\r\n", "a=mid:0\r\na=fingerprint:sha-256 no\r\n"} {
		_, _, err := parseOffer(description, "ws://example.org")
		assert.ErrorContains(t, err, "no SHA-256 fingerprint")
	}
}
