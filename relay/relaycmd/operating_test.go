package relaycmd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
)

func tugRelay() Program { return Program{Name: "tug-relay", Games: []relay.Game{race("tug", 1, 0)}} }

// process is a serve command whose log can be read while it runs.
type process struct {
	t    *testing.T
	stop func() (status int)

	mu  sync.Mutex
	log bytes.Buffer
}

func (p *process) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(line)
}

func (p *process) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	p, status := &process{t: t}, make(chan int, 1)
	go func() {
		status <- tugRelay().Run(ctx, append([]string{"serve", "--listen", "127.0.0.1:0", "--no-lan"}, args...), io.Discard, p)
	}()
	p.stop = sync.OnceValue(func() int {
		cancel()
		return <-status
	})
	t.Cleanup(func() { p.stop() })
	return p
}

// await returns the last group of a pattern, once the log has it.
func (p *process) await(pattern string) string {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	require.Eventually(p.t, func() bool { return expression.MatchString(p.String()) }, time.Minute, 10*time.Millisecond, "%s in %s", pattern, p)
	found := expression.FindStringSubmatch(p.String())
	return found[len(found)-1]
}

func (p *process) address() string { return p.await(`msg=serving listen=(\S+)`) }
func (p *process) metrics() string { return get(p.t, p.await(`msg=serving .*admin=(\S+)`), "/metrics") }

// refusal is what serve says when it does not start.
func refusal(t *testing.T, args ...string) string {
	t.Helper()
	p := start(t, args...)
	p.await(`^tug-relay: `)
	require.Equal(t, 2, p.stop())
	return p.String()
}

func usedFolder(t *testing.T) string {
	t.Helper()
	data := t.TempDir()
	p := start(t, "--data", data)
	p.address()
	require.Zero(t, p.stop())
	return data
}

// closedPort is an address on loopback at which nothing listens.
func closedPort(t *testing.T) string {
	t.Helper()
	udp, tcp, err := relay.Listen("127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, udp.Close())
	require.NoError(t, tcp.Close())
	return tcp.Addr().String()
}

func TestAUsedFolderGetsANewKeyOnlyWhenAsked(t *testing.T) {
	data := usedFolder(t)
	key := filepath.Join(data, "key.toml")
	require.NoError(t, os.WriteFile(key, []byte("secr"), 0o600))
	assert.Contains(t, refusal(t, "--data", data), "damaged; restore it from a backup")
	require.NoError(t, os.Remove(key))
	assert.Contains(t, refusal(t, "--data", data), "has a database but no key.toml")
	assert.NoFileExists(t, key)

	start(t, "--data", data, "--new-key").address()
	assert.FileExists(t, key)
}

func TestAMistypedDBMakesNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, source := range []string{"backstep", "me:hunter2@127.0.0.1/backstep", "postgres:/backstep"} {
		for _, text := range []string{refusal(t, "--db", source), operate(t, tugRelay(), 2, "bans", "--db", source)} {
			assert.Contains(t, text, "--db takes a URL")
			assert.NotContains(t, text, "hunter2")
		}
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAFileThatTheFirstReleaseMadeOfDBStillOpens(t *testing.T) {
	data := usedFolder(t)
	operate(t, tugRelay(), 0, "ban", "203.0.113.9", "--data", data)
	t.Chdir(data)
	const name = "host=127.0.0.1 dbname=tug"
	require.NoError(t, os.Rename(databaseFile, name))
	assert.Contains(t, operate(t, tugRelay(), 0, "bans", "--db", name), "203.0.113.9")
}

func TestKeywordsNamePostgreSQLAndARelayWaitsForIt(t *testing.T) {
	t.Chdir(t.TempDir())
	_, port, _ := net.SplitHostPort(closedPort(t))
	p := start(t, "--db", fmt.Sprintf("host=127.0.0.1 port=%s dbname=tug password=hunter2", port))
	p.await(`waiting for the database.*cannot open PostgreSQL`)
	assert.Zero(t, p.stop())
	assert.NotContains(t, p.String(), "hunter2")
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, left, 1, "only the data folder")
}

func TestVerifyReportsDamageThatNoMatchShows(t *testing.T) {
	data := usedFolder(t)
	operate(t, tugRelay(), 0, "ban", "203.0.113.9", "--data", data)
	operate(t, tugRelay(), 0, "verify", "--data", data)
	path := filepath.Join(data, databaseFile)
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.Replace(file, []byte("203.0.113.9"), []byte("203.0.113.8"), 1), 0o600))
	assert.Contains(t, operate(t, tugRelay(), 1, "verify", "--data", data), "the database is damaged")
}

func TestADataFolderThatIsDeletedWhileServingIsReported(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	p := start(t, "--data", data)
	assert.Contains(t, p.metrics(), `backstep_fault{fault="data"} 0`)
	require.NoError(t, os.RemoveAll(data))
	p.await(`level=ERROR msg="the data folder has been deleted`)
	assert.Contains(t, get(t, p.address(), "/healthz"), "degraded: the data folder")
	assert.Contains(t, p.metrics(), `backstep_fault{fault="data"} 1`)
	assert.Equal(t, 1, p.stop())
}

func TestAnAdvertisedAddressThatDoesNotLeadToTheRelayIsReported(t *testing.T) {
	t.Parallel()
	member := func(args ...string) *process {
		data := t.TempDir()
		return start(t, append(args, "--data", data, "--db", filepath.Join(data, "service.db"))...)
	}
	sound := member()
	address := sound.address()
	unreachable, mistaken := member("--advertise", closedPort(t)), member("--advertise", address)
	unreachable.await(`cannot reach itself.*is out of reach`)
	mistaken.await(`cannot reach itself.*another relay answers at`)
	assert.Contains(t, get(t, unreachable.address(), "/healthz"), "degraded: this relay cannot reach itself")
	assert.Contains(t, unreachable.metrics(), `backstep_fault{fault="address"} 1`)
	assert.Equal(t, "ok\n", get(t, address, "/healthz"))
}

func TestAPasswordComesFromAFlagAFileOrTheEnvironment(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("password", []byte("\ufeffopen sesame\r\n\r\n"), 0o600))
	require.NoError(t, os.WriteFile("blank", []byte("\n"), 0o600))
	require.NoError(t, os.WriteFile("lines", []byte("open\nsesame\n"), 0o600))
	for args, complaint := range map[string]string{
		"--password=": "the password is empty", "--password-file blank": "the password is empty", "--password-file lines": "one line",
		"--password-file missing": "--password-file: open missing", "--password x --password-file password": "not both",
		"--trusted-proxy nginx": "is not an address",
	} {
		assert.Contains(t, refusal(t, strings.Fields(args)...), complaint, args)
	}
	requirePrivate := func(args ...string) {
		p := start(t, args...)
		assert.Contains(t, get(t, p.address(), "/api/matches"), "needs a password")
		player, err := netplay.DialRelay(t.Context(), p.address(), netplay.Options{Game: "tug"}, netplay.RelayConfig{Password: "open sesame"})
		require.NoError(t, err)
		require.NoError(t, player.Close())
		require.Zero(t, p.stop())
		assert.NotContains(t, p.String(), "sesame")
	}
	requirePrivate("--password", "open sesame")
	requirePrivate("--password-file", "password")
	t.Setenv("TUG_PASSWORD", "open sesame")
	requirePrivate()
	assert.NotContains(t, operate(t, tugRelay(), 0, "serve", "--help"), "sesame")
}
