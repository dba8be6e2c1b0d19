package relay_test

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const cheatTick = 25 * ms

// groupMove is something that a cheat does on every tick for a while, that many times.
type groupMove struct {
	name       string
	at, length time.Duration
	times      int
}

var groupMoves = map[string]func(*groupCheat){
	"send nothing": func(c *groupCheat) { c.mute = true },
	"send garbage": func(c *groupCheat) {
		payload := c.bytes(wire.MaxPayloadBytes - 1)
		c.send(wire.KindGroup, append([]byte{c.began.Tag}, payload...))
	},
	"send inputs for any frame": func(c *groupCheat) {
		packet := wire.GroupInputs{
			Tag: c.began.Tag, Active: true, Sequence: byte(c.Uint32()), Have: c.anyFrame(), Missing: byte(c.Uint32()), First: c.anyFrame(),
		}
		for range c.IntN(wire.MaxPacketFrames / 3) {
			packet.Frames = append(packet.Frames, c.inputs(oneOf(c.dice, rollback.Absent, rollback.Input(c.Uint64()))))
		}
		c.send(wire.KindGroup, packet.Append(nil))
	},
	"give commands for any seat": func(c *groupCheat) {
		c.say(wire.Group{Command: &wire.GroupCommand{Tag: c.began.Tag, Seat: rollback.Player(c.IntN(4)), Data: c.bytes(rollback.MaxCommandBytes)}})
	},
	"pause": func(c *groupCheat) { c.say(wire.Group{Pause: new(!c.oneIn(8))}) },
	"ask for loads": func(c *groupCheat) {
		c.say(wire.Group{Load: &wire.GroupLoad{Frame: int32(c.anyFrame()), Done: c.oneIn(8)}})
	},
	"give false sums": func(c *groupCheat) { c.say(wire.Group{Sum: &wire.GroupSum{Blocks: 1 + c.IntN(5), Checksum: 1}}) },
	"claim a win": func(c *groupCheat) {
		c.say(wire.Group{End: &wire.GroupEnd{Outcome: rollback.OutcomeFinished, Winner: 1, Frames: 1}})
	},
	"ask for states": func(c *groupCheat) { c.say(wire.Group{WantSnapshot: true}) },
	"ask for blocks": func(c *groupCheat) {
		c.say(wire.Group{Want: &wire.GroupWant{To: 1 + c.IntN(9), Bytes: int(c.Int32()) - 9999}})
	},
	"give false pasts": func(c *groupCheat) { c.lies = true },
	"change choices":   func(c *groupCheat) { c.ready() },
	"chat": func(c *groupCheat) {
		c.post(wire.Message{Chat: &wire.Chat{Text: strings.Repeat("x", wire.MaxChatRunes)}})
	},
	"leave and come back": func(c *groupCheat) {
		c.post(wire.Message{Leave: &wire.Leave{}})
		c.enter(nil)
	},
	"show an old ticket at any relay": func(c *groupCheat) {
		if len(c.returns) > 0 && c.oneIn(8) {
			c.dial(relayAt(c.IntN(max(c.run.relays, 1))), oneOf(c.dice, c.returns...))
		}
	},
	"forge a checkpoint": func(c *groupCheat) {
		if len(c.returns) > 0 && c.oneIn(8) {
			forged := *oneOf(c.dice, c.returns...)
			forged.Checkpoint = []byte(strings.Replace(string(forged.Checkpoint), `"blocks":`, `"blocks":1`, 1))
			c.dial(c.relay.String(), &forged)
		}
	},
}

func (d dice) groupMove(span time.Duration) groupMove {
	var names []string
	for name := range groupMoves {
		names = append(names, name)
	}
	slices.Sort(names)
	return groupMove{oneOf(d, names...), d.between(0, span), d.between(0, oneOf(d, second, 10*second)), oneOf(d, 1, 1, 4, 15)}
}

// groupCheat is a client that speaks the protocol by hand. It joins as an honest one would, and then makes its moves.
type groupCheat struct {
	dice
	run     *groupRun
	socket  net.PacketConn
	players int

	mu      sync.Mutex
	relay   net.Addr
	dialer  *wire.Dialer
	channel *wire.Channel
	stream  *wire.Stream
	heardAt time.Time
	// first is its request on the present connection, unless it is to ask by the code.
	first      *wire.GroupEnter
	mute, lies bool

	opening    *wire.GroupOpening
	began      wire.GroupBegan
	frame      rollback.Frame
	checkpoint *wire.GroupCheckpoint
	// returns has a request for each ticket and checkpoint that it has been given.
	returns []*wire.GroupEnter
}

func (r *groupRun) cheat() {
	c := &groupCheat{dice: dice{rand.New(rand.NewPCG(r.seed, 3))}, run: r}
	c.players = 1 + c.IntN(wire.MaxLocalPlayers)
	c.socket, _ = r.network.ListenPacket("203.0.113.66:0") // nothing else has that address
	var reader sync.WaitGroup
	reader.Go(func() {
		buffer := make([]byte, wire.MaxDatagramBytes)
		for size, _, err := c.socket.ReadFrom(buffer); err == nil; size, _, err = c.socket.ReadFrom(buffer) {
			c.mu.Lock()
			c.receive(buffer[:size])
			c.mu.Unlock()
		}
	})
	defer reader.Wait()
	defer c.socket.Close() //nolint:errcheck // it is in memory
	for {
		c.mu.Lock()
		c.tick()
		c.mu.Unlock()
		select {
		case <-r.over:
			return
		case <-time.After(cheatTick):
		}
	}
}

func (c *groupCheat) tick() {
	if time.Since(c.heardAt) > second/2 {
		c.dial(relayAt(c.IntN(max(c.run.relays, 1))), oneOf(c.dice, append([]*wire.GroupEnter{nil}, c.returns...)...))
	}
	if c.stream == nil {
		return
	}
	c.mute = false
	for _, move := range c.run.moves {
		for range move.times {
			if since := time.Since(c.run.start) - move.at; since >= 0 && since < move.length && c.stream != nil {
				groupMoves[move.name](c)
			}
		}
	}
	if c.stream != nil && !c.mute {
		packet := wire.GroupInputs{Tag: c.began.Tag, Active: true, Have: c.frame, First: c.frame + 3, Frames: []rollback.GroupFrame{c.inputs(1)}}
		c.send(wire.KindGroup, packet.Append(nil))
		c.stream.Tick()
	}
}

func (c *groupCheat) bytes(most int) []byte {
	data := make([]byte, c.IntN(most+1))
	for i := range data {
		data[i] = byte(c.Uint32())
	}
	return data
}

func (c *groupCheat) anyFrame() rollback.Frame {
	return max(oneOf(c.dice, 0, c.frame, c.frame, replay.MaxFrames)+rollback.Frame(c.IntN(400)-200), 0)
}

func (c *groupCheat) inputs(input rollback.Input) rollback.GroupFrame {
	return rollback.GroupFrame{Inputs: slices.Repeat([]rollback.Input{input}, len(c.began.Seats))}
}

func (c *groupCheat) dial(address string, first *wire.GroupEnter) {
	identity, _ := wire.NewIdentity(netplay.Key{66})
	c.dialer, _ = wire.NewDialer(identity)
	c.relay, c.channel, c.stream, c.first, c.heardAt = net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address)), nil, nil, first, time.Now()
	_, _ = c.socket.WriteTo(c.dialer.Init(), c.relay)
}

func (c *groupCheat) send(kind wire.Kind, payload []byte) {
	if c.channel != nil {
		_, _ = c.socket.WriteTo(c.channel.Encrypt(nil, kind, payload), c.relay)
	}
}

func (c *groupCheat) post(message wire.Message) {
	if data, err := message.Encode(); err == nil && c.stream != nil {
		_ = c.stream.Send(data) // a cheat need not be heard
	}
}

func (c *groupCheat) say(message wire.Group) { c.post(wire.Message{Group: &message}) }

func (c *groupCheat) enter(request *wire.GroupEnter) {
	if request == nil {
		terms := wire.GroupTerms{Rules: 1, Seats: groupSeats, Period: rollback.DefaultPeriod, Setup: []byte(strconv.Itoa(c.run.frames))}
		request = &wire.GroupEnter{Request: 1, Code: groupCode, Names: slices.Repeat([]string{"cheat"}, c.players), Terms: &terms}
	}
	c.say(wire.Group{Enter: request})
}

func (c *groupCheat) ready() {
	c.say(wire.Group{Ready: &wire.GroupReady{Choices: slices.Repeat([][]byte{c.bytes(rollback.MaxCommandBytes)}, c.players)}})
}

func (c *groupCheat) receive(datagram []byte) {
	switch kind := wire.KindOf(datagram); {
	case c.channel == nil && kind == wire.KindCookie && c.dialer.TakeCookie(datagram):
		_, _ = c.socket.WriteTo(c.dialer.Init(), c.relay)
	case c.channel == nil && kind == wire.KindResponse:
		channel, finish, err := c.dialer.Complete(datagram)
		if err != nil {
			return
		}
		_, _ = c.socket.WriteTo(finish, c.relay)
		c.channel, c.stream = channel, wire.NewStream(wire.MaxMessageBytes, func(payload []byte) { c.send(wire.KindStream, payload) })
		c.post(wire.Message{Hello: &wire.Hello{Game: "crowd", Rules: 1, Name: "cheat", Features: wire.KnownFeatures()}})
		c.enter(c.first)
	case c.channel != nil && !kind.IsHandshake():
		if payload, _, err := c.channel.Decrypt(nil, datagram); err == nil && kind == wire.KindStream {
			_ = c.stream.Receive(payload, c.hear) // the relay sends nothing damaged
		} else if packet, err := wire.ParseGroupFrames(payload, groupSeats); err == nil && kind == wire.KindGroup {
			c.frame, c.heardAt = packet.First, time.Now()
		}
	}
}

func (c *groupCheat) hear(data []byte) {
	message, _ := wire.ParseMessage(data)
	switch g := message.Group; {
	case message.Move != nil:
		c.dial(message.Move.Address, c.first)
	case g == nil:
	case g.Opening != nil:
		c.opening = g.Opening
		_, game, _ := newCrowd(g.Opening.Header("crowd"))
		c.say(wire.Group{Opened: &wire.GroupOpened{Layout: rollback.Fingerprint(game), State: rollback.StateChecksum(game)}})
		c.ready()
	case g.Began != nil:
		c.began = *g.Began
		c.keepReturn(nil, nil)
	case g.Checkpoint != nil && g.Checkpoint.Token != nil:
		c.checkpoint = g.Checkpoint
		c.say(wire.Group{Want: &wire.GroupWant{From: max(g.Checkpoint.Blocks-wire.ResumeBlocks, 0), To: g.Checkpoint.Blocks, Bytes: 1 << 20}})
	case g.Blocks != nil && c.checkpoint != nil:
		c.keepReturn(c.checkpoint.Token, g.Blocks)
	case g.Want != nil && c.lies:
		c.say(wire.Group{Blocks: &wire.GroupBlocks{First: g.Want.To - 1, Digest: make([]byte, 32), Data: [][]byte{make([]byte, wire.BlockFrames)}, Sums: make([]byte, 8)}})
	}
}

func (c *groupCheat) keepReturn(checkpoint []byte, blocks *wire.GroupBlocks) {
	if c.began.Ticket != nil {
		c.returns = append(c.returns, &wire.GroupEnter{
			Request: 1, Ticket: c.began.Ticket, Terms: &c.opening.Terms, Names: slices.Repeat([]string{"cheat"}, c.players), Checkpoint: checkpoint, Blocks: blocks,
		})
	}
}
