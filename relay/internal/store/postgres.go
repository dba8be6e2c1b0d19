package store

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// keywordForm is the start of a source such as "host=db dbname=backstep".
var keywordForm = regexp.MustCompile(`^[a-z_]+\s*=`)

// IsPostgres reports whether a source is a postgres:// URL, or PostgreSQL's keywords and values.
func IsPostgres(source string) bool {
	_, isURL := cutPostgresScheme(source)
	return isURL || keywordForm.MatchString(strings.TrimSpace(source))
}

func cutPostgresScheme(source string) (rest string, isPostgres bool) {
	scheme, rest, isURL := strings.Cut(strings.TrimSpace(source), "://")
	return rest, isURL && (strings.EqualFold(scheme, "postgres") || strings.EqualFold(scheme, "postgresql"))
}

// parsePostgres gives an error of its own. A parser's errors quote the source, and a stray @ in a URL would put
// part of the password in the host's name.
func parsePostgres(source string) (*pgx.ConnConfig, error) {
	rest, isURL := cutPostgresScheme(source)
	if isURL {
		source = "postgres://" + rest
	}
	config, err := pgx.ParseConfig(strings.TrimSpace(source))
	if at := strings.LastIndex(rest, "@"); err != nil || isURL && at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("its URL, or a file that the URL names, cannot be read; the form is " +
			"postgres://user:password@host:5432/name?sslmode=require, with any @ / ? # or % in a value percent-encoded")
	}
	return config, nil
}

func connectPostgres(source string, options ...stdlib.OptionOpenDB) (*Store, error) {
	config, err := parsePostgres(source)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTime)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "backstep-relay")

	// The timeout frees the rows that a frozen or unplugged relay has locked. It is set after connecting,
	// because PgBouncer refuses it as a startup parameter.
	const setting = "idle_in_transaction_session_timeout"
	timeout := cmp.Or(config.RuntimeParams[setting], "15s")
	delete(config.RuntimeParams, setting)
	options = append(options, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout) // a pooler lets us in even if its server is away
		defer cancel()
		if _, err := conn.Exec(ctx, `SELECT set_config($1, $2, false)`, setting, timeout); err != nil {
			return errors.Join(err, conn.Close(ctx))
		}
		return nil
	}))
	reads, writes := stdlib.OpenDB(*config, options...), stdlib.OpenDB(*config, options...)
	return &Store{reads: pool(reads, readConnections), writes: pool(writes, writeConnections), postgres: config}, nil
}
