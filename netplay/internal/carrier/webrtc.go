package carrier

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/backstep/backstep/netplay/wire"
)

// DialWebRTC opens a data channel to the relay whose WebSocket has that URL. The channel is unordered and
// resends nothing, and ends when ctx does.
type DialWebRTC func(ctx context.Context, relay string, signal Signal) (Carrier, error)

// Signal takes an offer to the relay by another carrier, and waits for an answer that is not a refusal.
type Signal func(ctx context.Context, offer wire.WebRTCOffer) (*wire.WebRTCAnswer, error)

// parseOffer takes from a browser's session description what the relay needs, and the id that the answer must repeat.
func parseOffer(description, relay string) (offer wire.WebRTCOffer, mid string, err error) {
	for line := range strings.Lines(description) {
		line = strings.TrimSpace(line)
		if digits, ok := strings.CutPrefix(line, "a=fingerprint:sha-256 "); ok {
			offer.Fingerprint, err = hex.DecodeString(strings.ReplaceAll(digits, ":", ""))
		} else if id, ok := strings.CutPrefix(line, "a=mid:"); ok {
			mid = id
		}
	}
	if err != nil || len(offer.Fingerprint) != 32 || mid == "" {
		return offer, "", errors.New("the browser's offer has no SHA-256 fingerprint, or no data channel")
	}
	offer.Host, _ = dialledAt(relay)
	return offer, mid, nil
}

// candidates lists where the relay's UDP port may be. A relay behind a NAT does not know its address, so the host
// that was dialled comes first. It is tried at the port that was dialled, which is right behind a mapped port, and
// at the relay's own, which is right behind a TLS proxy.
func candidates(answer *wire.WebRTCAnswer, relay string) (lines []string) {
	host, dialledPort := dialledAt(relay)
	var seen []string
	add := func(host string, ports ...uint16) {
		for _, port := range ports {
			if target := fmt.Sprint(host, " ", port); !slices.Contains(seen, target) {
				const hostPriority = 126<<24 | 0xffff<<8 | 255 // RFC 8445, section 5.1.2
				seen = append(seen, target)
				lines = append(lines, fmt.Sprintf("candidate:%d 1 udp %d %s typ host", len(seen), hostPriority-len(seen)<<8, target))
			}
		}
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	add(host, dialledPort, answer.Port)
	text := func(address netip.Addr) string { return address.WithZone("").String() } // a zone may be any text
	for _, address := range answer.Resolved {
		add(text(address), dialledPort, answer.Port)
	}
	for _, address := range answer.Own {
		add(text(address), answer.Port)
	}
	return lines
}

func dialledAt(relay string) (host string, port uint16) {
	link, err := url.Parse(relay)
	if err != nil {
		return "", 0
	}
	usualPort := "80"
	if link.Scheme == "wss" {
		usualPort = "443"
	}
	number, _ := strconv.ParseUint(cmp.Or(link.Port(), usualPort), 10, 16) // the WebSocket has connected to it
	return link.Hostname(), uint16(number)
}
