package relaycmd

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/backstep/backstep/netplay/keystore"
)

// movedFile is in a data folder whose own database is no longer the one that is served. Its text is only for people.
const (
	movedFile = "moved-to-postgresql.txt"
	movedText = "relay.db is out of date: this relay's data is in PostgreSQL now, so commands need --db.\n" +
		"Serving from this folder without --db deletes this file.\n"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f *dataFlags) movedPath() string { return filepath.Join(f.Data, movedFile) }

// usesMoved reports that the command would use a database that has been left behind.
func (f *dataFlags) usesMoved() bool { return f.DB == "" && exists(f.movedPath()) }

func (f *dataFlags) markMoved() error {
	if !exists(filepath.Join(f.Data, databaseFile)) {
		return nil
	}
	return os.WriteFile(f.movedPath(), []byte(movedText), 0o600)
}

func (f *dataFlags) movedWarning() string {
	return fmt.Sprintf("the data of %s has moved to PostgreSQL, so its own database is out of date", f.Data)
}

// openFolder locks the data folder, and makes it and its key if they are new.
func (c *serveCommand) openFolder() (*keystore.Profile, error) {
	dir := keystore.Dir(c.Data)
	_, err := dir.ReadKey()
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && c.DB == "" && exists(c.source()) && !c.NewKey:
		return nil, fmt.Errorf("%s has a database but no key.toml, and players' games refuse a relay whose key has changed; "+
			"restore the key from a backup, or give --new-key to make another", c.Data)
	case errors.Is(err, keystore.ErrDamaged):
		return nil, fmt.Errorf("the key.toml in %s is damaged; restore it from a backup, or delete it and give --new-key", c.Data)
	}
	data, err := dir.Open()
	if errors.Is(err, keystore.ErrInUse) {
		err = fmt.Errorf("another process is using %s; give this relay its own with --data DIR", c.Data)
	}
	return data, err
}

// noteDatabase keeps movedFile true to the database that is served, and warns of one that may not be meant.
func (c *serveCommand) noteDatabase(log *slog.Logger) {
	var err error
	switch {
	case c.usesPostgres():
		err = c.markMoved()
	case c.DB != "":
		log.Warn("--db is not a postgres:// URL, so it is used as a SQLite file", "file", c.DB)
	case c.usesMoved():
		log.Warn(c.movedWarning() + "; it is served all the same, since --db was not given")
		err = os.Remove(c.movedPath())
	}
	if err != nil {
		log.Warn("cannot note which database is served", "error", err)
	}
}
