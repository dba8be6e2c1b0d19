// Package load plays many relayed matches of the fighter at once, cheaply enough to share a machine with
// the relay that it measures.
package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// Limits of a run.
const (
	MaxMatches  = 2000
	MaxArrivals = 100
	MaxDuration = 10 * time.Minute
)

const (
	playerName = "load"
	scripts    = 9
	// Players' frames are spread over this many moments of each, as strangers' would be.
	phases = 16
	// joinSpacing spreads out the matches' starts.
	joinSpacing = 5 * time.Millisecond
	// settleTime follows the last start before the load counts as steady.
	settleTime = 500 * time.Millisecond
	// lateTime is how long verdicts are waited for, and drainTime the last packets.
	lateTime  = 15 * time.Second
	drainTime = 300 * time.Millisecond
)

// Config describes a run.
type Config struct {
	Address string
	// Password is nil for a public relay.
	Password wire.PasswordKey
	Content  *roster.Roster
	Matches  int
	Duration time.Duration
	// Arrivals is how many further pairs connect in each second, play a match of one second and leave.
	Arrivals int
	// Steady, if set, is called when all Matches are under way, and again just before the first of them ends.
	// Result.Received and the delays then count only the packets that were sent between the two calls.
	Steady func()
	// Bare sends only the players' packets, in the clear, for a forwarder to compare a relay with.
	Bare bool
}

// Result is what a run measured. Scripts rely on its JSON fields.
type Result struct {
	// Matches counts those that were started, and Valid those whose verdict was the one expected.
	Matches  int     `json:"matches"`
	Valid    int     `json:"valid"`
	Sent     int     `json:"packets_sent"`
	Received int     `json:"packets_received"`
	Loss     float64 `json:"loss"`
	// The delays are from one player to the other: the network both ways, and the relay.
	DelayMinMS float64 `json:"delay_min_ms"`
	// Added is the delay beyond the least, at the median and the 99th percentile.
	AddedMS    float64 `json:"added_delay_ms"`
	AddedP99MS float64 `json:"added_delay_p99_ms"`
}

type tally struct {
	matches, valid, sent, received int
	delays                         []int32 // microseconds
}

type run struct {
	Config
	target *net.UDPAddr
	epoch  time.Time
	// Delays count for the packets that are sent from one of these times to the other.
	measureFrom, measureTo time.Duration
	readers                sync.WaitGroup

	mu      sync.Mutex
	players []*player // only ever appended to
}

// Run keeps that many matches going for about that long. It ends by itself.
func Run(ctx context.Context, config Config) (Result, error) {
	target, err := net.ResolveUDPAddr("udp", config.Address)
	if err != nil {
		return Result{}, err
	}
	if target.IP == nil || target.IP.IsUnspecified() {
		target.IP = net.IPv4(127, 0, 0, 1)
	}
	r := &run{Config: config, target: target, measureTo: math.MaxInt64}
	pairs, err := r.plan()
	if err != nil {
		return Result{}, err
	}
	r.epoch = time.Now()
	joinTime := time.Duration(config.Matches) * joinSpacing
	if config.Steady != nil {
		r.measureFrom, r.measureTo = joinTime+settleTime, config.Duration
		defer time.AfterFunc(r.measureFrom, config.Steady).Stop()
		defer time.AfterFunc(r.measureTo, config.Steady).Stop()
	}

	ctx, cancel := context.WithTimeout(ctx, config.Duration+joinTime+handshakeTime+lateTime)
	defer cancel()
	errs := make([]error, len(pairs))
	var joining sync.WaitGroup
	for index, pair := range pairs {
		joining.Go(func() {
			select {
			case <-time.After(pair.at):
				errs[index] = r.join(index, pair)
			case <-ctx.Done():
			}
			if errs[index] != nil {
				cancel()
			}
		})
	}
	r.play(ctx, 2*len(pairs))
	joining.Wait()
	time.Sleep(drainTime)
	result, err := r.finish()
	return result, cmp.Or(cmp.Or(errs...), err)
}

// pair is two players who connect at some time, and play a script's match until they have had that many frames.
type pair struct {
	at     time.Duration
	script *script
	frames int
}

func (r *run) plan() (pairs []pair, err error) {
	add := func(count, frames int, spacing time.Duration) error {
		prepared := make([]*script, min(scripts, count))
		for seed := range prepared {
			if prepared[seed], err = prepare(r.Content, seed, frames); err != nil {
				return err
			}
		}
		for i := range count {
			pairs = append(pairs, pair{time.Duration(i) * spacing, prepared[i%len(prepared)], frames})
		}
		return nil
	}
	err = add(r.Matches, max(int(r.Duration/rollback.DefaultPeriod), 1), joinSpacing)
	if err == nil && r.Arrivals > 0 {
		spacing := time.Second / time.Duration(r.Arrivals)
		err = add(int(r.Duration/spacing), fight.FramesPerSecond, spacing)
	}
	return pairs, err
}

func (r *run) join(index int, planned pair) error {
	code, both := rand.Text(), make([]*player, 2)
	for side := range both {
		p := &player{run: r, script: planned.script, side: side, budget: planned.frames, link: link{number: uint32(2*index + side)}}
		if err := p.open(r.target); err != nil {
			return fmt.Errorf("%w; ask for fewer matches, or raise the limit on open files", err)
		}
		both[side] = p
		if r.Bare {
			p.send(wire.KindForward, nil) // so that the forwarder knows where it is
			continue
		}
		signingKey, err := p.shakeHands()
		if err != nil {
			return errors.Join(err, p.socket.Close())
		}
		p.post(wire.Message{Hello: &wire.Hello{
			Game: fight.GameID, Rules: fight.RulesVersion, NewestRules: roster.NewestRules(), Features: wire.KnownFeatures(),
			Name: playerName, SigningKey: signingKey, Password: r.Password.Proof(p.channel.Binding),
		}})
		p.post(wire.Message{Enter: &wire.Enter{Request: 1, Code: code, Again: true, Side: side + 1}})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range both {
		p.next()
		r.readers.Go(p.readLoop)
	}
	r.players = append(r.players, both...)
	return nil
}

// play gives every player its frames, making up for any that are late.
func (r *run) play(ctx context.Context, total int) {
	start, done := time.Now(), 0
	for slot := 0; ctx.Err() == nil; slot++ {
		time.Sleep(time.Until(start.Add(time.Duration(slot) * rollback.DefaultPeriod / phases)))
		r.mu.Lock()
		players := r.players
		r.mu.Unlock()
		for index := slot % phases; index < len(players); index += phases {
			if players[index].tick() {
				done++
			}
		}
		if slot%phases == phases-1 {
			if done == total {
				return
			}
			done = 0
		}
	}
}

func (r *run) finish() (result Result, err error) {
	for _, p := range r.players {
		p.mu.Lock()
		p.leave()
		p.mu.Unlock()
	}
	time.Sleep(drainTime)
	for _, p := range r.players {
		p.tick()             // sends a goodbye that was not yet due
		_ = p.socket.Close() // only its reader can notice
	}
	r.readers.Wait()

	var delays []int32
	received := 0
	for _, p := range r.players {
		result.Matches += p.tally.matches
		result.Valid += p.tally.valid
		result.Sent += p.tally.sent
		received += p.tally.received
		delays = append(delays, p.tally.delays...)
		err = cmp.Or(err, p.err)
	}
	result.Received = len(delays)
	if result.Received > 0 {
		slices.Sort(delays)
		at := func(percent int) float64 { return float64(delays[(len(delays)-1)*percent/100]-delays[0]) / 1000 }
		result.Loss, result.DelayMinMS = 1-float64(received)/float64(result.Sent), float64(delays[0])/1000
		result.AddedMS, result.AddedP99MS = at(50), at(99)
	}
	return result, err
}
