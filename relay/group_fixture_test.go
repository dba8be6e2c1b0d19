package relay_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/replay"
)

// crowd is a group's game in which every input, join and command changes every later state. A seat scores a point
// for each frame in which it is taken. The setup is the number of frames after which the game ends.
type crowd struct {
	Mix    uint64
	Scores [rollback.MaxGroupSeats]int64
}

// The low byte of a crowd's input is buttons, and the next four are two sticks.
const crowdButtons = 0xff

func (c *crowd) mix(values ...uint64) {
	for _, value := range values {
		c.Mix = (c.Mix ^ value + 1) * 0x100000001b3
	}
}

func newCrowd(header replay.Header) (*crowd, rollback.Game, error) {
	frames, err := strconv.Atoi(string(header.Setup))
	if err != nil {
		return nil, nil, err
	}
	state := &crowd{}
	game, err := rollback.Flat(state, func(c *crowd, tick *rollback.Tick) {
		for _, join := range tick.Joins() {
			c.mix(uint64(join.Player), rollback.Checksum([]byte(join.Name)), rollback.Checksum(join.Choice))
		}
		for _, command := range tick.Commands() {
			c.mix(uint64(command.Player), rollback.Checksum(command.Data))
		}
		for seat, input := range tick.Inputs {
			c.mix(uint64(input))
			if input != rollback.Absent {
				c.Scores[seat]++
			}
			tick.SetStanding(rollback.Player(seat), rollback.Standing{Place: 1, Score: c.Scores[seat]})
		}
		if int(tick.Frame) == frames-1 {
			tick.End(rollback.NoPlayer)
		}
	})
	return state, game, err
}

func openCrowd(header replay.Header) (relay.Simulation, error) {
	_, game, err := newCrowd(header)
	return relay.Simulation{Game: game}, err
}

// member is one machine in a group. The first group of fields is set before it joins.
type member struct {
	*player
	link  netsim.Link
	terms netplay.GroupConfig
	stick func(local int) rollback.Input // instead of buttons that change eight times a second
	// refresh, unless 0, has it update as a display would, and not when Next says.
	refresh time.Duration
	after   func() // follows each Update

	group   *netplay.Group
	state   *crowd
	desyncs []netplay.DesyncReport
	stopped atomic.Bool
	done    chan struct{}
}

func (w *internet) member(link string, seats, frames int) *member {
	m := &member{player: w.player(public), done: make(chan struct{})}
	var err error
	m.link, err = netsim.ParseLink(link)
	require.NoError(w.t, err)
	m.options.Game, m.options.ListenPacket = "crowd", m.listen
	m.config.DialTCP = func(context.Context, string) (net.Conn, error) { return nil, net.ErrClosed } // it would get round the link
	m.terms = netplay.GroupConfig{
		Seats: seats, Setup: fmt.Append(nil, frames), Buttons: crowdButtons,
		Open: func(header replay.Header) (game rollback.Game, err error) {
			m.state, game, err = newCrowd(header)
			return game, err
		},
		OnDesync: func(report netplay.DesyncReport) { m.desyncs = append(m.desyncs, report) },
	}
	return m
}

// members all have to be there for the match to start.
func (w *internet) members(count int, link string, seats, frames int) (members []*member) {
	for range count {
		m := w.member(link, seats, frames)
		m.terms.MinPlayers = count
		members = append(members, m)
	}
	return members
}

func (m *member) seed() uint64 { return uint64(m.address.As4()[2])<<8 | uint64(m.address.As4()[3]) }

func (m *member) listen(string) (net.PacketConn, error) {
	socket, err := m.w.network.ListenPacket(m.address.String() + ":0")
	if err != nil {
		return nil, err
	}
	return netsim.ShapeBoth(cuttable{socket, m.player}, netsim.NewPipe(m.link, netsim.Up, m.seed()), netsim.NewPipe(m.link, netsim.Down, m.seed())), nil
}

// cuttable loses every packet while its player is silent or deaf.
type cuttable struct {
	net.PacketConn
	player *player
}

func (s cuttable) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if s.player.silent.Load() {
		return len(datagram), nil
	}
	return s.PacketConn.WriteTo(datagram, to)
}

func (s cuttable) ReadFrom(buffer []byte) (size int, from net.Addr, err error) {
	for {
		if size, from, err = s.PacketConn.ReadFrom(buffer); err != nil || !s.player.deaf.Load() {
			return size, from, err
		}
	}
}

func (m *member) cut(cut bool) {
	m.silent.Store(cut)
	m.deaf.Store(cut)
}

func (m *member) tryJoin(code string) error {
	if m.relay == nil && m.tryDial() != nil {
		return m.err
	}
	m.group, m.err = m.relay.JoinGroup(m.w.t.Context(), code, m.terms)
	return m.err
}

// join enters the room, and plays on a goroutine of its own.
func (m *member) join(code string) *member {
	require.NoError(m.w.t, m.tryJoin(code))
	go m.run()
	return m
}

func (m *member) watch(codeOrID string) *member {
	m.group, m.err = m.dial().relay.WatchGroup(m.w.t.Context(), codeOrID, m.terms)
	require.NoError(m.w.t, m.err)
	go m.run()
	return m
}

func joinAll(code string, members []*member) []*member {
	var joining sync.WaitGroup
	for _, m := range members {
		joining.Go(func() {
			if assert.NoError(m.w.t, m.tryJoin(code)) {
				go m.run()
			}
		})
	}
	joining.Wait()
	require.False(members[0].w.t, members[0].w.t.Failed())
	return members
}

func (m *member) run() {
	defer close(m.done)
	random := fixed.NewRand(m.seed())
	var held [4]rollback.Input
	read := func(local int) rollback.Input {
		if m.stick != nil {
			return m.stick(local)
		}
		if random.IntN(15) < 2 {
			held[local] = rollback.Input(random.IntN(crowdButtons + 1))
		}
		return held[local]
	}
	for !m.group.Done() && !m.stopped.Load() && m.w.t.Context().Err() == nil {
		m.group.Update(read)
		if m.after != nil {
			m.after()
		}
		if m.refresh > 0 {
			time.Sleep(m.refresh)
		} else {
			time.Sleep(max(time.Until(m.group.Next()), time.Microsecond))
		}
	}
}

// analog moves both sticks on every frame, and presses buttons too.
func (m *member) analog() *member {
	random := fixed.NewRand(m.seed())
	var buttons rollback.Input
	m.stick = func(int) rollback.Input {
		if random.IntN(15) < 2 {
			buttons = rollback.Input(random.IntN(crowdButtons + 1))
		}
		return buttons | rollback.Input(random.IntN(1<<16))<<8 | rollback.Input(random.IntN(1<<16))<<24
	}
	return m
}

// at acts once, on the member's goroutine, when its game has reached that frame. It must be called before the member joins.
func (m *member) at(frame rollback.Frame, act func()) *member {
	earlier, acted := m.after, false
	m.after = func() {
		if earlier != nil {
			earlier()
		}
		if !acted && m.group.Frame() >= frame {
			acted = true
			act()
		}
	}
	return m
}

// crash ends the member's process without a word, and returns a new one with the same key, which has yet to join.
func (m *member) crash() *member {
	m.cut(true)
	m.stopped.Store(true)
	<-m.done
	frames, _ := strconv.Atoi(string(m.terms.Setup))
	next := m.w.member("lan", m.terms.Seats, frames)
	next.link, next.home, next.terms.Players = m.link, m.home, m.terms.Players
	next.options.Key, next.options.Name = m.options.Key, m.options.Name
	return next
}

func (m *member) recording() *replay.Replay {
	var file bytes.Buffer
	require.NoError(m.w.t, m.group.WriteReplay(m.w.t.Context(), &file))
	return readCrowd(m.w, file.Bytes())
}

// readCrowd requires that a replay verifies.
func readCrowd(w *internet, file []byte) *replay.Replay {
	recording, err := replay.Read(bytes.NewReader(file))
	require.NoError(w.t, err)
	simulation, err := openCrowd(recording.Header)
	require.NoError(w.t, err)
	_, err = recording.Verify(simulation.Game)
	require.NoError(w.t, err)
	return recording
}

func (m *member) checksum() uint64 {
	game, _ := rollback.Flat(m.state, func(*crowd, *rollback.Tick) {})
	return rollback.StateChecksum(game)
}

// requireGroupAgrees waits for the end. It requires that every member's own state, the verdict and the relay's replay agree.
func requireGroupAgrees(verdict string, members ...*member) *replay.Replay {
	w := members[0].w
	for _, m := range members {
		<-m.done
	}
	recording := readCrowd(w, w.recording(members[0].group.Header().MatchID))
	require.Equal(w.t, rollback.OutcomeFinished, recording.Result.Outcome)
	for _, m := range members {
		result := m.group.Result()
		require.NoError(w.t, m.group.Err(), m.options.Name)
		require.Equal(w.t, verdict, result.Verdict, result.Reason)
		require.Equal(w.t, recording.Result, result.Result, m.options.Name)
		require.Equal(w.t, recording.Standings, result.Standings)
		require.Equal(w.t, recording.Result.Checksum, m.checksum(), "%s's own state", m.options.Name)
	}
	return recording
}

// requireSmooth requires that no frame of the members' came late.
func requireSmooth(members ...*member) {
	for _, m := range members {
		stats := m.group.Stats()
		require.Zero(m.w.t, stats.StalledFrames, m.options.Name)
		require.Less(m.w.t, stats.LongestHitch, rollback.DefaultPeriod*3/2, m.options.Name)
		require.Zero(m.w.t, stats.Desyncs)
	}
}

func commandsOf(recording *replay.Replay, seat rollback.Player) (commands []string) {
	for frame := range recording.Result.Frames {
		for _, command := range recording.GroupFrame(frame).Commands {
			if command.Player == seat {
				commands = append(commands, string(command.Data))
			}
		}
	}
	return commands
}

func joinsOf(recording *replay.Replay) (joins []string) {
	for frame := range recording.Result.Frames {
		for _, join := range recording.GroupFrame(frame).Joins {
			joins = append(joins, fmt.Sprintf("%d %s %s", join.Player, join.Name, join.Choice))
		}
	}
	return joins
}
