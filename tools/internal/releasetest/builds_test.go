//go:build system

package releasetest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/processtest"
	"github.com/backstep/backstep/tools/internal/releases"
)

const (
	root = "../../.."
	// mixesAtOnce is well above the number of cores, since matches run in real time and mostly sleep.
	mixesAtOnce = 10
)

// build is the commands of one version.
type build struct {
	name string // released or present
	dir  string
	// contentFlags make a client use the content of the release under test.
	contentFlags []string
}

func (b build) game() string  { return filepath.Join(b.dir, "backstep") }
func (b build) relay() string { return filepath.Join(b.dir, "backstep-relay") }

// versions is one release, and the present commands as they are run against it.
type versions struct {
	released, present build
	commit, source    string
	// slots has an element for each mix that is running. All tests share it.
	slots chan struct{}
}

// buildsDir holds the builds, which all tests share.
var buildsDir string

func TestMain(m *testing.M) {
	// The slots bound the load. The default, a test for each core, would leave most of them empty.
	err := flag.Set("test.parallel", "64")
	if err == nil {
		buildsDir, err = os.MkdirTemp("", "releasetest")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(buildsDir) //nolint:errcheck // it is temporary
	m.Run()
}

var buildAll = sync.OnceValues(func() (all []versions, err error) {
	ctx, presentDir := context.Background(), filepath.Join(buildsDir, "present")
	list, err := releases.List(root)
	if err != nil {
		return nil, err
	}
	if err := processtest.Build(ctx, root, presentDir, "backstep", "backstep-relay"); err != nil {
		return nil, err
	}
	slots := make(chan struct{}, mixesAtOnce)
	for _, release := range list {
		v := versions{
			released: build{name: "released", dir: filepath.Join(buildsDir, release.Commit, "bin")},
			present:  build{name: "present", dir: presentDir, contentFlags: []string{"--pack", release.Pack}},
			commit:   release.Commit,
			source:   filepath.Join(buildsDir, release.Commit, "source"),
			slots:    slots,
		}
		if err := release.Extract(ctx, v.source); err != nil {
			return nil, err
		}
		if err := processtest.Build(ctx, v.source, v.released.dir, "backstep", "backstep-relay"); err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, nil
})

func forEachRelease(t *testing.T, test func(*testing.T, versions)) {
	t.Helper()
	t.Parallel()
	all, err := buildAll()
	require.NoError(t, err)
	for _, v := range all {
		t.Run(v.commit, func(t *testing.T) { test(t, v) })
	}
}

// mix gives each role a build.
type mix map[string]build

// forEachMix runs a subtest, such as relay=present,host=released, for each way to give the roles one
// of the two builds.
func (v versions) forEachMix(t *testing.T, roles []string, test func(*testing.T, mix)) {
	t.Helper()
	var group sync.WaitGroup
	for presentRoles := range 1 << len(roles) {
		m, names := mix{}, []string{}
		for i, role := range roles {
			m[role] = []build{v.released, v.present}[presentRoles>>i&1]
			names = append(names, role+"="+m[role].name)
		}
		v.slots <- struct{}{}
		group.Go(func() {
			defer func() { <-v.slots }()
			t.Run(strings.Join(names, ","), func(t *testing.T) { test(t, m) })
		})
	}
	group.Wait()
}

// other returns the build that b is not.
func (v versions) other(b build) build {
	if b.name == v.released.name {
		return v.present
	}
	return v.released
}
