package groupclient

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// ErrTooManyCommands is a command that is given while the earlier ones have yet to reach a frame.
var ErrTooManyCommands = fmt.Errorf("netplay: %d commands are waiting already; the relay takes 4 a second from each machine", wire.MaxWaitingCommands)

// commands sees to it that each of ours is in exactly one frame, whatever becomes of the connection or the relay.
type commands struct {
	// waiting are in no frame before searched. The present clock has been sent the first so many.
	waiting  []command
	searched rollback.Frame
	sent     int
	// sendAfter is the frame on which we connected. Until the search gets there, a waiting command may be in a frame already.
	sendAfter rollback.Frame
	// played are those in recent frames, which a resumption may drop.
	played []command
}

// command names its player by the index on this machine, since a match that starts again from frame 0 may give other seats.
type command struct {
	local int
	data  []byte
	frame rollback.Frame // once it is played
}

// Command has one of our players' commands put in a frame.
func (m *Member) Command(local int, data []byte) error {
	if len(m.commands.waiting) >= wire.MaxWaitingCommands {
		return ErrTooManyCommands
	}
	m.commands.waiting = append(m.commands.waiting, command{local: local, data: data})
	m.sendCommands()
	return nil
}

func (m *Member) sendCommands() {
	if !m.isPlayer() {
		return
	}
	c := &m.commands
	c.search(&m.frames, m.began.Seats)
	for ; c.sent < min(len(c.waiting), wire.MaxWaitingCommands) && m.phase == connected && c.searched >= c.sendAfter; c.sent++ {
		next := c.waiting[c.sent]
		m.post(wire.Group{Command: &wire.GroupCommand{Tag: m.began.Tag, Seat: m.began.Seats[next.local], Data: next.data}})
	}
}

func (c *commands) search(frames *frames, seats []rollback.Player) {
	for len(c.waiting) > 0 {
		closed, _ := frames.from(c.searched) // the game meets a damaged block too, and reports it
		if len(closed) == 0 {
			return
		}
		for _, frame := range closed {
			for _, found := range frame.Commands {
				c.note(slices.Index(seats, found.Player), found.Data)
			}
			c.searched++
		}
	}
	c.searched = frames.have()
}

// note relies on the relay's keeping a machine's commands in order.
func (c *commands) note(local int, data []byte) {
	if len(c.waiting) == 0 || c.waiting[0].local != local || !bytes.Equal(c.waiting[0].data, data) {
		return
	}
	c.forgetBefore(c.searched - wire.RepairFrames)
	c.waiting, c.sent, c.played = c.waiting[1:], max(c.sent-1, 0), append(c.played, command{local, data, c.searched})
}

func (c *commands) forgetBefore(frame rollback.Frame) {
	c.played = slices.DeleteFunc(c.played, func(played command) bool { return played.frame < frame })
}

// undo has the commands from that frame on wait again, unless they were given long before the latest frame.
func (c *commands) undo(from, latest rollback.Frame) {
	c.forgetBefore(latest - wire.RepairFrames)
	for len(c.played) > 0 && c.played[len(c.played)-1].frame >= from {
		c.waiting = slices.Insert(c.waiting, 0, c.played[len(c.played)-1])
		c.played = c.played[:len(c.played)-1]
	}
	c.searched = min(c.searched, from)
}
