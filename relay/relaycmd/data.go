package relaycmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	databaseFile = "relay.db"
	spoolFolder  = "spool"
)

// dataFlags say where a relay keeps its data. Every command embeds them.
type dataFlags struct {
	Data string `env:"${prefix}_DATA" default:"${data}" placeholder:"DIR" help:"The folder for the relay's key, spool and SQLite database (default ${data})."`
	DB   string `name:"db" env:"${prefix}_DB" placeholder:"URL" help:"A postgres:// URL, to use in place of the folder's database."`
}

func (f *dataFlags) source() string {
	switch {
	case f.DB == "":
		return filepath.Join(f.Data, databaseFile)
	case exists(f.DB) && filepath.IsLocal(f.DB):
		return "./" + f.DB // the first release made a file even of "host=db dbname=relay"
	}
	return f.DB
}

func (f *dataFlags) usesPostgres() bool { return store.IsPostgres(f.source()) }

// checkDB keeps a mistyped --db from becoming a SQLite file. The error does not quote it, since it may hold a password.
func (f *dataFlags) checkDB() error {
	namesFile := exists(f.DB) || slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(f.DB)))
	if f.DB == "" || f.usesPostgres() || namesFile {
		return nil
	}
	return cli.Usage(errors.New(`--db takes a URL such as postgres://user@host/name, or keywords such as "host=HOST dbname=NAME"; for SQLite, give --data DIR`))
}

// createArchive opens the archive, and makes it and its folder if they are new.
func (f *dataFlags) createArchive(ctx context.Context) (*relay.Archive, error) {
	if f.DB == "" {
		if err := os.MkdirAll(f.Data, 0o700); err != nil {
			return nil, cli.Usage(fmt.Errorf("cannot make the data folder: %w", err))
		}
	}
	archive, err := relay.OpenArchive(ctx, f.source())
	return archive, cli.Usage(err)
}

// withArchive runs a job on the archive that a relay serves from.
func (f *dataFlags) withArchive(ctx context.Context, job func(*relay.Archive) error) error {
	if err := f.refuseMoved(); err != nil {
		return err
	}
	return f.openExisting(ctx, job)
}

func (f *dataFlags) refuseMoved() error {
	if !f.usesMoved() {
		return nil
	}
	return cli.Usage(fmt.Errorf("%s; give --db URL, or to use the folder's all the same, delete %s", f.movedWarning(), f.movedPath()))
}

// withAnyArchive is for a job that makes sense on a database that has been left behind too.
func (f *dataFlags) withAnyArchive(env *cli.Env, job func(*relay.Archive) error) error {
	if f.usesMoved() {
		env.Logf("warning: %s", f.movedWarning())
	}
	return f.openExisting(env.Context, job)
}

// openExisting runs a job on an archive that exists: a mistyped folder must not become an empty one.
func (f *dataFlags) openExisting(ctx context.Context, job func(*relay.Archive) error) error {
	if err := f.checkDB(); err != nil {
		return err
	}
	archive, err := relay.OpenExistingArchive(ctx, f.source())
	if err != nil {
		return f.explainOpening(err)
	}
	return errors.Join(job(archive), archive.Close())
}

// withStore is withArchive for a job that package relay does not export.
func (f *dataFlags) withStore(ctx context.Context, job func(*store.Store) error) error {
	if err := cmp.Or(f.refuseMoved(), f.checkDB()); err != nil {
		return err
	}
	db, err := store.OpenExisting(ctx, f.source())
	if err != nil {
		return f.explainOpening(err)
	}
	return errors.Join(job(db), db.Close())
}

func (f *dataFlags) explainOpening(err error) error {
	if f.DB == "" && errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no %s; give the folder that the relay serves from with --data DIR, or its PostgreSQL with --db URL", f.source())
	}
	return cli.Usage(err)
}
