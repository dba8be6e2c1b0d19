package site

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

const (
	// A list shows this many of a group's names and emblems.
	listedNames   = 3
	listedEmblems = 4
	// barWidth is the width of the drawing of a player's time in a match.
	barWidth = 1000
)

type groupDetail struct {
	store.Group
	Recorded bool
}

func (s *site) group(r *http.Request) (groupDetail, error) {
	group, recorded, err := s.store.GroupDetail(r.Context(), r.PathValue("id"))
	return groupDetail{group, recorded}, orMissing(err, noMatch)
}

// groupView is what the pages say of a group.
type groupView struct {
	// Stays has those with a place first, then those who stayed to the end, and then the rest.
	Stays []stay
	// Emblems and Names are of the first few players, and Others counts the rest.
	Emblems         [][32]byte
	Names           []string
	Others, Players int
	// Winner is set if one player won, and otherwise Headline says how the match went.
	Winner, Headline string
	Length           string
	// Ranked reports that someone has a place or a score.
	Ranked bool
}

// stay is one player's time in a seat.
type stay struct {
	store.GroupPlayer
	// Known reports that there is a key. Last marks the last player in the seat, whose standing it is.
	Known, Last bool
	From, To    string
	// X and Width place the stay on a bar of barWidth.
	X, Width int64
}

func viewOf(group store.Group) groupView {
	period, frames := cmp.Or(group.Period, rollback.DefaultPeriod), int64(group.Frames)
	if group.Verdict == store.Live {
		frames = int64(time.Since(group.Started) / period)
	}
	for _, player := range group.Players { // a match that was abandoned has no length
		frames = max(frames, int64(player.Joined), int64(player.Left))
	}
	view := groupView{Stays: staysOf(group.Players, frames, period), Length: clock(time.Duration(frames) * period)}
	view.Ranked = slices.ContainsFunc(group.Players, func(p store.GroupPlayer) bool { return p.Place != 0 || p.Score != 0 })
	view.Winner, view.Headline = groupHeadline(group, view.Stays)
	seen := map[store.Player]bool{}
	for _, stay := range view.Stays {
		player := store.Player{Key: stay.Key, Name: stay.Name}
		if seen[player] {
			continue
		}
		seen[player] = true
		if len(view.Names) < listedNames {
			view.Names = append(view.Names, stay.Name)
		}
		if stay.Known && len(view.Emblems) < listedEmblems {
			view.Emblems = append(view.Emblems, stay.Key)
		}
	}
	view.Players, view.Others = len(seen), len(seen)-len(view.Names)
	return view
}

func staysOf(players []store.GroupPlayer, frames int64, period time.Duration) []stay {
	stays, taken := make([]stay, len(players)), map[int]bool{}
	for i, player := range slices.Backward(players) {
		from, to := int64(player.Joined), cmp.Or(int64(player.Left), frames)
		x := min(from*barWidth/max(frames, 1), barWidth-1)
		stays[i] = stay{
			GroupPlayer: player, Known: player.Key != [32]byte{}, Last: !taken[player.Seat],
			From: clock(time.Duration(from) * period), To: clock(time.Duration(to) * period),
			X: x, Width: max(to*barWidth/max(frames, 1)-x, 1),
		}
		taken[player.Seat] = true
	}
	rank := func(s stay) int {
		switch {
		case s.Place > 0:
			return s.Place
		case s.Left == 0:
			return rollback.MaxGroupSeats + 1
		}
		return rollback.MaxGroupSeats + 2
	}
	slices.SortStableFunc(stays, func(a, b stay) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Score, a.Score)) })
	return stays
}

func groupHeadline(group store.Group, stays []stay) (winner, headline string) {
	if group.Verdict == store.Live {
		return "", "Playing now"
	}
	if !group.Finished {
		return "", "Not finished"
	}
	winners := slices.DeleteFunc(slices.Clone(stays), func(s stay) bool { return s.Place != 1 })
	if len(winners) == 0 {
		winners = slices.DeleteFunc(slices.Clone(stays), func(s stay) bool { return !s.Last || s.Seat != group.Winner })
	}
	switch {
	case len(winners) == 0:
		return "", "No winner"
	case len(winners) == 1:
		return displayName(winners[0].Name), ""
	case slices.ContainsFunc(stays, func(s stay) bool { return s.Left == 0 && s.Place != 1 }):
		return "", fmt.Sprintf("%d players win", len(winners))
	}
	return "", "Everyone wins"
}
