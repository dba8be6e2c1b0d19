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
	updateInterval  = 100 * time.Millisecond
	keptChatLines   = 100
	unsentChatLines = 10
)

// lobbyUpdate is what each side tells the other, again and again, until both are ready in the same round.
type lobbyUpdate struct {
	Choice []byte `json:"choice"`
	Ready  bool   `json:"ready"`
	Chat   string `json:"chat,omitempty"`
}

// directLobby is a room with no relay. Its choices and chat travel only during Await, and it keeps no
// score. It has a lock because Await runs on a task's goroutine.
type directLobby struct {
	*netplay.Conn

	mu     sync.Mutex
	room   netplay.Room
	unsent []string
}

func newDirectLobby(conn *netplay.Conn, name string) *directLobby {
	us := conn.Player()
	them := conn.Opponent()
	d := &directLobby{Conn: conn, room: netplay.Room{Player: us}}
	d.room.Seats[us] = netplay.Seat{Taken: true, Name: name}
	d.room.Seats[1-us] = netplay.Seat{Taken: true, Name: them.Name, PublicKey: them.PublicKey}
	return d
}

func (d *directLobby) Room() netplay.Room {
	d.mu.Lock()
	defer d.mu.Unlock()
	room := d.room
	room.Chat = slices.Clone(room.Chat)
	return room
}

func (d *directLobby) Choose(choice []byte, ready bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	seat := &d.room.Seats[d.Player()]
	seat.Choice = choice
	seat.Ready = ready
	return nil
}

func (d *directLobby) Say(text string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.unsent) == unsentChatLines {
		return errors.New("the opponent has not yet had your last lines; try again in a moment")
	}
	d.unsent = append(d.unsent, wire.CleanText(text, wire.MaxChatRunes))
	return nil
}

func (d *directLobby) Await(ctx context.Context) (*netplay.Conn, [2][]byte, error) {
	for {
		encoded, err := d.Exchange(ctx, d.nextUpdate())
		if err != nil {
			return nil, [2][]byte{}, err
		}
		var updates [2]lobbyUpdate
		for player := range updates {
			if json.Unmarshal(encoded[player], &updates[player]) != nil {
				_ = d.Refuse("your choice of fighter could not be read") // the refusal is the error that matters
				return nil, [2][]byte{}, fmt.Errorf("%w: the opponent's choice of fighter cannot be read", netplay.ErrRefused)
			}
		}
		if d.apply(updates) {
			return d.Conn, [2][]byte{updates[0].Choice, updates[1].Choice}, nil
		}
		select {
		case <-ctx.Done():
			return nil, [2][]byte{}, ctx.Err()
		case <-time.After(updateInterval):
		}
	}
}

func (d *directLobby) nextUpdate() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	seat := &d.room.Seats[d.Player()]
	next := lobbyUpdate{Choice: seat.Choice, Ready: seat.Ready}
	if len(d.unsent) > 0 {
		next.Chat = d.unsent[0]
		d.unsent = d.unsent[1:]
	}
	encoded, _ := json.Marshal(next) // these always encode
	return encoded
}

// apply puts both sides' updates into the room. It reports whether both were ready, after which neither is.
func (d *directLobby) apply(updates [2]lobbyUpdate) (start bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	room := &d.room
	them := 1 - d.Player()
	room.Seats[them].Choice, room.Seats[them].Ready = updates[them].Choice, updates[them].Ready
	start = updates[0].Ready && updates[1].Ready
	for player, update := range updates {
		seat := &room.Seats[player]
		if update.Chat != "" {
			line := netplay.ChatLine{From: seat.Name, Player: rollback.Player(player), Text: wire.CleanText(update.Chat, wire.MaxChatRunes)}
			room.Chat = append(room.Chat[max(len(room.Chat)-keptChatLines+1, 0):], line)
		}
		room.Seats[player].Ready = room.Seats[player].Ready && !start
	}
	return start
}
