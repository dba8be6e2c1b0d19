//go:build system

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec", script)
	command.Dir = dir
	out, err := command.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// The checkout is a stand-in with programs that only print their version, since the real ones take
// minutes to build.
func TestTwoClonesOfATagGiveTheSameArchivesWithThatVersion(t *testing.T) {
	const program = `package main
import "runtime/debug"
func main() { info, _ := debug.ReadBuildInfo(); println(info.Main.Version) }`
	dir, host := t.TempDir(), runtime.GOOS+"-"+runtime.GOARCH
	require.NoError(t, os.CopyFS(filepath.Join(dir, "one"), fstest.MapFS{
		"go.mod":                       {Data: []byte("module example.org/game\ngo 1.26\n")},
		"LICENSE":                      {},
		"README.md":                    {},
		"tools/backstep/main.go":       {Data: []byte(program)},
		"tools/backstep-relay/main.go": {Data: []byte(program)},
	}))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "one/tools/backstep-relay/deploy"), os.DirFS("../../backstep-relay/deploy")))
	release := func(source string) (int, string) {
		return dist(t, "--source", filepath.Join(dir, source), "--out", filepath.Join(dir, source, "dist"), "--only", host)
	}
	status, output := release("one")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "build from a git clone")

	shell(t, dir, `cd one; git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a; git tag v0.3.1
		umask 077; git clone -q . ../two`)
	status, first := release("one")
	require.Zero(t, status, first)
	t.Setenv("GOFLAGS", "-gcflags=-N")
	_, second := release("two")
	assert.Equal(t, first, second)

	name := "backstep-v0.3.1-" + host
	assert.Equal(t, name+".tar.gz: OK\nv0.3.1\nv0.3.1\nLICENSE\nREADME.md\nTHIRD-PARTY-LICENSES.txt\nbackstep\nbackstep-relay\ndeploy\n"+
		"Dockerfile\nalerts.yml\nbackstep-relay.service\ncompose.yaml\nnginx.conf\n",
		shell(t, dir, "export LC_ALL=C; cd two/dist; sha256sum -c SHA256SUMS; tar xf *.tar.gz; cd "+name+"; ./backstep; ./backstep-relay; ls; ls deploy"))
}
