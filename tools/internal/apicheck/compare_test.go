package main

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

// packages maps a folder to its package's declarations. The package in a folder named main is a command.
type packages map[string]string

func writeModule(t *testing.T, all packages) (dir string) {
	t.Helper()
	files := fstest.MapFS{"go.mod": {Data: []byte("module example.org/game\ngo 1.26\n")}}
	for folder, declarations := range all {
		files[folder+"/a.go"] = &fstest.MapFile{Data: []byte("package " + filepath.Base(folder) + "\n" + declarations)}
	}
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	return dir
}

func TestOnlyIncompatibleChangesToThePromisedAPIAreReported(t *testing.T) {
	const embedsWire = `import "example.org/game/netplay/wire"; type Conn struct{ wire.Header }`
	tool, err := newComparer(t.Context(), root)
	require.NoError(t, err)
	for name, test := range map[string]struct {
		before, after packages
		want          []string
	}{
		"a removed name and a changed signature": {
			packages{"rollback": "func Gone() {}; func Step(int) {}"},
			packages{"rollback": "func Step(string) {}"},
			[]string{"rollback: Gone: removed", "rollback: Step: changed from func(int) to func(string)"},
		},
		"additions": {
			packages{"rollback": "type Config struct{ Delay int }"},
			packages{"rollback": "type Config struct{ Delay, Window int }; func New() {}", "group": "func Join() {}"},
			nil,
		},
		"a removed package": {
			packages{"rollback/fixed": "const One = 1", "game/profile": "type Dir string"},
			packages{"group": ""},
			[]string{"game/profile: package removed", "rollback/fixed: package removed"},
		},
		"unpromised packages": {
			packages{"netplay/wire": "func Gone() {}", "game/pad": "func Gone() {}", "relay/internal/gate": "func Gone() {}", "tools/main": "func Gone() {}"},
			packages{"netplay/wire": "", "relay/internal/gate": "", "tools/main": ""},
			nil,
		},
		"the promised part of profile": {
			packages{"game/profile": "type Dir string; func (Dir) Open() {}; func Locate() {}; func LocateAll() {}; type Profile int; func (*Profile) Close() {}"},
			packages{"game/profile": "type Dir string; type Profile int"},
			[]string{"game/profile: Dir.Open: removed", "game/profile: Locate: removed"},
		},
		"a method that a promised type has from an unpromised one": {
			packages{"netplay": embedsWire, "netplay/wire": "type Header int; func (Header) Size() {}"},
			packages{"netplay": embedsWire, "netplay/wire": "type Header int"},
			[]string{"netplay: ./wire.Header.Size, method set of *Conn: removed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			changes, err := tool.incompatibleChanges(writeModule(t, test.before), writeModule(t, test.after))
			require.NoError(t, err)
			assert.Equal(t, test.want, changes)
		})
	}
}
