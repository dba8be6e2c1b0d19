package netplay

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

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

// SpectateMatch is Spectate for the room in which a match is running, by the id that the relay's pages give. It
// works for a match from the queue too. Since anyone can read those ids, we get neither the room's code nor its chat.
// The error is an ErrNoRoom if the match is not running.
func (r *Relay) SpectateMatch(ctx context.Context, id string) error {
	if !wire.IsMatchID(id) {
		return fmt.Errorf("%w: a match's id is 32 hex digits, not %.40q", ErrNoRoom, id)
	}
	return r.client.WatchMatch(ctx, strings.ToLower(id))
}

func (r *Relay) enter(ctx context.Context, code string, watch bool) error {
	if err := CheckCode(code); err != nil && (code != "" || watch) {
		return err
	}
	return r.client.Enter(ctx, wire.Enter{Code: code, Watch: watch})
}

// Queue asks for an opponent of similar rating and low latency; the search widens with time. It
// returns once we are in the queue. From there on it is like a room: Choose, then Await.
func (r *Relay) Queue(ctx context.Context, config QueueConfig) error {
	if len(config.Has) > wire.MaxQueueContents || len(config.Needs) > wire.MaxContents || len(config.Blocked) > wire.MaxBlocked {
		return fmt.Errorf("netplay: the queue takes up to %d contents, %d of them needed, and %d blocked players",
			wire.MaxQueueContents, wire.MaxContents, wire.MaxBlocked)
	}
	queue := wire.Queue{Has: toWire(config.Has), Needs: toWire(config.Needs), MaxPing: config.MaxPing}
	for _, key := range config.Blocked {
		queue.Blocked = append(queue.Blocked, key[:])
	}
	return r.client.Queue(ctx, queue)
}

// Exit leaves the room or the queue.
func (r *Relay) Exit() { r.client.Exit() }

// Choose shows the room our choice, of up to 4 KiB, and whether we are ready. When both players are,
// Await returns for both and neither is ready any more.
func (r *Relay) Choose(choice []byte, ready bool) error {
	if err := checkChoice(choice); err != nil {
		return err
	}
	if err := r.checkRole("Choose", relayclient.PlayerRole); err != nil {
		return err
	}
	if conn := r.connOf(r.client.Pairing()); conn != nil && conn.Err() != nil {
		r.client.Reset(conn.pairing)
	}
	r.client.Pick(wire.Pick{Choice: slices.Clone(choice), Ready: ready})
	return nil
}

// Say sends a line of up to 200 characters to everyone in the room.
func (r *Relay) Say(text string) error {
	if text != wire.CleanText(text, wire.MaxChatRunes) {
		return fmt.Errorf("a line of chat is at most %d characters, and none of them a control character", wire.MaxChatRunes)
	}
	if r.client.Role() == relayclient.NoRole {
		return r.checkRole("Say", relayclient.PlayerRole)
	}
	r.client.Say(text)
	return nil
}

// Await waits until there is an opponent and both are ready. It returns the connection to them, on
// which to call Play at once, and both choices by player. The connection is the same for a rematch,
// and belongs to the Relay.
//
// If this or Play gives ErrDisconnected while the Relay lives, the opponent has dropped out: Choose
// and Await again.
func (r *Relay) Await(ctx context.Context) (conn *Conn, choices [2][]byte, err error) {
	if err := r.checkRole("Await", relayclient.PlayerRole); err != nil {
		return nil, choices, err
	}
	pairing, choices, err := r.client.AwaitStart(ctx)
	if err != nil {
		return nil, choices, err
	}
	conn = r.connOf(pairing)
	if conn == nil {
		return nil, choices, neterr.ErrOpponentLeft
	}
	greeting, cancel := context.WithTimeout(ctx, r.local.options.Timeout)
	defer cancel()
	conn, err = conn.awaitHello(greeting)
	if err != nil && ctx.Err() == nil && greeting.Err() != nil {
		err = neterr.ErrOpponentSilent
	}
	return conn, choices, err
}

// Room describes where we are. It is cheap enough to call for every frame drawn.
func (r *Relay) Room() Room {
	known, chat := r.client.Room()
	if known == nil {
		return Room{Player: rollback.NoPlayer}
	}
	room := Room{Code: known.Code, Queued: known.Queued, Player: wire.PlayerOf(known.Side), Spectators: known.Spectators, Notice: known.Notice}
	for i, seat := range known.Seats {
		room.Seats[i] = Seat{Taken: len(seat.Key) > 0, Name: seat.Name, Choice: seat.Choice, Ready: seat.Ready, Wins: seat.Wins}
		copy(room.Seats[i].PublicKey[:], seat.Key)
	}
	room.Chat = chatLines(chat, len(room.Seats))
	return room
}

func chatLines(chat []wire.Chat, seats int) (lines []ChatLine) {
	lines = slices.Grow(lines, len(chat))
	for _, line := range chat {
		side := min(max(line.Side, 0), seats) // parsing does not check this one
		lines = append(lines, ChatLine{From: line.From, Player: wire.PlayerOf(side), Text: line.Text})
	}
	return lines
}
