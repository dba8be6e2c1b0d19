package processtest

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
)

// Relay is a backstep-relay process, which can be started again on the same port and data.
type Relay struct {
	*Process
	// Address is the public port.
	Address string

	admin string
	flags []string
}

// Serve starts a relay on a free port, with a new data folder and these further flags.
func Serve(t *testing.T, program string, flags ...string) *Relay {
	t.Helper()
	r := &Relay{Address: "127.0.0.1:0", flags: slices.Concat(flags, []string{"--data", t.TempDir()})}
	r.start(t, program)
	return r
}

// Restart starts that program in the place of a relay that has ended.
func (r *Relay) Restart(program string) {
	r.t.Helper()
	r.start(r.t, program)
}

func (r *Relay) start(t *testing.T, program string) {
	t.Helper()
	r.Process = Start(t, program, append([]string{"serve", "--listen", r.Address, "--admin", "127.0.0.1:0"}, r.flags...)...)
	ports := r.AwaitLog(`msg=serving listen=(\S+) admin=(\S+) `)
	r.Address, r.admin = ports[0], ports[1]
}

// Get returns what the public port serves at a path, or nothing if it does not answer.
func (r *Relay) Get(path string) []byte { return get(r.Address, path) }

func get(address, path string) []byte {
	client := http.Client{Timeout: waitLimit}
	response, err := client.Get("http://" + address + path)
	if err != nil {
		return nil
	}
	defer response.Body.Close() //nolint:errcheck // only read
	body, _ := io.ReadAll(response.Body)
	return body
}

// Metric returns the value of a counter or gauge, whose name includes any labels.
func (r *Relay) Metric(name string) int {
	r.t.Helper()
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).FindSubmatch(get(r.admin, "/metrics"))
	require.NotNil(r.t, found, "the relay has no metric %s", name)
	value, err := strconv.ParseFloat(string(found[1]), 64)
	require.NoError(r.t, err)
	return int(value)
}

// AwaitService waits until each relay tells its clients of all the relays.
func AwaitService(t *testing.T, relays ...*Relay) {
	t.Helper()
	for _, relay := range relays {
		client, err := netplay.DialRelay(t.Context(), relay.Address, netplay.Options{Game: "test", Rules: 1}, netplay.RelayConfig{RelayOnly: true})
		require.NoError(t, err)
		t.Cleanup(func() { _ = client.Close() })
		Eventually(t, "the relays to see each other", func() bool { return len(client.Others()) == len(relays) })
		require.NoError(t, client.Close())
	}
}
