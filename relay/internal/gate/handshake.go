package gate

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"net/netip"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
)

const (
	// A cookie is good in the epoch that it was made in, and the next.
	cookieEpoch = 30 * time.Second
	// halfOpenLife is how long a handshake may take once the address is proven.
	halfOpenLife = 10 * time.Second
	maxHalfOpen  = 4096
	// maxSources bounds the addresses remembered, and sourceLife is how long an idle one is.
	maxSources = 1 << 16
	sourceLife = 5 * time.Minute
	// spareClients is how many may be connected beyond the limits, to be told that they are.
	spareClients = 256
)

// source is a proven address, or for IPv6 the /64 that one subscriber has.
type source struct {
	clients    atomic.Int32
	handshakes *rate.Limiter
	entries    *rate.Limiter
	usedAt     time.Time // the handshaker's alone
}

// SourceOf is the part of an address that limits apply to.
func SourceOf(address netip.Addr) netip.Prefix {
	address = address.Unmap().WithZone("")
	prefix, _ := address.Prefix(min(address.BitLen(), 64)) // the length is always in range
	return prefix
}

// halfOpen is a handshake that waits for its Finish.
type halfOpen struct {
	answerer *wire.Answerer
	init     string
	path     carrier.Path
	since    time.Time
}

// handshaker belongs to the goroutine of Run.
type handshaker struct {
	*Worker
	cookieSecret [32]byte
	byID         map[wire.ID]*halfOpen
	byInit       map[string]*halfOpen
	sources      map[netip.Prefix]*source
}

// Run answers handshakes until ctx ends.
func (g *Gate) Run(ctx context.Context, outbox *carrier.Outbox) {
	h := &handshaker{Worker: g.NewWorker(outbox), byID: map[wire.ID]*halfOpen{}, byInit: map[string]*halfOpen{}, sources: map[netip.Prefix]*source{}}
	_, _ = rand.Read(h.cookieSecret[:]) // never fails
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			h.expire(now)
		case next := <-g.handshakes:
			g.count(h.take(time.Now(), next.datagram, next.from))
		}
		g.halfOpen.Store(int64(len(h.byID)))
		h.Flush()
	}
}

func (h *handshaker) take(now time.Time, datagram []byte, from carrier.Path) drop {
	id, _ := wire.Addressee(datagram)
	client, _ := h.gate.clients.find(id)
	switch kind := wire.KindOf(datagram); {
	case kind == wire.KindInit:
		return h.takeInit(now, datagram, from)
	case kind == wire.KindFinish && h.byID[id] != nil:
		return h.takeFinish(now, datagram, from, h.byID[id])
	case kind.IsEncrypted() && client != nil:
		return h.receiveFrom(now, client, datagram, from)
	}
	return dropForeign
}

func (h *handshaker) cookie(address netip.AddrPort, at time.Time) []byte {
	mac := hmac.New(sha256.New, h.cookieSecret[:])
	mac.Write(address.AppendTo(binary.LittleEndian.AppendUint64(nil, uint64(at.UnixNano()/int64(cookieEpoch)))))
	return mac.Sum(nil)[:wire.CookieBytes]
}

// takeInit keeps nothing, and answers with fewer bytes than it got, until a cookie has come back.
func (h *handshaker) takeInit(now time.Time, init []byte, from carrier.Path) drop {
	cookie, err := wire.CookieOf(init)
	if errors.Is(err, wire.ErrVersion) {
		h.outbox.Send(wire.Reject(init, wire.ReasonVersion), from)
	}
	if err != nil {
		return dropFor(err)
	}
	fresh := h.cookie(from.Remote, now)
	if !from.Proven() && !hmac.Equal(cookie, fresh) && !hmac.Equal(cookie, h.cookie(from.Remote, now.Add(-cookieEpoch))) {
		h.outbox.Send(wire.AskForCookie(init, fresh), from)
		return kept
	}
	if repeated := h.byInit[string(init)]; repeated != nil {
		repeated.path = from
		h.outbox.Send(repeated.answerer.Response(), from)
		return kept
	}

	origin := h.source(now, from)
	if origin == nil || len(h.byID) >= maxHalfOpen {
		return dropFull
	}
	if !origin.handshakes.AllowN(now, 1) {
		return dropRate
	}
	answerer, err := wire.Answer(h.gate.identity, init)
	if err != nil {
		return dropFor(err)
	}
	if _, taken := h.gate.clients.find(answerer.ID()); taken {
		return dropFull // the next try draws another id
	}
	opened := &halfOpen{answerer: answerer, init: string(init), path: from, since: now}
	h.byID[answerer.ID()], h.byInit[opened.init] = opened, opened
	h.gate.clients.set(answerer.ID(), nil)
	h.outbox.Send(answerer.Response(), from)
	return kept
}

// source is nil if the address is new and there is no room for it.
func (h *handshaker) source(now time.Time, path carrier.Path) *source {
	prefix, limits := SourceOf(path.Remote.Addr()), h.gate.limits
	if h.sources[prefix] == nil && len(h.sources) < maxSources {
		// The bursts let everyone at a LAN party start at the same moment.
		h.sources[prefix] = &source{
			handshakes: rate.NewLimiter(rate.Limit(limits.Handshakes), 2*limits.ClientsPerAddress+limits.Handshakes),
			entries:    rate.NewLimiter(rate.Limit(limits.Entries), limits.ClientsPerAddress),
		}
	}
	origin := h.sources[prefix]
	if origin != nil {
		origin.usedAt = now
	}
	return origin
}

func (h *handshaker) takeFinish(now time.Time, finish []byte, from carrier.Path, opened *halfOpen) drop {
	g, origin := h.gate, h.source(now, opened.path)
	if origin == nil || g.clients.size()-len(h.byID) >= g.limits.Clients+spareClients {
		return dropFull
	}
	if !origin.handshakes.AllowN(now, 1) {
		return dropRate
	}
	channel, err := opened.answerer.Complete(finish)
	if err != nil {
		return dropFor(err)
	}
	client := &Client{
		Key: channel.PeerKey, id: opened.answerer.ID(), source: origin, channel: *channel, path: opened.path, heardAt: now,
		forwards: *rate.NewLimiter(rate.Limit(g.limits.Packets), packetBurstSeconds*g.limits.Packets),
		others:   *rate.NewLimiter(rate.Limit(g.limits.Packets), packetBurstSeconds*g.limits.Packets),
	}
	if from.Proven() {
		client.path = from
	}
	// The lobby must hear of a client before its packets. If it cannot, the client will repeat its Finish.
	if reason := enqueue(g.packets, Packet{From: client}); reason != kept {
		return reason
	}
	origin.clients.Add(1)
	h.forget(opened)
	g.clients.set(client.id, client)
	h.MeasureRTT(now, client)
	return kept
}

func (h *handshaker) forget(opened *halfOpen) {
	delete(h.byID, opened.answerer.ID())
	delete(h.byInit, opened.init)
}

func (h *handshaker) expire(now time.Time) {
	for id, opened := range h.byID {
		if now.Sub(opened.since) > halfOpenLife {
			h.forget(opened)
			h.gate.clients.remove(id)
		}
	}
	for prefix, origin := range h.sources {
		if origin.clients.Load() == 0 && now.Sub(origin.usedAt) > sourceLife {
			delete(h.sources, prefix)
		}
	}
}
