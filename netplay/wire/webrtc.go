package wire

import (
	"crypto/sha256"
	"net/netip"
	"strings"
)

const (
	// MaxWebRTCAddresses bounds each list of addresses in a WebRTCAnswer.
	MaxWebRTCAddresses = 4
	// WebRTCStream is the id of the one data channel, which both sides open without negotiating it.
	WebRTCStream = 0

	maxICEBytes = 256
)

// WebRTCOffer asks a relay for a data channel, in place of any that the client has. It needs FeatureWebRTC.
type WebRTCOffer struct {
	// Attempt comes back in the answer.
	Attempt int `json:"attempt"`
	// Fingerprint is the SHA-256 of the client's DTLS certificate.
	Fingerprint []byte `json:"fingerprint"`
	// Host is the name or number by which the client reached the relay.
	Host string `json:"host"`
}

// WebRTCAnswer has what a client needs of the relay's session description. With only an Attempt it is a refusal.
type WebRTCAnswer struct {
	Attempt int `json:"attempt"`
	// Ufrag and Password are the relay's for ICE, and Fingerprint the SHA-256 of its DTLS certificate.
	Ufrag       string `json:"ufrag,omitempty"`
	Password    string `json:"password,omitempty"`
	Fingerprint []byte `json:"fingerprint,omitempty"`
	// Port is the relay's UDP port as it knows it. A router or a container may map another to it.
	Port uint16 `json:"port,omitempty"`
	// Resolved are addresses of the offer's Host, for browsers that take no names. Own are those of the relay's machine.
	Resolved []netip.Addr `json:"resolved,omitempty"`
	Own      []netip.Addr `json:"own,omitempty"`
}

func (o *WebRTCOffer) valid() bool {
	return len(o.Fingerprint) == sha256.Size && len(o.Host) <= MaxAddressRunes
}

// Refused reports that the relay gives no data channel just now.
func (a *WebRTCAnswer) Refused() bool { return a.Ufrag == "" }

// valid lets in no text that could add a line to a session description.
func (a *WebRTCAnswer) valid() bool {
	if len(a.Resolved) > MaxWebRTCAddresses || len(a.Own) > MaxWebRTCAddresses {
		return false
	}
	return a.Refused() || isICEText(a.Ufrag) && isICEText(a.Password) && len(a.Fingerprint) == sha256.Size
}

func isICEText(text string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	return len(text) <= maxICEBytes && strings.Trim(text, allowed) == ""
}
