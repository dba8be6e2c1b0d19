package cluster

import (
	"cmp"
	"context"
	"errors"

	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/store"
)

// OwnerKind says which relay has a room or a match.
type OwnerKind int

// The kinds of owner.
const (
	// Unknown is the answer when the database gave none.
	Unknown OwnerKind = iota
	Nobody
	ThisRelay
	OtherRelay
	// SilentRelay still has its lease, but has stopped renewing it. Soon it will either renew or lose it.
	SilentRelay
)

// Owner is the relay that has a room or a match. An OtherRelay has an Address.
type Owner struct {
	Kind    OwnerKind
	Address string
}

func (c *Cluster) owner(name string, err error) Owner {
	switch other := c.named(name); {
	case err != nil:
		return Owner{Kind: Unknown}
	case name == c.Name():
		return Owner{Kind: ThisRelay}
	case name == "":
		return Owner{Kind: Nobody}
	case other != nil && other.alive():
		return Owner{OtherRelay, other.Address}
	}
	return Owner{Kind: SilentRelay}
}

// FindRoom looks a code up in a service. With claim, a code that nobody has becomes this relay's.
func (c *Cluster) FindRoom(code string, claim bool, done func(Owner)) {
	var name string
	c.submit(code, func(ctx context.Context, db *store.Store) (err error) {
		if claim {
			name, err = db.ClaimRoom(ctx, code, c.Name())
		} else {
			name, err = db.FindRoom(ctx, code)
		}
		return err
	}, func(err error) { done(c.owner(name, err)) })
}

// FindMatch looks up the relay of a running match in a service.
func (c *Cluster) FindMatch(id string, done func(Owner)) {
	var name string
	c.submit(id, func(ctx context.Context, db *store.Store) error {
		record, _, err := db.Detail(ctx, id)
		if record.Verdict == store.Live {
			name = record.Relay
		}
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		return err
	}, func(err error) { done(c.owner(name, err)) })
}

// ReleaseRoom frees a code in a service, unless inUse says otherwise once all earlier queries about the code
// have been answered. A failure is harmless: a code that stays ours is made here the next time. Done may be nil.
func (c *Cluster) ReleaseRoom(code string, inUse func() bool, done func(error)) {
	c.submit(code, func(ctx context.Context, db *store.Store) error {
		keep := false
		c.config.OnLobby(func() { keep = inUse() })
		if keep {
			return nil
		}
		return db.ReleaseRoom(ctx, code, c.Name())
	}, done)
}

// GiveRoom makes a code that of the relay at an address. A room from the queue has no code to give.
func (c *Cluster) GiveRoom(code, address string, done func(error)) {
	var name string
	if other := c.find(func(r relay) bool { return r.Address == address }); other != nil {
		name = other.Name
	}
	c.submit(code, func(ctx context.Context, db *store.Store) error {
		if code == "" {
			return nil
		}
		return db.GiveRoom(ctx, code, c.Name(), name)
	}, done)
}

// Result is that of a match which has ended.
type Result struct {
	Match   store.Match
	Outcome store.Outcome
}

func readResult(ctx context.Context, db *store.Store, id string) (*Result, error) {
	match, outcome, err := db.Result(ctx, id)
	if err != nil {
		return nil, err
	}
	return &Result{match, outcome}, nil
}

// FindResult reads the result of a match that is known to have one. Done gets nil if the database does not say.
func (c *Cluster) FindResult(id string, done func(*Result)) {
	if c.config.Store == nil || c.err != nil {
		done(nil)
		return
	}
	var result *Result
	c.submit(id, func(ctx context.Context, db *store.Store) (err error) {
		result, err = readResult(ctx, db, id)
		return err
	}, func(error) { done(result) })
}

// ClaimMatch makes a match and its room's code this relay's, unless another relay has the match. If the match
// has ended, done gets its result instead.
func (c *Cluster) ClaimMatch(terms referee.Terms, done func(Owner, *Result)) {
	if c.config.Store == nil {
		done(Owner{Kind: ThisRelay}, nil)
		return
	}
	if c.err != nil { // even if the database is just back, the owner may not have renewed its lease yet
		done(Owner{Kind: Unknown}, nil)
		return
	}
	var name string
	var result *Result
	c.submit(terms.ID, func(ctx context.Context, db *store.Store) (err error) {
		name, err = c.claimMatch(ctx, db, terms)
		if errors.Is(err, store.ErrFinished) {
			result, err = readResult(ctx, db, terms.ID)
		}
		return err
	}, func(err error) {
		if !c.Shared() {
			name = c.Name()
		}
		done(c.owner(name, err), result)
	})
}

func (c *Cluster) claimMatch(ctx context.Context, db *store.Store, terms referee.Terms) (owner string, err error) {
	self := c.Name()
	if owner, err = db.ClaimMatch(ctx, terms.ID, self); errors.Is(err, store.ErrNotFound) {
		// Its relay has died before it could store the start, or is about to store it: its lease tells which.
		row := terms.Row()
		row.Relay = cmp.Or(terms.Relay, self)
		if err = db.Begin(ctx, row); err == nil {
			owner, err = db.ClaimMatch(ctx, terms.ID, self)
		}
	}
	if err != nil || owner != self || terms.Code == "" || !c.Shared() {
		return owner, err
	}
	holder, err := db.ClaimRoom(ctx, terms.Code, self)
	if err == nil && holder != self {
		err = db.GiveRoom(ctx, terms.Code, holder, self)
	}
	return owner, err
}

// FindGroup reads a group's match. Done gets nil if the database lacks it, or does not say.
func (c *Cluster) FindGroup(id string, done func(*store.Group)) {
	if c.config.Store == nil || c.err != nil {
		done(nil)
		return
	}
	var found *store.Group
	c.submit(id, func(ctx context.Context, db *store.Store) error {
		group, err := db.Group(ctx, id)
		if err == nil {
			found = &group
		}
		return err
	}, func(error) { done(found) })
}
