package netplay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const keptChatLines = 100

var errNoOpponent = fmt.Errorf("%w: the opponent does not answer", ErrDisconnected)

// Room is where a Relay is: a room with a code, the queue, or a room that the queue made. Its text
// is safe to print.
type Room struct {
	// Code is empty except in a room that was entered by one.
	Code   string
	Queued bool
	// Player is our seat, or rollback.NoPlayer for a spectator and in the queue.
	Player     rollback.Player
	Seats      [2]Seat
	Spectators int
	// Notice is the relay's latest word on why things are as they are, if any.
	Notice string
	// Chat has the last 100 lines.
	Chat []ChatLine
}

// Seat is one player in a room.
type Seat struct {
	Taken     bool
	PublicKey [32]byte
	Name      string
	// Choice is what they last gave to Choose. It is not to be trusted.
	Choice []byte
	Ready  bool
	// Wins is the running score against the present opponent.
	Wins int
}

// ChatLine is from a player, or from a spectator if Player is rollback.NoPlayer.
type ChatLine struct {
	From   string
	Player rollback.Player
	Text   string
}

// QueueConfig says whom a player will meet.
type QueueConfig struct {
	// Has is all our content, up to 256 parts, and Needs those of them that our choice uses. Two
	// players meet only if each has what the other needs.
	Has, Needs []Content
	// MaxPing, unless 0, bounds the two players' round trips to the relay added together.
	MaxPing time.Duration
	// Blocked are up to 256 public keys of players never to meet.
	Blocked [][32]byte
}

// place is what we know of our latest request. The relay's answers to earlier ones are ignored.
type place struct {
	request   int
	enter     *wire.Enter // or queue: what to ask again after reconnecting
	queue     *wire.Queue
	pick      *wire.Pick
	match     *docket // the latest that we played here
	past      *unfinished
	rejoining bool
	room      *wire.Room
	denied    error
	start     *wire.Go
	chat      []ChatLine
	feed      *feed   // the latest match that the relay has begun to send
	waiting   []*feed // those that Watch has not yet returned
}

// ask gives up our place, sends the request that build makes, and waits for the answer.
func (r *Relay) ask(ctx context.Context, fresh place, build func(request int) wire.Message) error {
	r.locked(func() {
		fresh.request = r.place.request + 1
		r.place.match.close()
		r.place = fresh
		r.pair(nil)
		r.post(build(fresh.request))
	})
	return r.awaitPlace(ctx, func() bool { return r.place.room != nil })
}

// awaitPlace is await, but also ends if the relay takes our place away.
func (r *Relay) awaitPlace(ctx context.Context, ready func() bool) error {
	var denied error
	err := r.await(ctx, func() bool {
		if ready() {
			return true
		}
		denied = r.place.denied
		return denied != nil
	})
	return errors.Join(err, denied)
}

// CheckCode reports why a room could not have that code. Letter case, spaces and dashes do not matter.
func CheckCode(code string) error {
	_, err := wire.NormalCode(code)
	return err
}

// Enter takes a seat in the room with that code, and makes the room if there is none. With an empty
// code the relay makes up one that is easy to read aloud: see [Relay.Room].
func (r *Relay) Enter(ctx context.Context, code string) error { return r.enter(ctx, code, false) }

// Spectate enters an existing room without a seat. [Relay.Watch] then gives its matches.
func (r *Relay) Spectate(ctx context.Context, code string) error { return r.enter(ctx, code, true) }

func (r *Relay) enter(ctx context.Context, code string, watch bool) error {
	if err := CheckCode(code); err != nil && (code != "" || watch) {
		return err
	}
	enter := &wire.Enter{Code: code, Watch: watch}
	return r.ask(ctx, place{enter: enter}, func(request int) wire.Message {
		enter.Request, enter.Trips = request, r.trips()
		return wire.Message{Enter: enter}
	})
}

// Queue asks for an opponent of similar rating and low latency; the search widens with time. It
// returns once we are in the queue. From there on it is like a room: Choose, then Await.
func (r *Relay) Queue(ctx context.Context, config QueueConfig) error {
	if len(config.Has) > wire.MaxQueueContents || len(config.Needs) > wire.MaxContents || len(config.Blocked) > wire.MaxBlocked {
		return fmt.Errorf("netplay: the queue takes up to %d contents, %d of them needed, and %d blocked players",
			wire.MaxQueueContents, wire.MaxContents, wire.MaxBlocked)
	}
	queue := &wire.Queue{Has: toWire(config.Has), Needs: toWire(config.Needs), MaxPing: config.MaxPing}
	for _, key := range config.Blocked {
		queue.Blocked = append(queue.Blocked, key[:])
	}
	return r.ask(ctx, place{queue: queue}, func(request int) wire.Message {
		queue.Request, queue.Trips = request, r.trips()
		return wire.Message{Queue: queue}
	})
}

// Exit leaves the room or the queue.
func (r *Relay) Exit() {
	r.locked(func() {
		r.place.match.close()
		r.place = place{request: r.place.request + 1, denied: errors.New("netplay: not in a room")}
		r.pair(nil)
		r.post(wire.Message{Leave: &wire.Leave{}})
		r.notify()
	})
}

// Choose shows the room our choice, of up to 4 KiB, and whether we are ready. When both players are,
// Await returns for both and neither is ready any more.
func (r *Relay) Choose(choice []byte, ready bool) error {
	if err := checkChoice(choice); err != nil {
		return err
	}
	var peer *Conn
	var reset wire.Reset
	r.locked(func() {
		if r.place.room != nil {
			peer, reset.Pairing = r.peer, r.place.room.Pairing
		}
	})
	if peer != nil && reset.Pairing != 0 && peer.Err() != nil {
		r.send(wire.Message{Reset: &reset})
	}
	r.locked(func() {
		r.place.pick = &wire.Pick{Choice: slices.Clone(choice), Ready: ready}
		r.post(wire.Message{Pick: r.place.pick})
	})
	return nil
}

// Say sends a line of up to 200 characters to everyone in the room.
func (r *Relay) Say(text string) error {
	if text != wire.CleanText(text, wire.MaxChatRunes) {
		return fmt.Errorf("a line of chat is at most %d characters, and none of them a control character", wire.MaxChatRunes)
	}
	r.send(wire.Message{Chat: &wire.Chat{Text: text}})
	return nil
}

// Await waits until there is an opponent and both are ready. It returns the connection to them, on
// which to call Play at once, and both choices by player. The connection is the same for a rematch,
// and belongs to the Relay.
//
// If this or Play gives ErrDisconnected while the Relay lives, the opponent has dropped out: Choose
// and Await again.
func (r *Relay) Await(ctx context.Context) (conn *Conn, choices [2][]byte, err error) {
	if err := r.awaitPlace(ctx, func() bool {
		start := r.place.start
		if start != nil && start.Pairing == r.place.room.Pairing {
			conn, choices = r.peer, start.Choices
		}
		r.place.start = nil
		return start != nil
	}); err != nil {
		return nil, choices, err
	}
	if conn == nil {
		return nil, choices, errOpponentLeft
	}
	greeting, cancel := context.WithTimeout(ctx, r.options.Timeout)
	defer cancel()
	if conn, err = conn.greeted(greeting); err != nil && ctx.Err() == nil && greeting.Err() != nil {
		err = errNoOpponent
	}
	return conn, choices, err
}

// Room describes where we are. It is cheap enough to call for every frame drawn.
func (r *Relay) Room() Room {
	r.mu.Lock()
	defer r.mu.Unlock()
	known := r.place.room
	if known == nil {
		return Room{Player: rollback.NoPlayer}
	}
	room := Room{
		Code: known.Code, Queued: known.Queued, Player: rollback.Player(known.Side - 1),
		Spectators: known.Spectators, Notice: known.Notice, Chat: slices.Clone(r.place.chat),
	}
	for i, seat := range known.Seats {
		room.Seats[i] = Seat{Taken: len(seat.Key) > 0, Name: seat.Name, Choice: seat.Choice, Ready: seat.Ready, Wins: seat.Wins}
		copy(room.Seats[i].PublicKey[:], seat.Key)
	}
	return room
}
