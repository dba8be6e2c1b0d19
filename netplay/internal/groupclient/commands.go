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
	waiting  []rollback.Command
	searched rollback.Frame
	sent     int
	// sendAfter is the frame on which we connected. Until the search gets there, a waiting command may be in a frame already.
	sendAfter rollback.Frame
	// played are those in recent frames, which a resumption may drop.
	played []playedCommand
}

type playedCommand struct {
	rollback.Command
	frame rollback.Frame
}

// Command has one of our players' commands put in a frame.
func (m *Member) Command(command rollback.Command) error {
	if len(m.commands.waiting) >= wire.MaxWaitingCommands {
		return ErrTooManyCommands
	}
	m.commands.waiting = append(m.commands.waiting, command)
	m.sendCommands()
	return nil
}

func (m *Member) sendCommands() {
	c := &m.commands
	c.search(&m.frames)
	for ; c.sent < min(len(c.waiting), wire.MaxWaitingCommands) && m.phase == connected && c.searched >= c.sendAfter; c.sent++ {
		next := c.waiting[c.sent]
		m.post(wire.Group{Command: &wire.GroupCommand{Tag: m.began.Tag, Seat: next.Player, Data: next.Data}})
	}
}

func (c *commands) search(frames *frames) {
	for len(c.waiting) > 0 {
		closed, _ := frames.from(c.searched) // the game meets a damaged block too, and reports it
		if len(closed) == 0 {
			return
		}
		for _, frame := range closed {
			for _, command := range frame.Commands {
				c.note(command)
			}
			c.searched++
		}
	}
	c.searched = frames.have()
}

// note relies on the relay's keeping a machine's commands in order.
func (c *commands) note(command rollback.Command) {
	if len(c.waiting) == 0 || c.waiting[0].Player != command.Player || !bytes.Equal(c.waiting[0].Data, command.Data) {
		return
	}
	c.forgetBefore(c.searched - wire.RepairFrames)
	c.waiting, c.sent, c.played = c.waiting[1:], max(c.sent-1, 0), append(c.played, playedCommand{command, c.searched})
}

func (c *commands) forgetBefore(frame rollback.Frame) {
	c.played = slices.DeleteFunc(c.played, func(played playedCommand) bool { return played.frame < frame })
}

// undo has the commands from that frame on wait again, unless they were given long before the latest frame.
func (c *commands) undo(from, latest rollback.Frame) {
	c.forgetBefore(latest - wire.RepairFrames)
	for len(c.played) > 0 && c.played[len(c.played)-1].frame >= from {
		c.waiting = slices.Insert(c.waiting, 0, c.played[len(c.played)-1].Command)
		c.played = c.played[:len(c.played)-1]
	}
	c.searched = min(c.searched, from)
}
