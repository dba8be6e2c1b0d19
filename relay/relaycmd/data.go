package relaycmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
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
	if f.DB != "" {
		return f.DB
	}
	return filepath.Join(f.Data, databaseFile)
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

// withArchive runs a job on an archive that exists: a mistyped folder must not become an empty one.
func (f *dataFlags) withArchive(ctx context.Context, job func(*relay.Archive) error) error {
	archive, err := relay.OpenExistingArchive(ctx, f.source())
	if f.DB == "" && errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no %s; give the folder that the relay serves from with --data DIR, or its PostgreSQL with --db URL", f.source())
	}
	if err != nil {
		return cli.Usage(err)
	}
	return errors.Join(job(archive), archive.Close())
}
