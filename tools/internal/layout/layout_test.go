// Package layout_test keeps the rules on which package may use which.
package layout_test

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	root   = "../../.."
	module = "github.com/backstep/backstep/"
	ebiten = "github.com/hajimehoshi/ebiten"
	xxhash = "github.com/cespare/xxhash"
)

// dependencies maps each of the module's packages to all that it links. Ours lose the module prefix.
func dependencies(t *testing.T) map[string][]string {
	t.Helper()
	return listPackages(t, ".Deps")
}

// listPackages maps each of the module's packages to one of the lists that go list gives.
func listPackages(t *testing.T, field string) map[string][]string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-e", "-f", `{{.ImportPath}} {{join `+field+` " "}}`, "./...")
	list.Dir = root
	out, err := list.Output()
	require.NoError(t, err)
	all := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		names := strings.Fields(line)
		all[names[0]] = names[1:]
	}
	return all
}

func under(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name+"/", prefix+"/") })
}

func TestImportRules(t *testing.T) {
	all := dependencies(t)
	require.Contains(t, all["netplay"], "rollback")
	for name, deps := range all {
		for _, dep := range deps {
			host, _, _ := strings.Cut(dep, "/")
			outside := strings.Contains(host, ".") && !under(dep, xxhash)
			forbidden := under(name, "rollback") && (outside || under(dep, "net", "netplay", "relay", "game")) ||
				under(name, "netplay", "relay") && under(dep, "game", "assets", "tools") ||
				under(name, "netplay/refclient") && under(dep, "relay", "netplay/internal") ||
				under(name, "game/fight") && under(dep, "netplay", "relay") && dep != "netplay/textfile" ||
				under(name, "game/client/internal/editor/document") && under(dep, ebiten) ||
				under(name, "netplay/textfile") && under(dep, "net", "netplay") ||
				under(dep, ebiten) && (!under(name, "game/client", "tools") || under(name, "tools/backstep-relay"))
			assert.False(t, forbidden, "%s must not use %s", name, dep)
		}
	}
}

func TestRollbackHasNoClockOrGoroutine(t *testing.T) {
	clock := []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"}
	files, checked := token.NewFileSet(), 0
	require.NoError(t, filepath.WalkDir(filepath.Join(root, "rollback"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			return err
		}
		checked++
		for node := range ast.Preorder(file) {
			_, forbidden := node.(*ast.GoStmt)
			if selector, ok := node.(*ast.SelectorExpr); ok {
				name, _ := selector.X.(*ast.Ident)
				forbidden = name != nil && name.Name == "time" && slices.Contains(clock, selector.Sel.Name)
			}
			assert.False(t, forbidden, "%v", files.Position(node.Pos()))
		}
		return nil
	}))
	assert.Greater(t, checked, 10)
}

// Go compiles only what is imported, so a game that uses the library pays for neither.
func TestLibraryLinksNeitherEbitengineNorADatabase(t *testing.T) {
	heavy := func(dep string) bool {
		return under(dep, ebiten, "github.com/ebitengine", "modernc.org", "github.com/jackc", "database/sql")
	}
	all := dependencies(t)
	require.True(t, slices.ContainsFunc(all["tools/backstep"], heavy) && slices.ContainsFunc(all["relay"], heavy), "the names are out of date")
	for name, deps := range all {
		if under(name, "rollback", "netplay") {
			assert.Empty(t, slices.DeleteFunc(deps, func(dep string) bool { return !heavy(dep) }), "what %s links", name)
		}
	}
}

// A browser has WebRTC of its own and no multicast, and only a relay answers WebRTC. The module pion/transport
// is allowed: it comes with the reliable stream's library.
func TestNeitherTheLibraryNorTheBrowsersDownloadLinksWebRTCOrMDNS(t *testing.T) {
	pion := func(dep string) bool {
		return under(dep, "github.com/pion") && !under(dep, "github.com/pion/transport")
	}
	native := dependencies(t)
	require.True(t, slices.ContainsFunc(native["tools/backstep-relay"], pion), "the names are out of date")
	for name, deps := range native {
		if under(name, "rollback", "netplay") && name != "netplay/lan" { // which nothing else there may import
			assert.False(t, slices.ContainsFunc(deps, pion), name)
		}
	}
	t.Setenv("GOOS", "js")
	t.Setenv("GOARCH", "wasm")
	download := dependencies(t)["tools/backstep-web"]
	require.Contains(t, download, "game/online")
	assert.False(t, slices.ContainsFunc(download, pion))
	const editor = "game/client/internal/editor"
	require.Contains(t, native["tools/backstep"], editor)
	assert.False(t, slices.ContainsFunc(download, func(dep string) bool { return under(dep, editor) }), "a browser has no files to edit")
}

// The example stands for a user's game, which could import nothing of this module but the library.
func TestExampleUsesOnlyThePublicLibraryAndStaysShort(t *testing.T) {
	lines := 0
	require.NoError(t, filepath.WalkDir(filepath.Join(root, "tools/example"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		text, err := os.ReadFile(path)
		lines += bytes.Count(text, []byte("\n"))
		for _, spec := range file.Imports {
			if name, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				assert.True(t, under(name, "rollback", "netplay", "relay", "tools/example") && !under(name, "netplay/wire"), "%s imports %s", path, name)
			}
		}
		return err
	}))
	assert.Less(t, lines, 400)
}
