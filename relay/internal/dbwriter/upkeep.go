package dbwriter

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

const (
	banInterval = 2 * time.Second
	// upkeepInterval also bounds one round, so that two rounds fit well within store.AbandonTime.
	upkeepInterval = 30 * time.Second
	// prunePause lets results through between batches.
	prunePause = 50 * time.Millisecond
)

// banList never changes once it is made.
type banList struct {
	bans map[store.Subject]store.Ban
	// lengths are those of the prefixes, longest first.
	lengths []int
}

func newBanList(bans []store.Ban) *banList {
	list := &banList{bans: make(map[store.Subject]store.Ban, len(bans))}
	for _, ban := range bans {
		list.bans[ban.Subject] = ban
		if prefix := ban.Subject.Prefix; prefix.IsValid() && !slices.Contains(list.lengths, prefix.Bits()) {
			list.lengths = append(list.lengths, prefix.Bits())
		}
	}
	slices.Sort(list.lengths)
	slices.Reverse(list.lengths)
	return list
}

// find minds the expiry itself, because the list goes stale while the database is away.
func (l *banList) find(subject store.Subject) (ban store.Ban, banned bool) {
	ban, banned = l.bans[subject]
	if !banned || !ban.Expires.IsZero() && !time.Now().Before(ban.Expires) {
		return store.Ban{}, false
	}
	return ban, true
}

// Banned reports from memory whether a key or an address is banned. The address may be zero.
func (c *Writer) Banned(key [32]byte, address netip.Addr) (ban store.Ban, banned bool) {
	list := c.bans.Load()
	ban, banned = list.find(store.Subject{Key: key})
	if banned || !address.IsValid() {
		return ban, banned
	}
	for _, length := range list.lengths {
		if prefix, err := address.Unmap().Prefix(length); err == nil {
			ban, banned = list.find(store.Subject{Prefix: prefix})
			if banned {
				break
			}
		}
	}
	return ban, banned
}

// readBans is also how an idle relay notices that the database is away.
func (c *Writer) readBans() {
	ctx, cancel := context.WithTimeout(c.open, readTime)
	defer cancel()
	bans, err := c.store.Bans(ctx)
	if c.open.Err() != nil {
		return
	}
	if err == nil {
		c.bans.Store(newBanList(bans))
	}
	c.mu.Lock()
	wasFailing := c.readErr != nil
	c.readErr = err
	c.mu.Unlock()
	if err != nil && !wasFailing {
		c.config.Log.Error("cannot read the database", "error", err)
	} else if err == nil && wasFailing {
		c.config.Log.Info("reading the database again")
	}
}

// keepUp reads the clock at once, so that even a short run leaves a reading for the next to compare with.
func (c *Writer) keepUp() {
	behind, _ := c.store.ReadClock(c.open) // readBans reports a database that is away
	if c.config.Retention > 0 && behind > c.config.Retention {
		c.config.Log.Warn("the clock is far ahead of the database's last use; if it is wrong, put it right before old matches are deleted",
			"ahead", behind.Round(time.Hour).String(), "deleting_within", store.ClockTrustTime.String())
	}
	c.every(upkeepInterval, c.upkeep)
}

func (c *Writer) upkeep() {
	ctx, cancel := context.WithTimeout(c.open, upkeepInterval)
	defer cancel()
	err := c.sweep(ctx)
	if err == nil && c.config.Retention > 0 {
		err = c.prune(ctx)
	}
	if err != nil && ctx.Err() == nil {
		c.config.Log.Warn("the database's upkeep failed", "error", err)
	}
}

func (c *Writer) sweep(ctx context.Context) error {
	if c.config.Serving != nil {
		if err := c.store.Touch(ctx, c.config.Serving()); err != nil {
			return err
		}
	}
	if _, err := c.store.ReadClock(ctx); err != nil {
		return err
	}
	abandoned, err := c.store.Sweep(ctx)
	if abandoned > 0 {
		c.config.Log.Warn("closed matches that no relay serves", "matches", abandoned)
	}
	return err
}

// prune leaves to the next round what it has no time for.
func (c *Writer) prune(ctx context.Context) error {
	for {
		deleted, err := c.store.Prune(ctx, c.config.Retention)
		if deleted == 0 || !pause(ctx, prunePause) {
			return err
		}
		c.config.Log.Debug("deleted old matches", "matches", deleted)
	}
}
