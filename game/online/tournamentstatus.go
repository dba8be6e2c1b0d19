package online

import (
	"cmp"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/tournament"
)

// Ordinal gives "1st" for 1.
func Ordinal(place int) string {
	suffix := "th"
	if last := place % 10; last >= 1 && last <= 3 && place%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(place, suffix)
}

// calledSet also returns our index in the set, and the opponent's name.
func calledSet(view *tournament.View) (set tournament.Set, us int, opponent string) {
	set = view.Set(view.Call.Set)
	if set.Entrants[1] == view.You {
		us = 1
	}
	return set, us, cmp.Or(view.Entrant(set.Entrants[1-us]).Name, "No name")
}

func (f *Flow) describeCall() string {
	set, us, opponent := calledSet(&f.Entry.View)
	return fmt.Sprintf("set %d, %s: against %s, at %d to %d", set.Number, set.RoundName, opponent, set.Score[us], set.Score[1-us])
}

// tournamentStatus is Status for the phase Waiting. A command logs each change, so it gets no timer.
func (f *Flow) tournamentStatus() string {
	view := &f.Entry.View
	set, _, opponent := calledSet(view)
	left := view.Call.TimeLeft.Round(time.Second)
	timeLeft := fmt.Sprintf("%d:%02d", left/time.Minute, left%time.Minute/time.Second)
	switch {
	case f.relay == nil || f.Reconnecting():
		return "The relay does not answer. Reconnecting to it."
	case f.Notice != "" && (!f.Unattended || view.ID == ""):
		return f.Notice
	case view.ID == "":
		return "Asking the relay"
	case view.Call.Room == "":
		return describeStanding(view)
	case set.Stalled:
		return "Your match cannot start. Both try again with the same content, or ask the organiser."
	case f.Unattended && f.Entry.room == "" && f.Entry.refusal == "": // a match has just ended
		return "Waiting for the bracket"
	case f.Unattended:
		return "Waiting for your opponent"
	case f.Ready:
		return fmt.Sprintf("%s has %s to be ready, or the set is yours.", opponent, timeLeft)
	}
	return fmt.Sprintf("You are called to play %s. Be ready within %s, or you lose the set.", opponent, timeLeft)
}

// describeStanding says where we are in a tournament that has no call for us.
func describeStanding(view *tournament.View) string {
	us := view.Entrant(view.You)
	switch {
	case view.State == tournament.Cancelled:
		return "The tournament was cancelled."
	case us.Place == 1:
		return "You have won the tournament!"
	case us.Place > 0:
		return fmt.Sprintf("You finished %s of %d.", Ordinal(us.Place), len(view.Entrants))
	case view.State == tournament.Finished:
		return "The tournament is over."
	case view.You == 0 && view.State == tournament.Open:
		return "Entries are open."
	case view.You == 0:
		return "The tournament is under way, and its entries are closed."
	case us.Status.Left():
		return "You are out of the tournament: " + string(us.Status) + "."
	case view.State != tournament.Open:
		return "Waiting for other sets to end. You are called when there is a match for you."
	case view.CheckIn && us.Status != tournament.CheckedIn:
		return "Check in now, or you are left out of the draw."
	}
	return "You have entered. Stay here to be called once the organiser starts it."
}
