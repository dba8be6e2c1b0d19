package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	renewalSpacing = 500 * time.Millisecond
	// leaseTime is how long a dead relay's matches wait for another.
	leaseTime = 2500 * time.Millisecond
	// A relay that has not been seen to renew its lease for aliveTime is sent no one.
	aliveTime = 1200 * time.Millisecond
	// recoveryRenewals lets every relay renew its lease after the database was away, before any takes what
	// seems to have no owner.
	recoveryRenewals = 4
)

// membership is what this relay knows of the service.
type membership struct {
	// relays includes this one, and others has the addresses of the rest.
	relays    []relay
	others    []string
	renewedAt time.Time
	// err is set while the database is away, and until renewalsToRecover more renewals have succeeded.
	err               error
	renewalsToRecover int
	recoveredAt       time.Time
	// renewedByOtherAt is when another process was last seen to have renewed our lease.
	renewedByOtherAt time.Time
}

type relay struct {
	store.Relay
	renewedAt time.Time // when we first saw its latest renewal
}

func (r *relay) alive() bool { return time.Since(r.renewedAt) < aliveTime }

// renewLease waits for the database, and uses the lobby only through onLobby.
func (c *Cluster) renewLease(onLobby func(func())) error {
	self := c.config.Self
	onLobby(func() { self.Free, self.Draining = c.lobby.Status() })
	var relays []store.Relay
	err := c.query(func(ctx context.Context, db *store.Store) (err error) {
		if !c.joined {
			if err := db.Retire(ctx, c.Name()); err != nil {
				return err
			}
			c.joined = true
		}
		relays, err = db.Heartbeat(ctx, self, leaseTime)
		return err
	})
	onLobby(func() {
		if err != nil {
			c.fail(err)
		} else {
			c.renewed(time.Now(), relays)
		}
	})
	return err
}

func (c *Cluster) fail(err error) {
	if c.err == nil && c.ctx.Err() == nil {
		c.config.Log.Error("the service's database is away; running matches go on", "error", err)
	}
	c.err, c.renewalsToRecover = err, recoveryRenewals
}

func (c *Cluster) renewed(now time.Time, rows []store.Relay) {
	if !c.renewedAt.IsZero() && now.Sub(c.renewedAt) > leaseTime {
		c.fail(errors.New("the lease ran out"))
	}
	c.renewedAt = now
	c.renewalsToRecover = max(c.renewalsToRecover-1, 0)
	if c.renewalsToRecover > 0 {
		return
	}
	c.updateRelays(now, rows[:min(len(rows), wire.MaxRelays)])
	if c.err != nil {
		c.err, c.recoveredAt = nil, now
		c.config.Log.Info("the service's database is back")
		c.lobby.Recovered()
	}
}

func (c *Cluster) updateRelays(now time.Time, rows []store.Relay) {
	var relays []relay
	var others []string
	for _, row := range rows {
		seen := relay{row, now}
		switch known := c.named(row.Name); {
		case known == nil:
		case known.Beat == row.Beat:
			seen.renewedAt = known.renewedAt
		case row.Name == c.Name() && row.Beat > known.Beat+1 && c.err == nil:
			c.renewedByOtherAt = now
		}
		relays = append(relays, seen)
		if row.Name != c.Name() && len(others) < wire.MaxRelays-1 {
			others = append(others, row.Address)
		}
	}
	first := c.relays == nil
	c.relays = relays
	if first || !slices.Equal(others, c.others) {
		c.others = others
		c.lobby.RelaysChanged()
	}
}

func (c *Cluster) find(matches func(relay) bool) *relay {
	if at := slices.IndexFunc(c.relays, matches); at >= 0 {
		return &c.relays[at]
	}
	return nil
}

func (c *Cluster) named(name string) *relay {
	return c.find(func(r relay) bool { return r.Name == name })
}

// Err is set while the service's database is away.
func (c *Cluster) Err() error { return c.err }

// LeaseLapsed reports that the lease has not been held for all of that time up to now, so that another relay
// may have taken a match of this one's.
func (c *Cluster) LeaseLapsed(now time.Time, within time.Duration) bool {
	return c.err != nil || now.Sub(c.recoveredAt) < within
}

// Service is what clients are told of the relays. It is nil for a relay on its own, and until the database has answered.
func (c *Cluster) Service() *wire.Service {
	if c.relays == nil {
		return nil
	}
	return &wire.Service{Self: c.Address(), Others: c.others}
}

// AddressOf is empty unless the relay of that name had a lease when the database last answered.
func (c *Cluster) AddressOf(name string) string {
	if r := c.named(name); r != nil {
		return r.Address
	}
	return ""
}

// MeetingRelay returns the address at which two players look for each other when they have lost the relay of
// that name, or is empty. All relays give the same without asking the database.
func (c *Cluster) MeetingRelay(lost string) string {
	if r := c.find(func(r relay) bool { return r.Name != lost && !r.Draining }); r != nil {
		return r.Address
	}
	return ""
}

// DrainAnnounced reports that the others can see that this relay is draining.
func (c *Cluster) DrainAnnounced() bool {
	self := c.named(c.Name())
	return self != nil && self.Draining
}

// available returns the addresses of the relays that can take a match.
func (c *Cluster) available() (addresses []string) {
	for _, r := range c.relays {
		if c.err == nil && r.Free > 0 && !r.Draining && r.alive() {
			addresses = append(addresses, r.Address)
		}
	}
	return addresses
}

// OthersAvailable returns the addresses of the other relays that can take a match.
func (c *Cluster) OthersAvailable() []string {
	return slices.DeleteFunc(c.available(), func(address string) bool { return address == c.Address() })
}
