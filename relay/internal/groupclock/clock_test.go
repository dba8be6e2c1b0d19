package groupclock_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/groupclock"
	"github.com/backstep/backstep/rollback"
)

const (
	period  = 10 * time.Millisecond
	buttons = 0xf
)

// fixture is a clock with two machines of one player each. The second always sends packets, so the clock is never idle.
type fixture struct {
	*groupclock.Clock
	t     *testing.T
	now   time.Time
	links [2]*groupclock.Link
	// closed and hold are as the clock has sent them.
	closed []rollback.GroupFrame
	hold   wire.Hold
}

func owner(machine int) groupclock.Owner { return groupclock.Owner{byte(machine + 1)} }

// start returns a clock whose frame 1 has just been closed.
func start(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, now: time.Unix(1, 0), closed: make([]rollback.GroupFrame, 1)}
	f.Clock = groupclock.New(f.now, wire.GroupTerms{Seats: 2, Period: period, Buttons: buttons, MaxPause: time.Second, MaxLoad: time.Second}, groupclock.Start{})
	for machine := range f.links {
		seats := f.Reserve(owner(machine), 1)
		f.links[machine] = f.Connect(nil, owner(machine), 0)
		f.SetReady(owner(machine), []rollback.Join{{Player: seats[0]}})
	}
	f.Begin(f.now)
	f.closeUpTo(2)
	return f
}

func (f *fixture) send(machine int, first rollback.Frame, inputs ...rollback.Input) {
	packet := wire.GroupInputs{Active: true, First: first}
	for _, input := range inputs {
		packet.Frames = append(packet.Frames, rollback.GroupFrame{Inputs: []rollback.Input{input}})
	}
	require.True(f.t, f.links[machine].Receive(f.now, packet.Append(nil)))
}

func (f *fixture) tick() {
	f.send(1, 0)
	f.now = f.Tick(f.now, func(_ *gate.Client, payload []byte) {
		packet, err := wire.ParseGroupFrames(payload, 2)
		require.NoError(f.t, err)
		f.hold, f.closed = packet.Hold, append(f.closed, packet.Frames[min(len(f.closed)-int(packet.First), len(packet.Frames)):]...)
	})
}

func (f *fixture) closeUpTo(frames int) {
	for len(f.closed) < frames {
		f.tick()
	}
}

func (f *fixture) inputs(from int) (inputs []rollback.Input) {
	for _, frame := range f.closed[from:] {
		inputs = append(inputs, frame.Inputs[0])
	}
	return inputs
}

func TestALateInputIsRepeatedForAndItsButtonsPlayedLater(t *testing.T) {
	f := start(t)
	f.send(0, 2, 0x10)
	f.closeUpTo(6)
	f.send(0, 2, 0x99, 0x21, 0x30, 0x42, 0x52, 0x60)
	f.closeUpTo(11)
	assert.Equal(t, []rollback.Input{0x10, 0x10, 0x10, 0x10, 0x51, 0x60, 0x62, 0x60, 0x60}, f.inputs(2))
}

func TestASilentPlayerComesToRestAndThenLosesTheSeat(t *testing.T) {
	f := start(t)
	f.send(0, 2, 0x11)
	f.closeUpTo(int(wire.RejoinTime/period) + 10)
	inputs := f.inputs(2)
	assert.Equal(t, []int{51, int(wire.RejoinTime/period) + 1}, []int{slices.Index(inputs, 0), slices.Index(inputs, rollback.Absent)})
}

func TestAPlayerCannotPassForAnEmptySeatOrCommandAnother(t *testing.T) {
	f := start(t)
	f.send(0, 2, rollback.Absent)
	f.links[0].Command(&wire.GroupCommand{Seat: 1})
	f.closeUpTo(3)
	assert.Equal(t, rollback.GroupFrame{Inputs: []rollback.Input{0, 0}}, f.closed[2])
}

func TestAFloodOfCommandsIsBoundedAndDoesNotDelayAnothers(t *testing.T) {
	f := start(t)
	for range 100 {
		f.links[0].Command(&wire.GroupCommand{Seat: 0})
	}
	f.links[1].Command(&wire.GroupCommand{Seat: 1})
	count := func() (total int) {
		for _, frame := range f.closed {
			total += len(frame.Commands)
		}
		return total
	}
	f.closeUpTo(100)
	assert.Len(t, f.closed[2].Commands, 2)
	assert.Equal(t, 1+8+3, count())
	f.closeUpTo(1000)
	assert.Equal(t, 1+wire.MaxWaitingCommands, count())
}

func TestOnePlayerCanHoldTheClockForOnlyASmallShareOfTheTime(t *testing.T) {
	f := start(t)
	for since := f.now; f.now.Sub(since) < time.Minute; f.tick() {
		f.send(0, 0)
		f.Pause(f.now, owner(0))
		f.Load(owner(0), wire.GroupLoad{Frame: int32(len(f.closed))})
	}
	assert.InDelta(t, 6000-2*150, len(f.closed), 5, "two pauses, each with half a second to start again")
}

func TestARelayThatWasFrozenDoesNotMakeUpTheTime(t *testing.T) {
	f := start(t)
	f.now = f.now.Add(900 * time.Millisecond)
	f.tick()
	assert.Len(t, f.closed, 3)
}

func TestAClockThatIsToMoveStopsOnAWholeBlock(t *testing.T) {
	f := start(t)
	f.StopAfterBlock()
	for range 200 {
		f.tick()
	}
	progress := f.TakeProgress()
	assert.Equal(t, wire.HoldStopped, f.hold)
	assert.True(t, progress.Stopped)
	assert.Empty(t, progress.Rest)
	require.Len(t, progress.Blocks, 1)
	assert.Equal(t, []groupclock.Owner{owner(0), owner(1)}, progress.Blocks[0].Owners)
}
