package relay_test

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// hangTime is how long after the last fault everyone must be done.
const hangTime = 3 * time.Minute

// run is a plan being played out.
type run struct {
	plan
	*internet
	actors []*actor
	cheat  *cheat // nil unless the rival speaks through a mouth
	begun  sync.WaitGroup
	// over is closed once the players are done.
	over chan struct{}
	// These have relays' addresses as keys.
	cutOff, stricken sync.Map

	notes      sync.Mutex
	start      time.Time
	story      strings.Builder
	complaints []string
	troubles   []fault // as they fell out
	row        storedMatch
}

// simulate plays a plan out, and judges it. Sabotage, if any, is called as each fault strikes.
func simulate(t *testing.T, p plan, sabotage func(*run, fault)) (r *run) {
	t.Helper()
	r = &run{plan: p}
	defer func() {
		if cause := recover(); cause != nil { // synctest's, at a goroutine that is left behind
			r.complain("%v", cause)
			_ = pprof.Lookup("goroutine").WriteTo(&r.story, 1)
		}
	}()
	log := slog.New(slog.NewTextHandler(r, &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == slog.TimeKey || attr.Key == slog.LevelKey {
			return slog.Attr{}
		}
		return attr
	}}))
	withRelays(t, relay.Config{Log: log}, p.relays, func(t *testing.T, w *internet) {
		r.internet, r.over = w, make(chan struct{})
		for who := range p.people {
			r.actors = append(r.actors, r.newActor(who))
		}
		r.prepareCheat()
		r.playOut(t.Context(), sabotage)
		r.judge()
		for _, a := range r.actors {
			a.hangUp()
		}
		r.awaitEmptyRelays()
		t.Cleanup(func() { time.Sleep(10 * second) }) // for what is on its way
	})
	return r
}

func (r *run) playOut(ctx context.Context, sabotage func(*run, fault)) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	deadline := time.AfterFunc(hangTime, func() {
		select {
		case <-r.over:
		default:
			r.complain("someone hangs")
			giveUp()
		}
	})
	defer deadline.Stop()
	var people, faults sync.WaitGroup
	for _, a := range r.actors[:2] {
		r.begun.Add(1)
		a.settled = sync.OnceFunc(r.begun.Done)
		people.Go(func() { a.live(ctx) })
	}
	if !r.early {
		r.begun.Wait()
	}
	r.notes.Lock()
	r.start = time.Now()
	r.notes.Unlock()
	for _, a := range r.actors[2:] {
		people.Go(func() { r.begun.Wait(); time.Sleep(a.late); a.live(ctx) })
	}
	quiet := make(chan struct{})
	for _, f := range r.faults {
		faults.Go(func() {
			select {
			case <-time.After(f.at):
				deadline.Reset(f.length + f.deadline + hangTime)
				r.strike(f, sabotage)
			case <-quiet:
			}
		})
	}
	people.Wait()
	close(r.over)
	time.Sleep(max(r.aftermath, second/5)) // in which a fault may still strike at the storing of the result
	close(quiet)
	faults.Wait()
	time.Sleep(r.aftermath) // for a relay that is just back to empty its spool
}

func (r *run) strike(f fault, sabotage func(*run, fault)) {
	switch {
	case f.kind.ofRelay():
		r.strikeRelay(&f)
	case f.kind == databaseAway:
		r.note("%s, for %v", f.kind, f.length)
		restore := r.loseDatabase()
		time.Sleep(f.length)
		restore()
	case f.kind.isMove():
		r.note("%s, for %v", f.kind, f.length)
		r.makeMove(f)
	default:
		r.note("%s of person %d, for %v", f.kind, f.who, f.length)
		heal := r.actors[f.who].suffer(f)
		if sabotage != nil {
			sabotage(r, f)
		}
		time.Sleep(f.length)
		heal()
	}
	r.notes.Lock()
	defer r.notes.Unlock()
	f.length = time.Since(r.start) - f.at
	r.troubles = append(r.troubles, f)
}

func (a *actor) suffer(f fault) (heal func()) {
	busy := a.run.target(f)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.struck[f.kind]++
	pipes := a.newPipes(f.link)
	switch plugged := a.line != nil && !a.line.dead; {
	case f.kind == noise:
		a.pipes = append(a.pipes, pipes)
	case f.kind == cutReferee, f.kind == cutOthers:
		a.referee = busy
	case f.kind == newPorts && plugged && a.line.router != nil:
		a.line.router.Restart(a.nat)
	case f.kind == newAddress && plugged:
		a.nat = f.nat
		a.line.plugIn()
	case f.kind == crash && a.kill != nil && plugged:
		a.line.dead = true
		a.kill()
	}
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.struck[f.kind]--
		a.pipes = slices.DeleteFunc(a.pipes, func(other [2]*netsim.Pipe) bool { return other == pipes })
	}
}

// target is the relay that has the match, or else the one that the fault numbers.
func (r *run) target(f fault) string {
	if busy := r.matchesAt(); slices.Max(busy[:]) > 0 {
		return relayAt(slices.Index(busy[:], slices.Max(busy[:])))
	}
	return relayAt(f.who % r.relays)
}

// strikeRelay moves the fault's time on to when the relay really went.
func (r *run) strikeRelay(f *fault) {
	address := r.target(*f)
	if _, already := r.stricken.LoadOrStore(address, true); already {
		return
	}
	defer r.stricken.Delete(address)
	r.note("%s at %s, for %v", f.kind, address, f.length)
	switch f.kind {
	case relayCut:
		r.cutOff.Store(address, true)
		time.Sleep(f.length)
		r.cutOff.Delete(address)
		return
	case relayDrain:
		if err := <-r.drain(address, f.deadline); err != nil {
			r.note("the drain is cut short: %v", err)
		}
		r.remove(address)
		f.at = time.Since(r.start) - second
	default:
		r.kill(address)
	}
	time.Sleep(f.length)
	r.internet.start(address)
	r.note("%s is up again", address)
}

func (r *run) lastFrame() rollback.Frame {
	if r.limited {
		return winningFrame
	}
	return r.frames - 1
}

// Write takes the relays' log.
func (r *run) Write(line []byte) (int, error) {
	r.note("a relay logs %s", strings.TrimSpace(string(line)))
	return len(line), nil
}

func (r *run) note(format string, values ...any) {
	r.notes.Lock()
	defer r.notes.Unlock()
	var at time.Duration
	if !r.start.IsZero() {
		at = time.Since(r.start)
	}
	fmt.Fprintf(&r.story, "%7.2f s: %s\n", at.Seconds(), fmt.Sprintf(format, values...))
}

func (r *run) complain(format string, values ...any) {
	r.notes.Lock()
	defer r.notes.Unlock()
	if complaint := fmt.Sprintf(format, values...); !slices.Contains(r.complaints, complaint) {
		r.complaints = append(r.complaints, complaint)
	}
}
