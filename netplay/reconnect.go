package netplay

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// A relay that is this long silent may have started anew, or died. Outside a match there is no
	// hurry, and a needless new connection would cost the room's score.
	matchSilence = time.Second
	lobbySilence = 3 * time.Second
	// Meanwhile the old channel is probed far more often than a handshake could end, so that it wins
	// if it still lives.
	worrySilence = linkKeepalive + 200*time.Millisecond
	worrySpacing = 100 * time.Millisecond

	// Each relay of a service is tried in turn for this long.
	attemptTime       = 1200 * time.Millisecond
	tunnelAttemptTime = 2500 * time.Millisecond
)

// search is the hunt for a relay that answers: at first, after a silence, and after a Move.
type search struct {
	order     []*station
	tried     int
	attemptAt time.Duration
	giveUpAt  time.Duration
	move      *wire.Move
}

func (s *search) aim() *station { return s.order[s.tried%len(s.order)] }

// seek starts with one relay, and goes on to the others from the nearest.
func (r *Relay) seek(first *station, patience time.Duration, move *wire.Move) {
	others := slices.DeleteFunc(slices.Clone(r.stations), func(s *station) bool {
		return s == first || first == r.current && len(r.service) > 0 && s.address == r.service[0]
	})
	slices.SortStableFunc(others, func(a, b *station) int { return cmp.Compare(cmp.Or(a.trip, never), cmp.Or(b.trip, never)) })
	r.search = &search{order: append([]*station{first}, others...), giveUpAt: r.now() + patience, move: move}
	r.attempt()
}

func (r *Relay) attempt() {
	s := r.search
	s.attemptAt = r.now()
	r.dialing = newDialing(&r.endpoint, nil, s.giveUpAt-s.attemptAt, r.connected)
	r.dialing.name, r.dialing.wantKey, r.dialing.silence = "the relay at "+s.aim().address, r.config.Key, r.silence
	r.dialing.skipsImpostors = r.channel != nil || s.tried > 0
	r.tunnel.aim(s.aim().url)
	r.wake()
}

// keepConnected runs the search, if one is called for.
func (r *Relay) keepConnected(now time.Duration) (next time.Duration) {
	patience := lobbySilence
	if r.place.match.running() {
		patience = matchSilence
	}
	if r.search == nil && now-r.heardAt > patience+r.stats.RoundTrip {
		r.seek(r.current, r.options.Timeout, nil)
	}
	if s := r.search; s != nil {
		limit := attemptTime
		if r.remote == viaTunnel || !r.hasUDP() || s.tried >= len(s.order) {
			limit = tunnelAttemptTime
		}
		if len(s.order) > 1 && now-s.attemptAt > limit {
			s.tried++
			r.attempt()
		}
		r.dialing.targets = append(slices.Clone(s.aim().targets), viaTunnel)
		if now-s.attemptAt >= tunnelAfterDial || r.remote == viaTunnel || !r.hasUDP() {
			r.tunnel.want(now)
		}
	}
	return r.dialing.tick(now)
}

// stayConnected calls off a search, since the old channel has spoken.
func (r *Relay) stayConnected() {
	if r.search != nil && r.search.move == nil {
		r.search, r.dialing.done = nil, true
		r.tunnel.aim(r.current.url)
	}
}

func (r *Relay) connected(channel *wire.Channel, from net.Addr) error {
	if r.search == nil {
		return errStale
	}
	move := cmp.Or(r.search.move, &wire.Move{})
	r.current, r.search, r.config.Key = r.search.aim(), nil, channel.PeerKey
	r.welcomed, r.features = false, nil
	r.establish(channel, from)
	r.askAgain(move)
	return nil
}

// askAgain gets our place back on a new connection.
func (r *Relay) askAgain(move *wire.Move) {
	p := &r.place
	switch {
	case p.match.running():
		r.post(wire.Message{Return: p.match.ticket(p.request)})
	case p.denied != nil || p.request == 0:
		return
	case p.enter != nil:
		enter := *p.enter
		if enter.Trips = r.trips(); p.room != nil {
			enter.Code, enter.Side = p.room.Code, p.room.Side
		}
		enter.Side = cmp.Or(move.Side, enter.Side)
		enter.Again = p.room != nil || move.Side != 0
		r.post(wire.Message{Enter: &enter})
		if p.feed != nil {
			p.feed.lostAt = r.now()
		}
	case p.queue != nil && p.match == nil:
		queue := *p.queue
		queue.Trips, queue.Invitation = r.trips(), move.Invitation
		r.post(wire.Message{Queue: &queue})
	default:
		p.denied = fmt.Errorf("%w: the room has closed, since the connection to the relay was made anew", ErrNoRoom)
		r.notify()
		return
	}
	if p.pick != nil {
		r.post(wire.Message{Pick: p.pick})
	}
}
