package online

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// UntilStopped is the Config.Matches of an Unattended flow that never stops by itself.
const UntilStopped = -1

// enterRoom enters the room with the flow's code, whichever kind it turns out to be.
func (f *Flow) enterRoom(ctx context.Context) error {
	if f.LoungeRules != nil {
		return f.relay.EnterLounge(ctx, f.Code, *f.LoungeRules)
	}
	err := f.relay.Enter(ctx, f.Code)
	if errors.Is(err, netplay.ErrLounge) {
		return f.relay.EnterLounge(ctx, f.Code, netplay.LoungeRules{})
	}
	return err
}

// Lounge describes the one that we are in, if any.
func (f *Flow) Lounge() (lounge netplay.Lounge, inLounge bool) {
	if f.relay == nil {
		return lounge, false
	}
	return f.relay.Lounge()
}

// InLounge reports whether the room is one.
func (f *Flow) InLounge() bool {
	_, inLounge := f.Lounge()
	return inLounge
}

// LocalMember is us in the lounge. Outside one it has no seat.
func (f *Flow) LocalMember() netplay.LoungeMember {
	lounge, _ := f.Lounge()
	if at := slices.IndexFunc(lounge.Members, func(m netplay.LoungeMember) bool { return m.Local }); at >= 0 {
		return lounge.Members[at]
	}
	return netplay.LoungeMember{Player: rollback.NoPlayer}
}

// SitOut says whether the lounge is to pass us over.
func (f *Flow) SitOut(out bool) {
	if out {
		f.SetReady(false)
	}
	f.relay.SitOut(out)
}

// RemoveFromLounge is for the lounge's host.
func (f *Flow) RemoveFromLounge(key [32]byte) { f.relay.RemoveFromLounge(key) }

// MakeHost is for the lounge's host.
func (f *Flow) MakeHost(key [32]byte) { f.relay.MakeHost(key) }

// updateWatching follows the matches of others in our lounge.
func (f *Flow) updateWatching() {
	if !f.InLounge() || f.relay.Room().Player != rollback.NoPlayer {
		f.Watching = nil
		return
	}
	if f.Watching != nil && !f.Watching.Done() {
		return
	}
	next, err := f.relay.LoungeMatch()
	if next != nil {
		f.Watching, err = newBroadcast(next)
	}
	if err != nil { // we may still be able to play when our turn comes
		f.Notice = Sentence(err)
	}
}

// onLastMatch reports that an Unattended flow stops after the match that it plays next, or is playing.
func (f *Flow) onLastMatch() bool { return f.Matches != UntilStopped && f.Played+1 >= f.Matches }

// loungeStatus says what a member is waiting for.
func (f *Flow) loungeStatus(room netplay.Room) string {
	lounge, _ := f.Lounge()
	us := f.LocalMember()
	text := describeTurn(lounge)
	switch {
	case us.SittingOut && room.Notice != "":
		return room.Notice + " Choose Ready to play again."
	case us.SittingOut:
		text = "You are sitting out, and keep your place."
	case lounge.SetOver:
		text = "The set is over."
	case room.Player == rollback.NoPlayer:
	case !f.HasOpponent():
		return "Waiting for an opponent."
	case f.Ready:
		text = "Waiting for your opponent to be ready."
	default:
		text = "It is your turn. Choose your fighter, then get ready."
	}
	return strings.TrimSpace(text + " " + room.Notice)
}

// describeTurn says when a member who is not seated will be.
func describeTurn(lounge netplay.Lounge) string {
	ahead, seated := 0, false
	for _, m := range lounge.Members {
		if m.Local {
			break
		}
		if m.Player != rollback.NoPlayer {
			seated = true
		} else if !m.SittingOut && !m.Away {
			ahead++
		}
	}
	switch {
	case !seated:
		return "Waiting for someone to play."
	case ahead == 0:
		return "You are next."
	case ahead == 1:
		return "One player is ahead of you."
	}
	return fmt.Sprintf("%d players are ahead of you.", ahead)
}

// LoungeTitle is what a lounge is called on the screen.
func LoungeTitle(rules netplay.LoungeRules, code string) string {
	return cmp.Or(strings.TrimSpace(rules.Title), "Lounge "+code)
}

// DescribeRules words a lounge's rules in one line.
func DescribeRules(rules netplay.LoungeRules) string {
	text := "Winner stays on"
	if rules.TakeTurns {
		text = "All take turns"
	}
	text += fmt.Sprintf(", first to %d", max(rules.FirstTo, 1))
	if rules.Blind {
		text += ", blind picks"
	}
	return text
}
