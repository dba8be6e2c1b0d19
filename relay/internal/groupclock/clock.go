// Package groupclock closes the frames of one group's match. It takes each machine's inputs, closes every frame at
// its deadline with whatever has come, and sends the closed frames to all. It knows nothing of the game, the room's
// messages or the database.
//
// A Clock is a state machine behind one lock, and its methods may be called from any goroutine. The sockets'
// readers give it packets, the lobby's goroutine seats players and takes the finished blocks, and a goroutine of
// its own calls Tick: see Run. None of them does anything slow under the lock.
package groupclock

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// maxMatchBytes keeps a match's replay within its limit.
	maxMatchBytes = replay.MaxFileBytes - 8<<20
	// A clock that is more than maxOversleep late, because the relay was frozen, does not make up the time.
	maxOversleep = 100 * time.Millisecond
	// maxBlockJoins bounds the players who drop in during one block.
	maxBlockJoins = rollback.MaxGroupSeats
)

// Owner stands for the key of a machine that has seats. The zero value is nobody.
type Owner [8]byte

// Block is wire.BlockFrames closed frames.
type Block struct {
	Data []byte
	// Owners are by seat, as of its last frame.
	Owners []Owner
}

// Start is where a clock begins. The zero value is a match that has yet to start.
type Start struct {
	// Blocks and Bytes measure the match so far.
	Blocks, Bytes int
	Owners        []Owner
	// Resumed gives the players time to come back.
	Resumed bool
}

// Clock is the clock of one match at one relay.
type Clock struct {
	terms wire.GroupTerms
	epoch time.Time // every Duration in the package counts from it

	mu       sync.Mutex // guards the rest, and the links
	seats    []seat
	machines []*machine
	links    []*Link
	holds    holds
	origin   time.Duration
	ticks    int

	closed rollback.Frame
	limit  rollback.Frame
	// recent has the last closed frames, up to wire.RepairFrames and a block more. None is from before this clock.
	recent     []rollback.GroupFrame
	blocks     []Block // those that TakeProgress has yet to return
	bytes      int
	blockJoins int
	encoded    encodedFrames
	payload    []byte
}

// New returns a clock that is held.
func New(now time.Time, terms wire.GroupTerms, start Start) *Clock {
	c := &Clock{
		terms: terms, epoch: now.Add(-time.Second), seats: make([]seat, terms.Seats), // so that no time is 0
		closed: rollback.Frame(start.Blocks * wire.BlockFrames), limit: rollback.Frame(cmp.Or(terms.Frames, replay.MaxFrames)), bytes: start.Bytes,
	}
	c.holds.present, c.holds.started = wire.HoldWaiting, start.Blocks > 0
	if start.Resumed {
		c.holds.returnUntil = c.time(now) + ReturnTime
	}
	for player := range c.seats {
		c.seats[player].last = rollback.Absent
	}
	c.holdSeats(c.time(now), start.Owners)
	return c
}

func (c *Clock) time(now time.Time) time.Duration { return now.Sub(c.epoch) }

func (c *Clock) deadline() time.Duration { return c.origin + time.Duration(c.closed)*c.terms.Period }

// Begin closes frame 0, on which every machine that is ready joins. It is too large for a packet, so
// clients must be sent it in another way.
func (c *Clock) Begin(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var joins []rollback.Join
	for _, m := range c.machines {
		if m.wantsToJoin() {
			joins = append(joins, c.seat(c.time(now), m)...)
		}
	}
	slices.SortFunc(joins, func(a, b rollback.Join) int { return int(a.Player - b.Player) })
	c.holds.started = true
	c.closeFrame(rollback.GroupFrame{Joins: joins})
}

// Tick closes the frames that are due, sends each client a packet, and returns when to come again. The payload
// is valid until send returns.
func (c *Clock) Tick(now time.Time, send func(to *gate.Client, payload []byte)) (next time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.time(now)
	c.dropInactive(at)
	c.updateHold(at)
	if late := at - c.deadline(); late > maxOversleep {
		c.origin += late
	}
	before := c.closed
	for c.holds.present == wire.HoldNone && c.deadline() <= at && c.closed < c.limit {
		frame := rollback.GroupFrame{Joins: c.nextJoins(at)}
		if frame.Joins == nil { // both together might not fit in a packet
			frame.Commands = c.nextCommands(now)
		}
		c.closeFrame(frame)
	}
	c.ticks++
	for _, link := range c.links {
		link.send(int(c.closed-before), send)
	}
	if c.holds.present != wire.HoldNone || c.closed == c.limit {
		return now.Add(c.terms.Period)
	}
	return c.epoch.Add(min(c.deadline(), at+c.terms.Period*3/2))
}

func (c *Clock) closeFrame(frame rollback.GroupFrame) {
	frame.Inputs = make([]rollback.Input, len(c.seats))
	for player := range c.seats {
		frame.Inputs[player] = c.seats[player].close(c.closed, &c.terms)
	}
	c.recent = append(c.recent, frame)
	c.closed++
	if c.closed%wire.BlockFrames == 0 {
		c.finishBlock()
	}
}

func (c *Clock) finishBlock() {
	block := Block{Data: slices.Clone(framecodec.Append(c.payload[:0], c.recent[len(c.recent)-wire.BlockFrames:]))}
	for _, s := range c.seats {
		var owner Owner
		if s.machine != nil && s.machine.seated {
			owner = s.machine.owner
		}
		block.Owners = append(block.Owners, owner)
	}
	c.blocks, c.bytes, c.blockJoins = append(c.blocks, block), c.bytes+len(block.Data), 0
	c.recent = slices.Delete(c.recent, 0, max(len(c.recent)-wire.RepairFrames, 0))
	if c.bytes > maxMatchBytes {
		c.limit = c.closed
	}
}

// Progress is how far a clock has got.
type Progress struct {
	// Blocks have been finished since the last call.
	Blocks []Block
	// Frames is how many have been closed in all, and Rest has those after the last whole block.
	Frames rollback.Frame
	Rest   []byte
	// Stopped is set once no more will be closed.
	Stopped bool
}

// TakeProgress returns what has been closed since the last call.
func (c *Clock) TakeProgress() Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	rest := c.recent[len(c.recent)-int(c.closed%wire.BlockFrames):]
	progress := Progress{Blocks: c.blocks, Frames: c.closed, Rest: framecodec.Append(nil, rest), Stopped: c.closed >= c.limit}
	c.blocks = nil
	return progress
}

// Stop closes no more frames.
func (c *Clock) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limit = c.closed
}

// StopAfterBlock stops the clock once its block is whole, from where the match can be resumed with no frame lost.
func (c *Clock) StopAfterBlock() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limit = min(c.limit, (c.closed+wire.BlockFrames-1)/wire.BlockFrames*wire.BlockFrames)
}

// Run calls Tick on a goroutine of its own, and sends through the worker, until stop is called.
func (c *Clock) Run(worker *gate.Worker) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		send := func(to *gate.Client, payload []byte) { worker.Send(to, wire.KindGroup, payload) }
		timer := time.NewTimer(0)
		defer timer.Stop()
		for {
			select {
			case <-stopping:
				return
			case <-timer.C:
			}
			next := c.Tick(time.Now(), send)
			worker.Flush()
			timer.Reset(time.Until(next))
		}
	}()
	return sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
}
