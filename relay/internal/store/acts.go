package store

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"math"
	"time"
)

// Source is the way by which an act was asked for.
type Source string

// The sources.
const (
	FromCommand   Source = "command"
	FromAdminPage Source = "admin page"
	// FromProgram is a program's own call of package relay.
	FromProgram Source = "program"
)

// Act is a line in the log of what moderators and organisers have done.
type Act struct {
	// ID and Created are set by the store.
	ID      string
	Created time.Time
	Source  Source
	// Kind is the command's name, such as "ban" or "tournament start".
	Kind string
	// Player is zero unless the act is about one. Forgetting a player empties the Target and Detail of their acts, so
	// no other act may name them.
	Player [32]byte
	// Target is whatever else the act is about, such as a match's id.
	Target, Detail string
}

// LogAct adds an act to the log.
func (s *Store) LogAct(ctx context.Context, act Act) error { return s.writer(ctx).logAct(act) }

// logAct is LogAct within the act's own transaction, so that neither is stored without the other.
func (s querier) logAct(act Act) error {
	return s.exec(`INSERT INTO acts (id, created, source, kind, player, target, detail) VALUES ($1, {now}, $2, $3, $4, $5, $6)`,
		randomID(), string(act.Source), clean(act.Kind), act.Player[:], clean(act.Target), clean(act.Detail))
}

// randomID is short enough to type.
func randomID() string {
	var id [8]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Selection picks acts or reports, from the newest.
type Selection struct {
	// Player, unless zero, picks only those about that player.
	Player [32]byte
	// After is the id of the previous page's last.
	After string
	Limit int
}

// clauses picks the page from a table that has the columns created, id and player.
func (f Selection) clauses(table string) (clauses string, args []any) {
	args = []any{clean(f.After), int64(math.MaxInt64), f.Limit}
	clauses = ` WHERE (created, id) < (coalesce((SELECT created FROM ` + table + ` WHERE id = $1), $2), $1)`
	if f.Player != [32]byte{} {
		clauses, args = clauses+` AND player = $4`, append(args, f.Player[:])
	}
	return clauses, args
}

const newestFirst = ` ORDER BY created DESC, id DESC LIMIT $3`

// Acts returns a page of the log.
func (s *Store) Acts(ctx context.Context, selection Selection) ([]Act, error) {
	where, args := selection.clauses("acts")
	return list(s.reader(ctx), func(row scanner) (a Act, err error) {
		err = row.Scan(&a.ID, (*timeColumn)(&a.Created), &a.Source, &a.Kind, (*keyColumn)(&a.Player), &a.Target, &a.Detail)
		return a, err
	}, `SELECT id, created, source, kind, player, target, detail FROM acts`+where+newestFirst, args...)
}
