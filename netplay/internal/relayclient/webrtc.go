package relayclient

import (
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/wire"
)

// A browser connects by WebSocket, and then opens a data channel, which plays the part that UDP does for other
// clients: see udpTrial. Its WebSocket stays open, so that it can take over before the relay counts as lost.

const (
	// In a match the WebSocket takes over after this silence beyond a round trip. It is short of matchSilence, after
	// which a search would start.
	webRTCSilence = 800 * time.Millisecond
	// Some probes must have had no echo too, or else it is only that the browser has not let us run.
	webRTCLostProbes = 2
	// webRTCUnusedTime is how long a data channel is kept without carrying a trial. One whose address has changed
	// never will.
	webRTCUnusedTime = 3 * tryUDPSpacing
	// The wait before the next offer doubles, between these times, with each channel that was never used.
	webRTCFirstRetry = 2 * time.Second
	webRTCLastRetry  = time.Minute
	// standbySpacing is how often the idle WebSocket is probed, so that neither the relay nor a proxy closes it.
	standbySpacing = 5 * time.Second
)

var errOfferRefused = errors.New("the relay gives no data channel just now")

// webRTC is the one data channel that a client may have.
type webRTC struct {
	attempt int                // numbers the offers
	hangUp  func()             // from the start of an attempt to its end
	answer  *wire.WebRTCAnswer // to this attempt
	channel carrier.Carrier    // nil until it is open
	// usefulAt is when the channel opened, or was last in use.
	usefulAt time.Duration

	retryAt, retryWait time.Duration
	standbyAt          time.Duration // when the WebSocket is next probed
}

func (m *machine) onWebRTC() bool { return m.remote == carrier.ViaWebRTC }

// tendWebRTC opens a data channel, gives it up, or leaves it for the WebSocket, as is due.
func (m *machine) tendWebRTC() {
	w, now := &m.webRTC, m.link.Now()
	switch {
	case m.onWebRTC():
		w.usefulAt, w.retryWait = now, 0
		m.keepWebSocketReady()
	case w.channel != nil && now-w.usefulAt > webRTCUnusedTime:
		w.hangUp()
	case w.hangUp == nil && now >= w.retryAt && m.mayOfferWebRTC():
		w.attempt++
		w.answer = nil
		w.hangUp = m.system.openWebRTC(w.attempt, m.current.url)
	}
}

func (m *machine) mayOfferWebRTC() bool {
	return m.config.DialWebRTC != nil && m.phase == connected && m.welcomed() && m.welcome.Features.Has(wire.FeatureWebRTC)
}

func (m *machine) keepWebSocketReady() {
	now := m.link.Now()
	m.wantWebSocket()
	switch {
	case m.webSocket.phase != webSocketOpen || m.webSocket.url != m.current.url:
	case m.webRTCFailed():
		m.leaveWebRTC()
	case now >= m.webRTC.standbyAt:
		m.webRTC.standbyAt = now + standbySpacing
		m.link.Write(m.link.Encrypt(wire.KindProbe, wire.Probe{Path: wire.TrialPath, Sent: now}.Append(nil)), carrier.ViaWebSocket)
	}
}

func (m *machine) webRTCFailed() bool {
	silent := m.membership.inMatch() && m.silence() > webRTCSilence+m.rtt
	return m.probesSinceEcho >= webRTCLostProbes && (silent || m.unheard())
}

func (m *machine) leaveWebRTC() {
	m.remote, m.probeAt = carrier.ViaWebSocket, 0
	m.webSocket.openedAt = m.link.Now() // it gets as long to bring an echo as a new one
}

// dropWebRTC is for a new connection to a relay, as a data channel belongs to the one that it was offered on.
func (m *machine) dropWebRTC() {
	if m.webRTC.hangUp != nil {
		m.webRTC.hangUp()
	}
	m.webRTC = webRTC{attempt: m.webRTC.attempt + 1}
}

func (m *machine) handleWebRTCAnswer(answer *wire.WebRTCAnswer) {
	if answer.Attempt == m.webRTC.attempt {
		m.webRTC.answer = answer
	}
}

func (m *machine) webRTCOpened(attempt int, channel carrier.Carrier) {
	if w := &m.webRTC; attempt == w.attempt {
		w.channel, w.usefulAt = channel, m.link.Now()
		m.trial.nextAt = 0
		m.link.Wake()
	}
}

func (m *machine) webRTCEnded(attempt int) {
	w := &m.webRTC
	if attempt != w.attempt {
		return
	}
	w.hangUp, w.channel = nil, nil
	w.retryWait = min(max(2*w.retryWait, webRTCFirstRetry), webRTCLastRetry)
	w.retryAt = m.link.Now() + w.retryWait
	if m.onWebRTC() {
		m.leaveWebRTC()
	}
	m.link.Wake()
}

func (c *Client) openWebRTC(attempt int, relay string) (hangUp func()) {
	return c.runCarrier(func(ctx context.Context) {
		channel, err := c.dialWebRTC(ctx, relay, func(ctx context.Context, offer wire.WebRTCOffer) (*wire.WebRTCAnswer, error) {
			offer.Attempt = attempt
			return c.signal(ctx, &offer)
		})
		if err == nil {
			c.loop.Do(func(m *machine) { m.webRTCOpened(attempt, channel) })
			_ = channel.Receive(c.loop.Deliver) // the WebSocket takes over, whatever the cause
			_ = channel.Close()                 // it has failed already
		}
		c.loop.Do(func(m *machine) { m.webRTCEnded(attempt) })
	})
}

func (c *Client) signal(ctx context.Context, offer *wire.WebRTCOffer) (answer *wire.WebRTCAnswer, err error) {
	c.loop.Do(func(m *machine) {
		if offer.Attempt == m.webRTC.attempt { // otherwise this is another connection, and ctx has ended
			m.link.Post(wire.Message{WebRTCOffer: offer})
		}
	})
	err = c.loop.Await(ctx, func(m *machine) bool {
		answer = m.webRTC.answer
		return answer != nil && answer.Attempt == offer.Attempt
	})
	if err == nil && answer.Refused() {
		err = errOfferRefused
	}
	return answer, err
}
