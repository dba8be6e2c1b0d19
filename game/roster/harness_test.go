package roster_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
)

const (
	kitBody  = "fighters/kit/fighter.toml"
	kitMoves = "fighters/kit/moves.toml"
)

// folder is an assets folder that a test can edit.
type folder fstest.MapFS

func copyOf(tb testing.TB, fsys fs.FS) folder {
	tb.Helper()
	files := folder{}
	require.NoError(tb, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files.write(name, string(data))
		return err
	}))
	return files
}

func golden(tb testing.TB) folder {
	tb.Helper()
	return copyOf(tb, os.DirFS("testdata/format1"))
}

func (f folder) read(name string) string { return string(f[name].Data) }

func (f folder) write(name, text string) folder {
	f[name] = &fstest.MapFile{Data: []byte(text)}
	return f
}

func (f folder) replace(t *testing.T, name, from, to string) folder {
	t.Helper()
	require.Contains(t, f.read(name), from)
	return f.write(name, strings.Replace(f.read(name), from, to, 1))
}

func (f folder) load(tb testing.TB) *roster.Roster {
	tb.Helper()
	content, err := roster.Load(fstest.MapFS(f))
	require.NoError(tb, err)
	return content
}

func (f folder) match(tb testing.TB) *roster.Match {
	tb.Helper()
	m, err := f.load(tb).Match("kit", "kit", "floor")
	require.NoError(tb, err)
	return m
}

// mistakes returns the lines that loading complains with.
func (f folder) mistakes(t *testing.T) []string {
	t.Helper()
	_, err := roster.Load(fstest.MapFS(f))
	var invalid *roster.InvalidError
	require.ErrorAs(t, err, &invalid)
	return strings.Split(invalid.Error(), "\n")
}
