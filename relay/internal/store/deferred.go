package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// IsAway reports whether an error says that PostgreSQL does not answer, or is starting or stopping. A wrong
// password or name is not that.
func IsAway(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const operatorIntervention, tooManyConnections = "57", "53300" // a class of SQLSTATE, and a code
		return strings.HasPrefix(refusal.Code, operatorIntervention) || refusal.Code == tooManyConnections || poolerWaits.MatchString(refusal.Message)
	}
	// A port that is forwarded to a server that is away may accept the connection, and then close it.
	var connecting *pgconn.ConnectError
	var network net.Error
	return pgconn.Timeout(err) || errors.As(err, &connecting) && (errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF))
}

// poolerWaits is what PgBouncer says while its server is away. It gives the same code as for a wrong password.
var poolerWaits = regexp.MustCompile(`cannot connect to server|server login has been failing|query_wait_timeout|client_login_timeout`)

// OpenDeferred opens a postgres:// URL without connecting. No query succeeds until the database has answered,
// is up to date, and has been found to hold that service key.
func OpenDeferred(source string, key [32]byte) (*Store, error) {
	if !IsPostgres(source) {
		return nil, errors.New("only a postgres:// URL can be opened while its database is away")
	}
	var checked atomic.Bool
	return connectPostgres(source, stdlib.OptionBeforeConnect(func(ctx context.Context, _ *pgx.ConnConfig) error {
		if checked.Load() {
			return nil
		}
		if err := checkService(ctx, source, key); err != nil {
			return err
		}
		checked.Store(true)
		return nil
	}))
}

func checkService(ctx context.Context, source string, key [32]byte) error {
	s, err := OpenExisting(ctx, source)
	if err != nil {
		return err
	}
	stored, err := s.StoredKey(ctx)
	if err != nil {
		err = fmt.Errorf("cannot read the service's key: %w", err)
	} else if stored != key {
		err = errors.New("the database has another key than this relay started with; restart the relay")
	}
	return errors.Join(err, s.Close())
}
