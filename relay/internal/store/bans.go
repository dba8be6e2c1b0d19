package store

import (
	"context"
	"encoding/hex"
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

const inForce = `(expires = 0 OR expires > {now})`

// Ban adds a ban, or replaces the one of the same subject.
func (s *Store) Ban(ctx context.Context, ban Ban) error {
	return s.transact(ctx, func(tx querier) error {
		others, err := scanValue[int](tx.row(`SELECT count(*) FROM bans WHERE subject <> $1 AND `+inForce, ban.Subject.String()))
		if err != nil {
			return err
		}
		if others >= maxBans {
			return fmt.Errorf("the ban %w: the limit is %d, so lift some or use wider prefixes", ErrInvalid, maxBans)
		}
		return tx.exec(`INSERT INTO bans (subject, reason, created, expires) VALUES ($1, $2, {now}, $3)
			ON CONFLICT (subject) DO UPDATE SET reason = excluded.reason, created = excluded.created, expires = excluded.expires`,
			ban.Subject.String(), clean(ban.Reason), micros(ban.Expires))
	})
}

// Unban lifts the ban of exactly that subject, or gives ErrNotFound.
func (s *Store) Unban(ctx context.Context, subject Subject) error {
	lifted, err := s.writer(ctx).change(`DELETE FROM bans WHERE subject = $1 AND `+inForce, subject.String())
	if err == nil && lifted == 0 {
		return ErrNotFound
	}
	return err
}

// Bans returns those in force, oldest first.
func (s *Store) Bans(ctx context.Context) ([]Ban, error) {
	return list(s.reader(ctx), func(row scanner) (ban Ban, err error) {
		var subject string
		if err = row.Scan(&subject, &ban.Reason, (*timeColumn)(&ban.Created), (*timeColumn)(&ban.Expires)); err == nil {
			ban.Subject, err = ParseSubject(subject)
		}
		return ban, err
	}, `SELECT subject, reason, created, expires FROM bans WHERE `+inForce+` ORDER BY created, subject`)
}
