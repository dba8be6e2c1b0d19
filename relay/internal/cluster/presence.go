package cluster

import (
	"context"

	"github.com/backstep/backstep/relay/internal/store"
)

// Outgoing is what this relay tells the others of who is here, and what it wants to know of them.
type Outgoing struct {
	Players []store.Presence
	// Overview is nil if it has not changed.
	Overview                 []byte
	WantLinks, WantOverviews bool
}

// Incoming is what was wanted.
type Incoming struct {
	Links     []store.FriendLink
	Overviews [][]byte
}

// SharePresence writes to a service's database, and then reads from it. It makes no query that is not needed.
func (c *Cluster) SharePresence(out Outgoing, done func(Incoming, error)) {
	var in Incoming
	c.submit("presence", func(ctx context.Context, db *store.Store) error {
		err := db.SetPresence(ctx, c.Name(), out.Players)
		if err == nil && out.Overview != nil {
			err = db.SetOverview(ctx, c.Name(), out.Overview)
		}
		if err == nil && out.WantLinks {
			in.Links, err = db.FriendLinks(ctx, c.Name())
		}
		if err == nil && out.WantOverviews {
			in.Overviews, err = db.Overviews(ctx, c.Name())
		}
		return err
	}, func(err error) { done(in, err) })
}
