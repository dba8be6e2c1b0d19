package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func aNewerDatabaseIsRefused(t *testing.T, source string) {
	_, err := OpenExisting(t.Context(), source)
	require.Error(t, err)
	s := must(Open(t.Context(), source))(t)
	require.Equal(t, schemaVersion, must(s.reader(t.Context()).version())(t))
	require.NoError(t, s.writer(t.Context()).exec(`INSERT INTO `+versionTable+` (version_id, is_applied) VALUES ($1, true)`, schemaVersion+1))
	require.NoError(t, s.Close())
	_, err = Open(t.Context(), source)
	require.ErrorIs(t, err, ErrNewer)
}

func simultaneousFirstStartsAgree(t *testing.T, source string) {
	var keys [6][32]byte
	together(len(keys), func(index int) {
		s, err := Open(t.Context(), source)
		if assert.NoError(t, err) {
			keys[index], err = s.ServiceKey(t.Context(), key(index))
			assert.NoError(t, err)
			assert.NoError(t, s.Close())
		}
	})
	for _, got := range keys {
		assert.Equal(t, key(int(keys[0][1])), got)
	}
	assert.Equal(t, 1, rowsOf(t, opened(t, source), versionTable+" WHERE version_id = 1"))
}

func TestAFileThatIsNotOursIsLeftAsItIs(t *testing.T) {
	for complaint, script := range map[string]string{
		"newer release":   `CREATE TABLE ` + versionTable + ` (version_id); INSERT INTO ` + versionTable + ` VALUES (99)`,
		"another program": `CREATE TABLE recipes (name)`,
		"not a database":  "",
	} {
		path := emptyFile(t)
		if script == "" {
			require.NoError(t, os.WriteFile(path, []byte("someone's notes, of some length"), 0o600))
		} else {
			s := must(connectSQLite(path, true))(t)
			require.NoError(t, s.writer(t.Context()).exec(script))
			require.NoError(t, s.Close())
		}
		before := must(os.ReadFile(path))(t)
		_, err := Open(t.Context(), path)
		require.ErrorContains(t, err, complaint)
		assert.Equal(t, before, must(os.ReadFile(path))(t))
		assert.Len(t, must(os.ReadDir(filepath.Dir(path)))(t), 1)
	}
}

func TestOpenExistingMakesNoFile(t *testing.T) {
	path := emptyFile(t)
	_, err := OpenExisting(t.Context(), path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.NoFileExists(t, path)
}

// Each is refused before anything is dialled.
func TestAMalformedSourceShowsNoPassword(t *testing.T) {
	for _, source := range []string{
		"postgres://me:hunter2@127.0.0.1:port/db", "postgres://me:a@hunter2@127.0.0.1/db", "postgres://127.0.0.1:1/hunter2@127.0.0.1/db",
		"postgres://me:hunter2%zz@127.0.0.1/db", "postgres://127.0.0.1/db?password=hunter2&sslmode=odd",
		"mysql://me:hunter2@127.0.0.1/db", "host=127.0.0.1 password=hunter2 port=odd",
	} {
		_, err := Open(t.Context(), source)
		require.ErrorContains(t, err, "postgres://user", source)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
