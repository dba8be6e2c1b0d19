package rollback_test

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
)

const (
	ms     = time.Millisecond
	second = time.Second
	period = rollback.DefaultPeriod
)

// world is a game in which every input changes every later state.
type world struct {
	Mix    uint64
	Health [2]int32
}

func stepWorld(w *world, tick *rollback.Tick) {
	for _, input := range tick.Inputs {
		*rollback.Mark(tick, &w.Mix) = (w.Mix ^ uint64(input) + 1) * 0x100000001b3
	}
}

// masher changes its input every 4 to 12 frames.
func masher(seed uint64) func(int) rollback.Input {
	random := rand.New(rand.NewPCG(seed, 0))
	input, left := rollback.Input(0), 0
	return func(int) rollback.Input {
		if left--; left <= 0 {
			input, left = rollback.Input(random.IntN(1<<16)), 4+random.IntN(9)
		}
		return input
	}
}

// way is a way to hold a state, such as rollback.Flat.
type way func(*world, func(*world, *rollback.Tick)) (rollback.Game, error)

// machine is one side of a table. The first group of fields is set before the table starts.
type machine struct {
	config     rollback.Config
	step       func(*world, *rollback.Tick)
	hold       way // nil is Flat
	pad        func(read int) rollback.Input
	wakeAt     time.Duration                         // the next Update, in the table's time
	speed      float64                               // of this machine's clock
	display    func(now time.Duration) time.Duration // the next refresh; nil sleeps until Next
	tamper     func(now time.Duration, packet []byte) []byte
	cutAt      map[int]time.Duration   // from when its packets to each machine are lost
	after      func(now time.Duration) // follows each Update
	cost, draw time.Duration           // how long a step takes, and the rest of the loop
	dateJump   time.Duration           // added to this machine's clock

	busy     time.Duration // in steps, during the present Update
	session  *rollback.Session
	game     rollback.Game
	world    world
	reads    []rollback.Input
	events   []rollback.Event
	inputs   [][]rollback.Input
	sums     []uint64
	newAt    []time.Duration // when each frame first ran
	rejected int
}

// testMatch holds every machine of a match and the links between them, and jumps from wake to wake.
type testMatch struct {
	t        require.TestingT
	machines []*machine
	pipes    [][]*netsim.Pipe // from, to
	now      time.Duration
}

// newTestMatch seats player i at machine owners[i]; by default, two players at two machines.
func newTestMatch(t require.TestingT, linkText string, seed uint64, frames rollback.Frame, owners ...int) *testMatch {
	link, err := netsim.ParseLink(linkText)
	require.NoError(t, err)
	if owners == nil {
		owners = []int{0, 1}
	}
	tb := &testMatch{t: t}
	count := slices.Max(owners) + 1
	for from := range count {
		m := &machine{step: stepWorld, pad: masher(seed*8 + uint64(from)), speed: 1, cutAt: map[int]time.Duration{}}
		m.config = rollback.Config{Delay: 2, Window: 8, Frames: frames}
		for _, owner := range owners {
			seat := rollback.Peer(owner + 1)
			if owner == from {
				seat = rollback.Local
			}
			m.config.Seats = append(m.config.Seats, seat)
		}
		var pipes []*netsim.Pipe
		for to := range count {
			pipes = append(pipes, netsim.NewPipe(link, netsim.Direction(from&1), seed*16+uint64(from*4+to)))
		}
		tb.machines, tb.pipes = append(tb.machines, m), append(tb.pipes, pipes)
	}
	return tb
}

func (tb *testMatch) pair() (a, b *machine) { return tb.machines[0], tb.machines[1] }

func (tb *testMatch) start(index int) {
	m := tb.machines[index]
	m.config.Send = func(to rollback.Peer, packet []byte) {
		if m.tamper != nil {
			packet = m.tamper(tb.now, slices.Clone(packet))
		}
		if cutAt, cut := m.cutAt[int(to-1)]; packet != nil && (!cut || tb.now < cutAt) {
			tb.pipes[index][to-1].Send(tb.now+m.busy, packet)
		}
	}
	m.config.Record = func(frame rollback.Frame, inputs []rollback.Input, sum uint64) {
		if int(frame) != len(m.sums) {
			require.Fail(tb.t, "frames must be recorded once each, in order")
		}
		m.inputs, m.sums = append(m.inputs, slices.Clone(inputs)), append(m.sums, sum)
	}
	var err error
	if m.hold == nil {
		m.hold = rollback.Flat[world]
	}
	m.game, err = m.hold(&m.world, func(w *world, tick *rollback.Tick) {
		if tick.Pass == rollback.PassNew {
			m.newAt = append(m.newAt, tb.now)
		}
		m.busy += m.cost
		m.step(w, tick)
	})
	require.NoError(tb.t, err)
	m.session, err = rollback.NewSession(m.game, m.config)
	require.NoError(tb.t, err)
}

func (m *machine) clock(now time.Duration) time.Time {
	return time.Unix(0, int64(float64(now)*m.speed)).Add(m.dateJump)
}

func (tb *testMatch) update(index int) {
	m := tb.machines[index]
	m.busy = 0
	for from := range tb.machines {
		pipe := tb.pipes[from][index]
		for packet, at, ok := pipe.Receive(tb.now); ok; packet, at, ok = pipe.Receive(tb.now) {
			if m.session.Receive(m.clock(at), rollback.Peer(from+1), packet) != nil {
				m.rejected++
			}
		}
	}
	m.events = append(m.events, m.session.Update(m.clock(tb.now), func(rollback.Player) rollback.Input {
		m.reads = append(m.reads, m.pad(len(m.reads)))
		return m.reads[len(m.reads)-1]
	})...)
	if free := tb.now + m.busy + m.draw; m.display != nil {
		m.wakeAt = m.display(free)
	} else {
		m.wakeAt = max(time.Duration(float64(m.session.Next().Add(-m.dateJump).UnixNano())/m.speed)+2, free)
	}
	if m.after != nil {
		m.after(tb.now)
	}
}

// runUntil plays to that time, or until everyone is done. Like a process, a machine that is done
// is heard from no more.
func (tb *testMatch) runUntil(limit time.Duration) {
	for index, m := range tb.machines {
		if m.session == nil {
			tb.start(index)
		}
	}
	for {
		next := -1
		for index, m := range tb.machines {
			if !m.session.Done() && m.wakeAt <= limit && (next < 0 || m.wakeAt < tb.machines[next].wakeAt) {
				next = index
			}
		}
		if next < 0 {
			return
		}
		tb.now = tb.machines[next].wakeAt
		tb.update(next)
	}
}

// finish plays to the end and requires that every machine agrees, frame by frame, with an offline
// run of the inputs.
func (tb *testMatch) finish() {
	tb.runUntil(2 * time.Hour)
	tb.requireFinished(tb.machines...)
}

func (tb *testMatch) requireFinished(machines ...*machine) {
	first := machines[0]
	var offline world
	game, err := first.hold(&offline, stepWorld)
	require.NoError(tb.t, err)
	sums := make([]uint64, len(first.inputs))
	for frame, inputs := range first.inputs {
		game.Step(&rollback.Tick{Frame: rollback.Frame(frame), Inputs: inputs})
		if frame == len(sums)-1 || rollback.HasChecksum(game, rollback.Frame(frame+1)) {
			sums[frame] = rollback.SnapshotChecksum(game, game.Save(nil))
		}
	}
	for _, m := range machines {
		result := m.session.Result()
		require.Equal(tb.t, rollback.OutcomeFinished, result.Outcome)
		require.Equal(tb.t, first.session.Result(), result)
		require.Len(tb.t, m.sums, int(result.Frames))
		require.True(tb.t, slices.Equal(sums, m.sums), "checksums differ from the offline run's")
		require.Equal(tb.t, sums[len(sums)-1], result.Checksum)
		require.Equal(tb.t, offline, m.world)
		require.Zero(tb.t, m.rejected)
	}
}

func (m *machine) kinds() []rollback.EventKind {
	var kinds []rollback.EventKind
	for _, event := range m.events {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

// played is one player's input on each recorded frame.
func (m *machine) played(player int) []rollback.Input {
	var column []rollback.Input
	for _, inputs := range m.inputs {
		column = append(column, inputs[player])
	}
	return column
}

func (m *machine) meanRollback() float64 {
	stats := m.session.Stats()
	return float64(stats.RollbackFrames) / float64(stats.Rollbacks)
}

// gap is by how many frames the first machine ran these frames before the second, on average.
func (tb *testMatch) gap(from, to int) float64 {
	a, b := tb.pair()
	var sum time.Duration
	for frame := from; frame < to; frame++ {
		sum += b.newAt[frame] - a.newAt[frame]
	}
	return float64(sum) / float64(period) / float64(to-from)
}

// refresh is a display of that rate whose timer is off by up to noise either way.
func refresh(hertz float64, noise time.Duration, seed uint64) func(time.Duration) time.Duration {
	random := rand.New(rand.NewPCG(seed, 1))
	count := 0.0
	return func(now time.Duration) time.Duration {
		count++
		return max(now, time.Duration(count/hertz*float64(second)+(2*random.Float64()-1)*float64(noise)))
	}
}

// script is a pad that gives these inputs on these reads, and is otherwise at rest.
func script(inputs map[int]rollback.Input) func(int) rollback.Input {
	return func(read int) rollback.Input { return inputs[read] }
}

// dropBetween loses every packet sent in that time.
func dropBetween(from, to time.Duration) func(time.Duration, []byte) []byte {
	return func(now time.Duration, packet []byte) []byte {
		if now >= from && now < to {
			return nil
		}
		return packet
	}
}
