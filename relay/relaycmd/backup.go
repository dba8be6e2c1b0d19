package relaycmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
)

type copyResult struct {
	Folder    string `json:"folder,omitempty"`
	Matches   int    `json:"matches"`
	Standings int    `json:"standings"`
	Bans      int    `json:"bans"`
	Rows      int    `json:"rows"`
}

func (r copyResult) String() string {
	return fmt.Sprintf("the key and %d rows (matches: %d, standings: %d, bans: %d)", r.Rows, r.Matches, r.Standings, r.Bans)
}

// relayKey prefers the database's key to the folder's, as a serving relay does.
func (f *dataFlags) relayKey(ctx context.Context, archive *relay.Archive) (netplay.Key, error) {
	key, stored, err := archive.Key(ctx)
	if stored || err != nil {
		return key, err
	}
	if key, err = keystore.Dir(f.Data).ReadKey(); err != nil {
		return key, cli.Usage(fmt.Errorf("cannot read the relay's key: %w", err))
	}
	return key, nil
}

func copyArchive(env *cli.Env, from *relay.Archive, target string, key netplay.Key) (copyResult, error) {
	to, err := relay.OpenArchive(env.Context, target)
	if err != nil {
		return copyResult{}, cli.Usage(err)
	}
	bar := progress{out: env.Err, job: "Copying"}
	defer bar.clear()
	copied, err := from.CopyTo(env.Context, to, key, bar.show)
	return copyResult{"", copied.Matches, copied.Standings, copied.Bans, copied.Rows}, errors.Join(err, to.Close())
}

type backupCommand struct {
	dataFlags

	Folder string `arg:"" help:"A folder to make. It must not exist."`
}

func (*backupCommand) Help() string {
	return `Copies one moment of the database, and the relay's secret key, while the relay serves. The backup is a data folder: to restore it, serve from a copy of it, or move it into PostgreSQL with migrate.

Example:

  ${program} backup /srv/backups/monday --data /var/lib/${game}`
}

func (c *backupCommand) Run(env *cli.Env) error {
	c.Folder = filepath.Clean(c.Folder)
	if _, err := os.Lstat(c.Folder); err == nil {
		return cli.Usage(fmt.Errorf("%s exists, and a backup overwrites nothing; name a new folder", c.Folder))
	}
	return c.withArchive(env.Context, func(archive *relay.Archive) error {
		key, err := c.relayKey(env.Context, archive)
		if err != nil {
			return err
		}
		// The folder gets its name only when whole, so that half a backup is never taken for one.
		parent := filepath.Dir(c.Folder)
		draft, err := os.MkdirTemp(parent, filepath.Base(c.Folder)+".partial-")
		if err != nil {
			return cli.Usage(fmt.Errorf("cannot make a folder in %s: %w; make that folder first, or name another", parent, errors.Unwrap(err)))
		}
		result, err := copyArchive(env, archive, filepath.Join(draft, databaseFile), key)
		if err == nil {
			err = errors.Join(keystore.Dir(draft).WriteKey(key), syncFolder(draft))
		}
		if err == nil {
			err = os.Rename(draft, c.Folder)
		}
		if err != nil {
			return errors.Join(fmt.Errorf("no backup was made: %w", err), os.RemoveAll(draft))
		}
		if err := syncFolder(parent); err != nil {
			return err
		}
		result.Folder = c.Folder
		return cli.Report(env, result, fmt.Sprintf("Backed up %v to %s. Keep it private.", result, c.Folder))
	})
}

// syncFolder makes the names in a folder outlast a power cut. Windows has no such call.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

type migrateCommand struct{ dataFlags }

func (*migrateCommand) Help() string {
	return `Copies the key, matches, ratings and bans of the folder at --data into the empty PostgreSQL database at --db, and checks the counts. It copies all or nothing, and leaves the folder's database as it is, with a note that it is out of date. Stop the relay first, or the matches that end afterwards stay behind.

Example:

  ${program} migrate --data /var/lib/${game} --db postgres://${game}@db.example.org/${game}`
}

func (c *migrateCommand) Run(env *cli.Env) error {
	if !c.usesPostgres() {
		return cli.Usage(errors.New("name the database to move into with --db postgres://user@host/name"))
	}
	folder := dataFlags{Data: c.Data}
	return folder.withAnyArchive(env, func(archive *relay.Archive) error {
		key, err := folder.relayKey(env.Context, archive)
		if err != nil {
			return err
		}
		result, err := copyArchive(env, archive, c.DB, key)
		if err != nil {
			return fmt.Errorf("nothing was moved: %w", err)
		}
		if err := folder.markMoved(); err != nil { // as in a backup that is read-only
			env.Logf("warning: cannot mark the folder as moved: %v", err)
		}
		return cli.Report(env, result, fmt.Sprintf("Moved %v, and the counts agree. Now serve with --db.", result))
	})
}
