package carrier

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall/js"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// webRTCDialTime allows for three handshakes, ICE's, DTLS's and SCTP's, on a link that loses packets.
	webRTCDialTime = 10 * time.Second
	// webRTCBufferedBytes is small because a datagram that has waited long is of no use.
	webRTCBufferedBytes = 32 << 10
)

// SystemWebRTC is the browser's, or nil if it has none.
func SystemWebRTC() DialWebRTC {
	if js.Global().Get("RTCPeerConnection").Type() != js.TypeFunction {
		return nil
	}
	return dialWebRTC
}

func dialWebRTC(ctx context.Context, relay string, signal Signal) (Carrier, error) {
	var peer, object js.Value
	if err := catch(func() {
		peer = js.Global().Get("RTCPeerConnection").New()
		options := map[string]any{"negotiated": true, "id": wire.WebRTCStream, "ordered": false, "maxRetransmits": 0}
		object = peer.Call("createDataChannel", "backstep", options)
	}); err != nil {
		return nil, err
	}
	channel := newBrowserChannel(object, ViaWebRTC, webRTCBufferedBytes)
	channel.listen(peer, "iceconnectionstatechange", func(js.Value) {
		if peer.Get("iceConnectionState").String() == "failed" {
			_ = channel.Close() // it never fails
		}
	})
	channel.cleanUps = append(channel.cleanUps, func() { peer.Call("close") })

	dialing, stop := context.WithTimeout(ctx, webRTCDialTime)
	defer stop()
	if err := negotiate(dialing, peer, relay, signal); err != nil {
		return nil, errors.Join(err, channel.Close())
	}
	return channel.awaitOpen(ctx, dialing)
}

func negotiate(ctx context.Context, peer js.Value, relay string, signal Signal) error {
	if err := await(ctx, peer.Call("setLocalDescription")); err != nil {
		return err
	}
	offer, mid, err := parseOffer(peer.Get("localDescription").Get("sdp").String(), relay)
	if err != nil {
		return err
	}
	answer, err := signal(ctx, offer)
	if err != nil {
		return err
	}
	description := map[string]any{"type": "answer", "sdp": describeAnswer(answer, mid)}
	if err := await(ctx, peer.Call("setRemoteDescription", description)); err != nil {
		return err
	}
	// They are added one by one, so that a browser which refuses a name still takes the rest.
	for _, candidate := range candidates(answer, relay) {
		_ = await(ctx, peer.Call("addIceCandidate", map[string]any{"candidate": candidate, "sdpMid": mid}))
	}
	return nil
}

// describeAnswer writes the relay's session description. It has no candidates yet.
func describeAnswer(answer *wire.WebRTCAnswer, mid string) string {
	return strings.Join([]string{
		"v=0", "o=- 0 0 IN IP4 0.0.0.0", "s=-", "t=0 0", "a=ice-lite", "a=group:BUNDLE " + mid,
		"m=application 9 UDP/DTLS/SCTP webrtc-datachannel", "c=IN IP4 0.0.0.0", "a=mid:" + mid,
		"a=ice-ufrag:" + answer.Ufrag, "a=ice-pwd:" + answer.Password,
		"a=fingerprint:sha-256 " + strings.ReplaceAll(fmt.Sprintf("% X", answer.Fingerprint), " ", ":"),
		"a=setup:passive", "a=sctp-port:5000", "a=max-message-size:" + strconv.Itoa(wire.MaxDatagramBytes), "",
	}, "\r\n")
}
