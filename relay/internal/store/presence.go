package store

import (
	"context"
	"strings"
)

// maxFriendLinks bounds what one relay reads each second.
const maxFriendLinks = 100_000

// Invitation asks a friend to a room. The zero value is none.
type Invitation struct {
	Code       string
	SentMillis int64
}

// Presence is a change to a player who is connected to a relay of a service, or with Gone is no longer.
type Presence struct {
	Player         [32]byte
	Gone           bool
	Name, Activity string
	// Friends, unless nil, replaces the player's list.
	Friends map[[32]byte]Invitation
}

// FriendLink says that a player who is online lists another as a friend. Name and Activity are the first one's.
type FriendLink struct {
	From, To       [32]byte
	Name, Activity string
	Invitation
}

// SetPresence writes changes to a relay's players, all or none.
func (s *Store) SetPresence(ctx context.Context, relay string, changes []Presence) error {
	if len(changes) == 0 {
		return nil
	}
	return s.transact(ctx, func(tx querier) error {
		for _, change := range changes {
			if err := tx.setPresence(relay, change); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s querier) setPresence(relay string, p Presence) error {
	if p.Gone || p.Friends != nil {
		if err := s.replaceFriends(relay, p); err != nil {
			return err
		}
	}
	if p.Gone {
		return s.exec(`DELETE FROM presence WHERE player = $1 AND relay = $2`, p.Player[:], relay)
	}
	return s.exec(`INSERT INTO presence (player, relay, created, name, activity) VALUES ($1, $2, {now}, $3, $4)
		ON CONFLICT (player, relay) DO UPDATE SET name = excluded.name, activity = excluded.activity`, p.Player[:], relay, clean(p.Name), p.Activity)
}

func (s querier) replaceFriends(relay string, p Presence) error {
	args := []any{p.Player[:], relay}
	if err := s.exec(`DELETE FROM friend_links WHERE player = $1 AND relay = $2`, args...); err != nil || len(p.Friends) == 0 {
		return err
	}
	var tuples []string
	for friend, invitation := range p.Friends {
		tuples = append(tuples, `($1, $2, {now}, `+parameters(len(args)+1, 3)+`)`)
		args = append(args, friend[:], invitation.Code, invitation.SentMillis)
	}
	return s.exec(`INSERT INTO friend_links (player, relay, created, friend, code, invited_ms) VALUES `+strings.Join(tuples, ", "), args...)
}

// FriendLinks returns those that lead from players at other relays to the players at this one.
func (s *Store) FriendLinks(ctx context.Context, relay string) ([]FriendLink, error) {
	return list(s.reader(ctx), func(row scanner) (link FriendLink, err error) {
		err = row.Scan((*keyColumn)(&link.From), (*keyColumn)(&link.To), &link.Name, &link.Activity, &link.Code, &link.SentMillis)
		return link, err
	}, `SELECT link.player, link.friend, there.name, there.activity, link.code, link.invited_ms FROM presence here
		JOIN friend_links link ON link.friend = here.player
		JOIN presence there ON there.player = link.player AND there.relay = link.relay
		WHERE here.relay = $1 AND link.relay <> $1 AND link.relay IN `+leased+` ORDER BY there.created LIMIT $2`, relay, maxFriendLinks)
}

// SetOverview replaces what a relay tells the others of its players and public lounges.
func (s *Store) SetOverview(ctx context.Context, relay string, data []byte) error {
	return s.writer(ctx).exec(`INSERT INTO overviews (relay, created, data) VALUES ($1, {now}, $2)
		ON CONFLICT (relay) DO UPDATE SET data = excluded.data`, relay, data)
}

// Overviews returns those of the other relays that hold a lease.
func (s *Store) Overviews(ctx context.Context, relay string) ([][]byte, error) {
	return list(s.reader(ctx), scanValue[[]byte], `SELECT data FROM overviews WHERE relay <> $1 AND relay IN `+leased, relay)
}

// personalPresence exports a player's own list, and not who lists them: that is the others' to tell.
func personalPresence() []personalData {
	return []personalData{{
		name:   "presence",
		export: `SELECT name, activity, created AS since_at FROM presence WHERE player = $1 ORDER BY created`,
		erase:  []string{`DELETE FROM presence WHERE player = $1`},
		rename: []string{`UPDATE presence SET name = $2 WHERE player = $1`},
	}, {
		name:   "friends",
		export: `SELECT DISTINCT friend, code AS invited_to FROM friend_links WHERE player = $1 ORDER BY friend`,
		erase:  []string{`DELETE FROM friend_links WHERE player = $1 OR friend = $1`},
	}}
}
