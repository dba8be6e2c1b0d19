package store

import (
	"context"
	"time"
)

// OrderKind is what an order has every relay do.
type OrderKind string

// The kinds. Each but Erasure is also the kind of the act that gives it.
const (
	// Kick ends the connections that the player made before it.
	Kick OrderKind = "kick"
	Mute OrderKind = "mute"
	// Rename gives the player the order's Text as their name.
	Rename OrderKind = "rename"
	// Announce is for all players, and so has no Player.
	Announce OrderKind = "announce"
	// Erasure is a Kick of a player who has been forgotten. Its Player is the KeyDigest.
	Erasure OrderKind = "erasure"
)

// kickLife is how long a kick waits for a relay that cannot reach the database.
const kickLife = 10 * time.Minute

// Order is something that every relay enforces, other than a ban. A player has at most one of each kind.
type Order struct {
	Player [32]byte
	Kind   OrderKind
	Text   string
	// Created is set by the store, by the reader's clock. Expires is zero for an order without end.
	Created, Expires time.Time
}

// Moderator changes the store on a moderator's behalf, and logs each act in the same transaction.
type Moderator struct {
	store  *Store
	source Source
}

// As returns a Moderator whose acts are logged with that source.
func (s *Store) As(source Source) Moderator { return Moderator{s, source} }

// do commits work and the log's line together. Work may add to the act.
func (m Moderator) do(ctx context.Context, act *Act, work func(querier) error) error {
	return m.store.transact(ctx, func(tx querier) error {
		if err := work(tx); err != nil {
			return err
		}
		act.Source = m.source
		return tx.logAct(*act)
	})
}

// withTerm adds an end, if there is one, to an act's detail.
func withTerm(detail string, expires time.Time) string {
	if expires.IsZero() {
		return detail
	}
	until := "until " + expires.UTC().Format("2006-01-02 15:04 MST")
	if detail == "" {
		return until
	}
	return detail + " (" + until + ")"
}

// Give adds an order, in place of the player's last of that kind. A Rename also changes the name in all that is stored.
func (m Moderator) Give(ctx context.Context, order Order) error {
	act := Act{Kind: string(order.Kind), Player: order.Player, Detail: withTerm(order.Text, order.Expires)}
	if order.Kind == Kick {
		order.Expires = time.Now().Add(kickLife)
	}
	return m.do(ctx, &act, func(tx querier) error {
		if order.Kind == Rename {
			former, err := tx.nameOf(order.Player)
			if err != nil {
				return err
			}
			if former != "" {
				act.Detail += " (was " + former + ")"
			}
			if err := tx.rename(order.Player, clean(order.Text)); err != nil {
				return err
			}
		}
		return tx.exec(`INSERT INTO orders (player, kind, text, created, expires) VALUES ($1, $2, $3, {now}, $4)
			ON CONFLICT (player, kind) DO UPDATE SET text = excluded.text, created = excluded.created, expires = excluded.expires`,
			order.Player[:], string(order.Kind), clean(order.Text), micros(order.Expires))
	})
}

// Lift ends an order, or gives ErrNotFound.
func (m Moderator) Lift(ctx context.Context, player [32]byte, kind OrderKind) error {
	return m.do(ctx, &Act{Kind: "un" + string(kind), Player: player}, func(tx querier) error {
		return tx.changeSome(`DELETE FROM orders WHERE player = $1 AND kind = $2 AND `+inForce, player[:], string(kind))
	})
}

// changeSome gives ErrNotFound if the statement changes no row.
func (s querier) changeSome(query string, args ...any) error {
	changed, err := s.change(query, args...)
	if err == nil && changed == 0 {
		return ErrNotFound
	}
	return err
}

// Orders returns those in force, newest first. It reads their ages, since the database's clock may differ from ours.
func (s *Store) Orders(ctx context.Context) ([]Order, error) {
	now := time.Now()
	return list(s.reader(ctx), func(row scanner) (o Order, err error) {
		var ageMicros int64
		err = row.Scan((*keyColumn)(&o.Player), &o.Kind, &o.Text, &ageMicros, (*timeColumn)(&o.Expires))
		o.Created = now.Add(-time.Duration(ageMicros) * time.Microsecond)
		return o, err
	}, `SELECT player, kind, text, {now} - created AS age, expires FROM orders WHERE `+inForce+`
		UNION ALL SELECT digest, '`+string(Erasure)+`', '', {now} - created, 0 FROM forgotten ORDER BY age`)
}
