package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"
)

// maxBans bounds the list that every relay reads every few seconds.
const maxBans = 10000

// Subject is what a ban is of: the addresses in Prefix if that is valid, and otherwise Key.
type Subject struct {
	Key    [32]byte
	Prefix netip.Prefix
}

// ParseSubject reads a key in hex, a prefix or an address. An IPv6 address stands for its /64,
// within which its owner can pick any other.
func ParseSubject(text string) (Subject, error) {
	text = strings.TrimSpace(text)
	if key, err := hex.DecodeString(text); err == nil && len(key) == len(Subject{}.Key) {
		return Subject{Key: [32]byte(key)}, nil
	}
	prefix, _ := netip.ParsePrefix(text) // validity is checked below
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		prefix = netip.PrefixFrom(address.Unmap(), min(address.Unmap().BitLen(), 64))
	} else if prefix.Addr().Is4In6() {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
	}
	if !prefix.IsValid() {
		return Subject{}, fmt.Errorf("%.80q is not a player's key of 64 hex digits, an address without a port, or a prefix such as 203.0.113.0/24", text)
	}
	return Subject{Prefix: prefix.Masked()}, nil
}

func (s Subject) String() string {
	if s.Prefix.IsValid() {
		return s.Prefix.Masked().String()
	}
	return hex.EncodeToString(s.Key[:])
}

// Ban keeps a player or some addresses out.
type Ban struct {
	Subject Subject
	Reason  string
	// Created is set by the store. Expires is zero for a ban without end.
	Created, Expires time.Time
}

const (
	inForce = `(expires = 0 OR expires > {now})`
	// notBanned picks rows by their column player.
	notBanned = `NOT EXISTS (SELECT 1 FROM bans WHERE subject = {hex}player{/hex} AND ` + inForce + `)`
)

// Ban is Moderator.Ban, for a program.
func (s *Store) Ban(ctx context.Context, ban Ban) error { return s.As(FromProgram).Ban(ctx, ban) }

// Unban is Moderator.Unban, for a program.
func (s *Store) Unban(ctx context.Context, subject Subject) error {
	return s.As(FromProgram).Unban(ctx, subject)
}

func (s Subject) act(kind, detail string) *Act {
	act := &Act{Kind: kind, Player: s.Key, Detail: detail}
	if s.Prefix.IsValid() {
		act.Target = s.String()
	}
	return act
}

// Ban adds a ban, or replaces the one of the same subject.
func (m Moderator) Ban(ctx context.Context, ban Ban) error {
	return m.do(ctx, ban.Subject.act("ban", withTerm(ban.Reason, ban.Expires)), func(tx querier) error { return tx.ban(ban) })
}

// BanWithAddress bans a player, and for as long their latest address, which it returns with the number of other
// players who were last seen there. It gives ErrNotFound if no address is known.
func (m Moderator) BanWithAddress(ctx context.Context, ban Ban) (address Subject, others int, err error) {
	act := ban.Subject.act("ban", withTerm(ban.Reason, ban.Expires))
	act.Target = "with the address" // the log is kept for longer than an address is
	err = m.do(ctx, act, func(tx querier) error {
		connection, err := tx.connection(ban.Subject.Key)
		if err != nil {
			return err
		}
		if address, err = ParseSubject(connection.Address); err != nil {
			return ErrNotFound
		}
		if others, err = scanValue[int](tx.row(`SELECT count(*) - 1 FROM connections WHERE address = $1`, connection.Address)); err != nil {
			return err
		}
		if err := tx.ban(ban); err != nil {
			return err
		}
		return tx.exec(`INSERT INTO address_bans (subject, address) VALUES ($1, $2) ON CONFLICT DO NOTHING`, ban.Subject.String(), address.String())
	})
	return address, others, err
}

func (s querier) ban(ban Ban) error {
	subject := ban.Subject.String()
	others, err := scanValue[int](s.row(`SELECT count(*) FROM bans WHERE subject <> $1 AND `+inForce, subject))
	if err != nil {
		return err
	}
	if others >= maxBans {
		return fmt.Errorf("the ban %w: the limit is %d, so lift some or use wider prefixes", ErrInvalid, maxBans)
	}
	return s.exec(`INSERT INTO bans (subject, reason, created, expires) VALUES ($1, $2, {now}, $3)
		ON CONFLICT (subject) DO UPDATE SET reason = excluded.reason, created = excluded.created, expires = excluded.expires`,
		subject, clean(ban.Reason), micros(ban.Expires))
}

// Unban lifts the ban of exactly that subject, or gives ErrNotFound. The addresses that were banned with a player
// are freed with them, or one by one.
func (m Moderator) Unban(ctx context.Context, subject Subject) error {
	return m.do(ctx, subject.act("unban", ""), func(tx querier) error {
		addresses, err := tx.change(`DELETE FROM address_bans WHERE address = $1`, subject.String())
		if err != nil {
			return err
		}
		err = tx.changeSome(`DELETE FROM bans WHERE subject = $1 AND `+inForce, subject.String())
		if addresses > 0 && errors.Is(err, ErrNotFound) {
			return nil
		}
		return err
	})
}

// Bans returns those in force, oldest first. The addresses that were banned with a player follow that player.
func (s *Store) Bans(ctx context.Context) ([]Ban, error) {
	return list(s.reader(ctx), func(row scanner) (ban Ban, err error) {
		var subject, address string
		if err = row.Scan(&subject, &address, &ban.Reason, (*timeColumn)(&ban.Created), (*timeColumn)(&ban.Expires)); err == nil {
			ban.Subject, err = ParseSubject(cmp.Or(address, subject))
		}
		return ban, err
	}, `SELECT subject, '' AS address, reason, created, expires FROM bans WHERE `+inForce+` UNION ALL
		SELECT subject, address, reason, created, expires FROM bans JOIN address_bans USING (subject) WHERE `+inForce+` ORDER BY created, subject, address`)
}

// IsBanned reports whether a ban of a player's key is in force.
func (s *Store) IsBanned(ctx context.Context, key [32]byte) (bool, error) {
	return scanValue[bool](s.reader(ctx).row(`SELECT count(*) > 0 FROM bans WHERE subject = $1 AND `+inForce, Subject{Key: key}.String()))
}
