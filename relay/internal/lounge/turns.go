package lounge

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// ReadyTime is how long seated players have to get ready while others wait, and startTime how much longer two who
	// were ready have to begin their match.
	ReadyTime = 30 * time.Second
	startTime = 15 * time.Second
	// pauseTime follows a set, so that its players hear the verdict and the spectators see the end.
	pauseTime = 4 * time.Second
	// A set waits for a player who is away for setHoldTime, and the order keeps their place for placeHoldTime.
	setHoldTime   = 10 * time.Second
	placeHoldTime = wire.RejoinTime
)

// Situation is what a lounge needs to know of its room.
type Situation struct {
	// Playing is set while a match runs, and Starting from when both players were ready until then.
	Playing, Starting bool
	// Frozen is set while the relay would start no match, so that nobody is to blame for the wait.
	Frozen bool
	// Present reports whether a member is connected, and has been heard lately.
	Present func(Key) bool
	Ready   func(Key) bool
	// Blocks reports whether the first player has blocked the second.
	Blocks func(Key, Key) bool
}

// MatchEnded counts a match of the set. The winner may be rollback.NoPlayer.
func (l *Lounge) MatchEnded(now time.Time, winner rollback.Player) {
	set := l.state.Set
	if set == nil || l.SetOver() {
		return
	}
	l.version++
	l.matchEndedAt, l.deadline = now, time.Time{}
	set.Matches++
	if winner != rollback.NoPlayer {
		set.Wins[winner]++
	}
	if leader := set.leader(); l.SetOver() && leader != rollback.NoPlayer && l.Has(set.Players[leader]) {
		l.member(set.Players[leader]).Sets++
	}
}

// SetOver reports that the seated players have had their set. Draws cannot make one longer than it could be without any.
func (l *Lounge) SetOver() bool {
	set, firstTo := l.state.Set, l.state.Rules.FirstTo
	return set != nil && (slices.Max(set.Wins[:]) >= firstTo || set.Matches >= 2*firstTo-1)
}

func (s *Set) leader() rollback.Player {
	if s.Wins[0] == s.Wins[1] {
		return rollback.NoPlayer
	}
	return rollback.Player(slices.Index(s.Wins[:], slices.Max(s.Wins[:])))
}

// Advance moves the lounge on in time. It returns the members whom it has made sit out for not getting ready.
func (l *Lounge) Advance(now time.Time, room Situation) (idle []Key) {
	l.trackAbsences(now, room)
	if room.Playing || room.Frozen {
		l.setDeadline(time.Time{})
		return nil
	}
	last := l.state.Set
	switch {
	case last == nil:
	case l.SetOver() && now.Sub(l.matchEndedAt) < pauseTime:
	case l.SetOver():
		l.endSet(l.nextToLeave())
	default:
		idle = l.continueSet(now, room)
	}
	if l.state.Set == nil {
		l.startSet(last, room)
	}
	return idle
}

func (l *Lounge) trackAbsences(now time.Time, room Situation) {
	var expired []Key
	for i := range l.state.Order {
		m := &l.state.Order[i]
		heldByMatch := room.Playing && l.SeatOf(m.Key) != rollback.NoPlayer
		switch present := room.Present(m.Key); {
		case present && m.away():
			m.awaySince = time.Time{}
			l.version++
		case !present && !m.away():
			m.awaySince = now
			l.version++
		case !present && !heldByMatch && now.Sub(m.awaySince) > placeHoldTime:
			expired = append(expired, m.Key)
		}
	}
	for _, key := range expired {
		l.Leave(key)
	}
}

// nextToLeave returns the player who gives up their seat after a whole set.
func (l *Lounge) nextToLeave() Key {
	set := l.state.Set
	if leader := set.leader(); leader != rollback.NoPlayer && !l.state.Rules.TakeTurns {
		return set.Players[1-leader]
	}
	if l.index(set.Players[0]) < l.index(set.Players[1]) {
		return set.Players[0]
	}
	return set.Players[1]
}

// continueSet ends a set early if one of its players cannot or will not play.
func (l *Lounge) continueSet(now time.Time, room Situation) (idle []Key) {
	players := l.state.Set.Players
	if gone := l.playersWhere(func(key Key) bool { return l.hasGone(now, key) }); len(gone) > 0 {
		l.endSet(gone...)
		return nil
	}
	othersWait := slices.ContainsFunc(l.available(), func(key Key) bool { return l.SeatOf(key) == rollback.NoPlayer })
	switch {
	case !othersWait || l.member(players[0]).away() || l.member(players[1]).away():
		l.setDeadline(time.Time{})
	case l.deadline.IsZero():
		l.setDeadline(now.Add(ReadyTime))
	case room.Starting && now.Sub(l.deadline) > startTime: // there is no telling whose fault it is
		l.endSet(players[:]...)
	case !room.Starting && now.After(l.deadline):
		idle = l.playersWhere(func(key Key) bool { return !room.Ready(key) })
		for _, key := range idle {
			l.SitOut(key, true)
		}
		l.endSet(idle...)
	}
	return idle
}

func (l *Lounge) playersWhere(matches func(Key) bool) []Key {
	return slices.DeleteFunc(slices.Clone(l.state.Set.Players[:]), func(key Key) bool { return !matches(key) })
}

// hasGone waits longer for a player who has not been here since the lounge was restored: they may be bringing a match.
func (l *Lounge) hasGone(now time.Time, key Key) bool {
	m := l.member(key)
	return m == nil || m.SittingOut || m.away() && !m.awaySince.Equal(l.restoredAt) && now.Sub(m.awaySince) > setHoldTime
}

func (l *Lounge) setDeadline(deadline time.Time) {
	if !deadline.Equal(l.deadline) {
		l.deadline = deadline
		l.version++
	}
}

// endSet sends those players to the back of the order.
func (l *Lounge) endSet(leaving ...Key) {
	for _, key := range leaving {
		l.moveTo(key, l.Len()-1)
	}
	l.state.Set, l.deadline = nil, time.Time{}
	l.version++
}

func (l *Lounge) moveTo(key Key, place int) {
	if at := l.index(key); at >= 0 {
		moved := l.state.Order[at]
		l.state.Order = slices.Insert(slices.Delete(l.state.Order, at, at+1), place, moved)
	}
}

// available returns the members who could play now, in order.
func (l *Lounge) available() (keys []Key) {
	for _, m := range l.state.Order {
		if !m.SittingOut && !m.away() {
			keys = append(keys, m.Key)
		}
	}
	return keys
}

// startSet seats the next two, if there are two. One who played in the last set, which may be nil, keeps their side.
func (l *Lounge) startSet(last *Set, room Situation) {
	pair, found := nextPair(l.available(), room.Blocks)
	if !found {
		return
	}
	l.moveTo(pair[0], 0)
	l.moveTo(pair[1], 1)
	if last != nil && (last.Players[1] == pair[0] || last.Players[0] == pair[1]) {
		pair[0], pair[1] = pair[1], pair[0]
	}
	l.state.Set = &Set{Players: pair}
	l.version++
}

// nextPair returns the first two of whom neither has blocked the other. Where it can, it passes over the one who
// blocks, so that a winner cannot stay on by blocking the challengers.
func nextPair(order []Key, blocks func(Key, Key) bool) (pair [2]Key, found bool) {
	for _, blockerYields := range []bool{true, false} {
		for i, first := range order {
			for _, second := range order[i+1:] {
				if blocks(second, first) {
					continue
				}
				if !blocks(first, second) {
					return [2]Key{first, second}, true
				}
				if blockerYields {
					break
				}
			}
		}
	}
	return pair, false
}
