package online

import (
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// Room describes the players. Before there is any room it has only us.
func (f *Flow) Room() netplay.Room {
	room := netplay.Room{}
	if f.lobby != nil {
		room = f.lobby.Room()
	}
	if f.relay == nil {
		room.Seats[0].Wins, room.Seats[1].Wins = f.directWins[0], f.directWins[1]
		f.muteDirectOpponent(&room)
	}
	if f.Mode == Tournament {
		f.describeSetRoom(&room)
	}
	if f.Mode == Spectate || room.Player == rollback.NoPlayer && f.InLounge() {
		return room
	}
	room.Player = max(room.Player, 0)
	ours := &room.Seats[room.Player]
	ours.Taken = true
	ours.Name = f.nameAtRelay(room.Player, f.Options.Name)
	ours.Choice = f.encodeChoice()
	ours.Ready = f.Ready || f.Phase == Starting
	return room
}

// HasOpponent reports whether both seats are taken. In a lounge, neither need be ours.
func (f *Flow) HasOpponent() bool {
	seats := f.Room().Seats
	return seats[0].Taken && seats[1].Taken
}

// OpponentLink describes the connection to the opponent, if we have met them, and suggests a delay for it.
func (f *Flow) OpponentLink() (stats netplay.Stats, delay int, met bool) {
	if f.Conn == nil || f.Conn.Err() != nil {
		return stats, 0, false
	}
	stats = f.Conn.Stats()
	session := rollback.Config{Window: f.MatchConfig.Window, Period: rollback.DefaultPeriod}
	return stats, session.SuggestDelay(stats.RoundTrip, stats.Jitter), true
}

// RelayLink describes the connection to the relay, if there is one. It counts the traffic with opponents too.
func (f *Flow) RelayLink() (stats netplay.Stats, connected bool) {
	if f.relay == nil {
		return stats, false
	}
	return f.relay.Stats(), true
}

// Reconnecting reports that the relay has stopped answering, and is being dialed again.
func (f *Flow) Reconnecting() bool { return f.relay != nil && f.relay.Stats().Reconnecting }

// Status says what is being waited for.
func (f *Flow) Status() string {
	room := f.Room()
	switch {
	case f.Phase == Connecting && f.Mode == Rejoin && f.relay != nil:
		return "Rejoining your match"
	case f.Phase == Connecting:
		return "Connecting to " + f.Address
	case f.Mode == Tournament && (f.Phase == Waiting || f.Unattended): // which would log each new try at a match
		return f.tournamentStatus()
	case f.Reconnecting():
		return "The relay does not answer. Reconnecting to it."
	case f.Phase == Offered && f.FrameLimit() > 0:
		return fmt.Sprintf("This match will be cut at %s, by a limit of %d frames. Accept or decline.", DescribeFrames(f.FrameLimit()), f.FrameLimit())
	case f.Phase == Offered:
		return "Your opponent is here. Look at the connection, then accept or decline."
	case f.Phase == Starting && (f.InLounge() || f.Mode == Tournament):
		return "Your match is starting"
	case f.Phase == Starting:
		return "Waiting for your opponent to accept"
	case f.Notice != "" && !f.Unattended:
		return f.Notice
	case f.packStatus() != "":
		return f.packStatus()
	case f.InLounge():
		return f.loungeStatus(room)
	case f.Mode == Spectate:
		return "Waiting for the next match. " + room.Notice
	case f.listener != nil:
		return fmt.Sprintf("Waiting for an opponent on UDP port %d", f.listener.Addr().(*net.UDPAddr).Port)
	case f.Mode == Queue && !f.Ready && !f.HasOpponent():
		return "Choose your fighter, then search. " + room.Notice
	case room.Queued && room.Notice == "" && !f.Unattended: // a command logs each change, so it gets no timer
		return fmt.Sprintf("Looking for an opponent in the queue: %v", time.Since(f.queuedAt).Truncate(time.Second))
	case f.Ready || !f.HasOpponent():
		return describeWait(room)
	case room.Seats[1-room.Player].Ready:
		return "Your opponent is ready. " + room.Notice
	}
	return "Choose your fighter, then get ready. " + room.Notice
}

// describeWait says what a player who is ready is waiting for.
func describeWait(room netplay.Room) string {
	text := "Waiting for an opponent"
	switch {
	case room.Queued:
		text += " in the queue"
	case room.Seats[0].Taken && room.Seats[1].Taken:
		text = "Waiting for your opponent to be ready"
	case room.Code != "":
		text += " in room " + room.Code
	}
	if room.Notice != "" {
		text += ". " + room.Notice
	}
	return text
}

// Sentence words an error for the screen: a capital, a full stop, and no package name.
func Sentence(err error) string {
	text := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "netplay: "), netplay.ErrDisconnected.Error()+": ")
	if text != "" && 'a' <= text[0] && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}
