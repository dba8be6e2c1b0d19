// Package load plays many relayed matches of the fighter at once, cheaply enough to share a machine with
// the relay that it measures.
package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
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
	MaxDuration = 10 * time.Minute
)

const (
	playerName = "load"
	scripts    = 9
	// Players' frames are spread over this many moments of each, as strangers' would be.
	phases = 16
	// joinSpacing spreads out the matches' starts.
	joinSpacing = 5 * time.Millisecond
	// lateTime is how long verdicts are waited for, and drainTime the last packets.
	lateTime  = 15 * time.Second
	drainTime = 300 * time.Millisecond
)

// Config describes a run.
type Config struct {
	Address  string
	Content  *roster.Roster
	Matches  int
	Duration time.Duration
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
	matches, valid, sent int
	delays               []int32 // microseconds
}

type run struct {
	Config
	target  *net.UDPAddr
	epoch   time.Time
	readers sync.WaitGroup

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
	r := &run{Config: config, target: target, epoch: time.Now()}
	prepared := make([]*script, min(scripts, config.Matches))
	for seed := range prepared {
		if prepared[seed], err = prepare(config.Content, seed, r.frames()); err != nil {
			return Result{}, err
		}
	}

	ctx, cancel := context.WithTimeout(ctx, config.Duration+time.Duration(config.Matches)*joinSpacing+handshakeTime+lateTime)
	defer cancel()
	errs := make([]error, config.Matches)
	var joining sync.WaitGroup
	for index := range errs {
		joining.Go(func() {
			time.Sleep(time.Duration(index) * joinSpacing)
			if errs[index] = r.join(index, prepared[index%len(prepared)]); errs[index] != nil {
				cancel()
			}
		})
	}
	r.play(ctx)
	joining.Wait()
	time.Sleep(drainTime)
	result, err := r.finish()
	return result, cmp.Or(cmp.Or(errs...), err)
}

func (r *run) frames() int { return max(int(r.Duration/rollback.DefaultPeriod), 1) }

func (r *run) join(index int, script *script) error {
	code, pair := rand.Text(), make([]*player, 2)
	for side := range pair {
		p := &player{run: r, script: script, side: side, budget: r.frames(), link: link{number: uint32(2*index + side)}}
		if err := p.open(r.target); err != nil {
			return fmt.Errorf("%w; ask for fewer matches, or raise the limit on open files", err)
		}
		if pair[side] = p; r.Bare {
			p.seal(wire.KindForward, nil) // so that the forwarder knows where it is
			continue
		}
		signingKey, err := p.shakeHands()
		if err != nil {
			return errors.Join(err, p.socket.Close())
		}
		p.post(wire.Message{Hello: &wire.Hello{Game: fight.GameID, Rules: fight.RulesVersion, Name: playerName, SigningKey: signingKey}})
		p.post(wire.Message{Enter: &wire.Enter{Request: 1, Code: code, Again: true, Side: side + 1}})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range pair {
		p.next()
		r.readers.Go(p.readLoop)
	}
	r.players = append(r.players, pair...)
	return nil
}

// play gives every player its frames, making up for any that are late.
func (r *run) play(ctx context.Context) {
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
			if done == 2*r.Matches {
				return
			}
			done = 0
		}
	}
}

func (r *run) finish() (result Result, err error) {
	for _, p := range r.players {
		p.mu.Lock()
		p.post(wire.Message{Bye: &wire.Bye{}})
		p.mu.Unlock()
	}
	time.Sleep(drainTime)
	for _, p := range r.players {
		p.tick()             // sends a goodbye that was not yet due
		_ = p.socket.Close() // only its reader can notice
	}
	r.readers.Wait()

	var delays []int32
	for _, p := range r.players {
		result.Matches, result.Valid, result.Sent = result.Matches+p.tally.matches, result.Valid+p.tally.valid, result.Sent+p.tally.sent
		delays, err = append(delays, p.tally.delays...), cmp.Or(err, p.err)
	}
	if result.Received = len(delays); result.Received > 0 {
		slices.Sort(delays)
		at := func(percent int) float64 { return float64(delays[(len(delays)-1)*percent/100]-delays[0]) / 1000 }
		result.Loss, result.DelayMinMS = 1-float64(result.Received)/float64(result.Sent), float64(delays[0])/1000
		result.AddedMS, result.AddedP99MS = at(50), at(99)
	}
	return result, err
}
