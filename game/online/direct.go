package online

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	noteSpacing     = 100 * time.Millisecond
	keptChatLines   = 100
	unsentChatLines = 10
)

// note is what each side tells the other, again and again, until both are ready in the same round.
type note struct {
	Choice []byte `json:"choice"`
	Ready  bool   `json:"ready"`
	Chat   string `json:"chat,omitempty"`
}

// direct is a room with no relay.
type direct struct {
	*netplay.Conn

	mu     sync.Mutex
	room   netplay.Room
	unsent []string
}

// Direct returns the venue of a direct connection, for the player of that name. Choices and chat
// travel only during Await, and its room keeps no score.
func Direct(conn *netplay.Conn, name string) Venue {
	d, us, them := &direct{Conn: conn}, conn.Player(), conn.Opponent()
	d.room.Player, d.room.Seats[us] = us, netplay.Seat{Taken: true, Name: name}
	d.room.Seats[1-us] = netplay.Seat{Taken: true, Name: them.Name, PublicKey: them.PublicKey}
	return d
}

func (d *direct) Room() netplay.Room {
	d.mu.Lock()
	defer d.mu.Unlock()
	room := d.room
	room.Chat = slices.Clone(room.Chat)
	return room
}

func (d *direct) Choose(choice []byte, ready bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	seat := &d.room.Seats[d.Player()]
	seat.Choice, seat.Ready = choice, ready
	return nil
}

func (d *direct) Say(text string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.unsent) == unsentChatLines {
		return errors.New("the opponent has not yet had your last lines; try again in a moment")
	}
	d.unsent = append(d.unsent, wire.CleanText(text, wire.MaxChatRunes))
	return nil
}

func (d *direct) Await(ctx context.Context) (*netplay.Conn, [2][]byte, error) {
	for {
		encoded, err := d.Exchange(ctx, d.nextNote())
		if err != nil {
			return nil, [2][]byte{}, err
		}
		var notes [2]note
		for player := range notes {
			if json.Unmarshal(encoded[player], &notes[player]) != nil {
				_ = d.Refuse("your choice of fighter could not be read") // the refusal is the error that matters
				return nil, [2][]byte{}, fmt.Errorf("%w: the opponent's choice of fighter cannot be read", netplay.ErrRefused)
			}
		}
		if d.take(notes) {
			return d.Conn, [2][]byte{notes[0].Choice, notes[1].Choice}, nil
		}
		select {
		case <-ctx.Done():
			return nil, [2][]byte{}, ctx.Err()
		case <-time.After(noteSpacing):
		}
	}
}

func (d *direct) nextNote() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	seat := &d.room.Seats[d.Player()]
	next := note{Choice: seat.Choice, Ready: seat.Ready}
	if len(d.unsent) > 0 {
		next.Chat, d.unsent = d.unsent[0], d.unsent[1:]
	}
	encoded, _ := json.Marshal(next) // these always encode
	return encoded
}

// take reports whether both were ready, after which neither is.
func (d *direct) take(notes [2]note) (start bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	room, them := &d.room, 1-d.Player()
	room.Seats[them].Choice, room.Seats[them].Ready = notes[them].Choice, notes[them].Ready
	start = notes[0].Ready && notes[1].Ready
	for player, said := range notes {
		if seat := &room.Seats[player]; said.Chat != "" {
			line := netplay.ChatLine{From: seat.Name, Player: rollback.Player(player), Text: wire.CleanText(said.Chat, wire.MaxChatRunes)}
			room.Chat = append(room.Chat[max(len(room.Chat)-keptChatLines+1, 0):], line)
		}
		room.Seats[player].Ready = room.Seats[player].Ready && !start
	}
	return start
}
