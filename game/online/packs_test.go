package online

import (
	"io/fs"
	"math/rand/v2"
	"net"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
)

// withFighter has the player choose a fighter from a pack, whose music gives it about that size.
func withFighter(t *testing.T, name string, bytes int) func(*Config) {
	t.Helper()
	music := make([]byte, bytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(music)
	files := fstest.MapFS{name + "/song.mp3": {Data: music}}
	for _, file := range []string{"/fighter.toml", "/moves.toml"} {
		data, err := fs.ReadFile(assets.FS(), "fighters/ash"+file)
		require.NoError(t, err)
		files[name+file] = &fstest.MapFile{Data: data}
	}
	p, err := pack.Read(files, name)
	require.NoError(t, err)
	return func(config *Config) {
		config.Packs, config.Choice.Fighter = pack.Stack{pack.Default(), p}, name
		config.Roster, err = config.Packs.Roster()
		require.NoError(t, err)
	}
}

func accepting(config *Config) { config.Unattended, config.AcceptPacks = true, true }

func behind(t *testing.T, link string) func(*Config) {
	t.Helper()
	parsed, err := netsim.ParseLink(link)
	require.NoError(t, err)
	return func(config *Config) {
		listen := config.Options.ListenPacket
		config.Options.ListenPacket = func(port string) (net.PacketConn, error) {
			socket, err := listen(port)
			if err != nil {
				return nil, err
			}
			return netsim.Shape(socket, netsim.NewPipe(parsed, 0, 1)), nil
		}
	}
}

func TestTwoPlayersGetEachOthersPacksThroughABadLinkAndPlay(t *testing.T) {
	// A limit that the chunks alone would pass.
	withLimitedRelay(t, relay.Limits{MessagesPerSecond: 2}, func(t *testing.T, x *fixture) {
		lossy := behind(t, "rtt=100ms,jitter=10ms,loss=5%")
		a := x.start(Room, accepting, lossy, withFighter(t, "kit", 1<<20))
		b := x.start(Room, accepting, lossy, withFighter(t, "zed", 100))
		x.requireOneMatch(a, b)
		assert.Equal(t, "zed", a.Received.Name)
		assert.Equal(t, "kit", b.Received.Name)
	})
}

func TestAPackComesOnlyWhenAskedForWithProgressAndOnlyOnce(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		library := pack.OpenLibrary(t.TempDir())
		keeping := func(config *Config) { config.Library = library }
		x.start(Room, withFighter(t, "kit", 1<<20))
		b := x.start(Room, keeping)
		x.until(b.CanFetchPack)
		assert.Contains(t, b.Status(), "uses the pack kit, which you lack")
		b.FetchPack()
		x.until(func() bool { return b.sharing.download.bytes.Load() > 1<<19 })
		assert.Regexp(t, `^Getting the pack kit: 5\d% of 1.0 MiB$`, b.Status())

		b.StopFetching()
		x.pass(time.Second)
		before, _ := b.RelayLink()
		x.pass(3 * time.Second)
		after, _ := b.RelayLink()
		assert.Less(t, after.BytesReceived-before.BytesReceived, int64(20_000))

		b.FetchPack()
		x.until(func() bool { return b.Received != nil })
		assert.False(t, b.CanFetchPack())
		require.Len(t, library.Entries, 1)
		assert.False(t, library.Entries[0].On, "a stranger's pack must not change other games")

		x.close(b)
		x.pass(time.Second)
		b = x.start(Room, keeping)
		x.until(b.CanFetchPack)
		b.FetchPack()
		x.until(func() bool { return b.Received != nil })
		stats, _ := b.RelayLink()
		assert.Less(t, stats.BytesReceived, int64(100_000))
	})
}

func (x *fixture) pass(span time.Duration) {
	end := time.Now().Add(span)
	x.until(func() bool { return time.Now().After(end) })
}

func TestWithoutThePackTheMatchIsRefusedAndTheErrorSaysWhy(t *testing.T) {
	for advice, c := range map[string]struct {
		limit  int
		change func(*Config)
	}{
		"add --accept-packs":           {0, unattended},
		"this relay passes on 10 KiB":  {10 << 10, accepting},
		"lack what the opponent chose": {-1, accepting},
	} {
		withLimitedRelay(t, relay.Limits{PackBytes: c.limit}, func(t *testing.T, x *fixture) {
			x.start(Room, unattended, withFighter(t, "kit", 20<<10))
			b := x.start(Room, c.change)
			x.reach(Ended, b)
			require.ErrorIs(t, b.Err, netplay.ErrRefused)
			assert.ErrorContains(t, b.Err, advice)
		})
	}
}

func TestABadPackOrALostOwnerLeavesThePlayerInTheRoom(t *testing.T) {
	for notice, spoil := range map[string]func(*fixture, *Flow){
		"is not the pack that they offered": func(_ *fixture, owner *Flow) { owner.sharing.zip[100_000] ^= 1 },
		"no longer offers":                  func(x *fixture, owner *Flow) { x.close(owner) },
	} {
		withRelay(t, func(t *testing.T, x *fixture) {
			a, b := x.start(Room, withFighter(t, "kit", 1<<20)), x.start(Room)
			x.until(b.CanFetchPack)
			b.FetchPack()
			spoil(x, a)
			x.until(func() bool { return !b.FetchingPack() })
			assert.Contains(t, b.Status(), notice)
			assert.Equal(t, Waiting, b.Phase)
			assert.Nil(t, b.Received)
		})
	}
}

func TestADownloadGoesOnAfterAnOutage(t *testing.T) {
	withRelay(t, func(t *testing.T, x *fixture) {
		a := x.start(Room, unattended, withFighter(t, "kit", 1<<20))
		b := x.start(Room, accepting, behind(t, "outage=8s@2s"))
		x.requireOneMatch(a, b)
	})
}
