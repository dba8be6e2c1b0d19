package cluster_test

import (
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/matchmaker"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/store"
)

// relay is a cluster and its cluster.Lobby. A lock stands in for the lobby's goroutine.
type relay struct {
	*cluster.Cluster
	db *store.Store

	mu          sync.Mutex
	draining    bool
	invitations []matchmaker.Invitation
}

func (r *relay) do(call func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call()
}

func (r *relay) Status() (int, bool) { return 1, r.draining }
func (*relay) RelaysChanged()        {}
func (*relay) Recovered()            {}
func (*relay) Waiting() bool         { return true }
func (*relay) Notify(string, string) {}

func (r *relay) Paired(_ string, invitation matchmaker.Invitation) {
	r.invitations = append(r.invitations, invitation)
}

func withTwoRelays(t *testing.T, test func(t *testing.T, west, east *relay)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "relay.db")
		join := func(name string) *relay {
			db, err := store.Open(t.Context(), path)
			require.NoError(t, err)
			r := &relay{db: db}
			r.Cluster = cluster.New(cluster.Config{Store: db, Self: store.Relay{Name: name, Address: name + ":1"}, OnLobby: r.do, Log: slog.New(slog.DiscardHandler)})
			require.NoError(t, r.Join(r))
			r.Start()
			t.Cleanup(func() {
				r.Stop()
				_ = db.Close()
			})
			return r
		}
		west, east := join("west"), join("east")
		time.Sleep(time.Second)
		test(t, west, east)
	})
}

func (r *relay) findRoom(claim bool) cluster.Owner {
	answer := make(chan cluster.Owner, 1)
	r.do(func() { r.FindRoom("DOJO", claim, func(owner cluster.Owner) { answer <- owner }) })
	return <-answer
}

func (r *relay) claimMatch(terms referee.Terms) (owner cluster.Owner, result *cluster.Result) {
	done := make(chan struct{})
	r.do(func() {
		r.ClaimMatch(terms, func(o cluster.Owner, stored *cluster.Result) {
			owner, result = o, stored
			close(done)
		})
	})
	<-done
	return owner, result
}

func TestACodeIsOneRelaysUntilItIsGivenAwayOrReleased(t *testing.T) {
	withTwoRelays(t, func(t *testing.T, west, east *relay) {
		assert.Equal(t, cluster.Nobody, west.findRoom(false).Kind)
		assert.Equal(t, cluster.ThisRelay, west.findRoom(true).Kind)
		assert.Equal(t, cluster.Owner{Kind: cluster.OtherRelay, Address: "west:1"}, east.findRoom(true))
		west.do(func() { west.GiveRoom("DOJO", "east:1", nil) })
		assert.Equal(t, cluster.OtherRelay, west.findRoom(false).Kind)
		east.do(func() { east.ReleaseRoom("DOJO", func() bool { return true }, nil) })
		assert.Equal(t, cluster.ThisRelay, east.findRoom(false).Kind, "it was in use again")
		east.do(func() { east.ReleaseRoom("DOJO", func() bool { return false }, nil) })
		assert.Equal(t, cluster.Nobody, east.findRoom(false).Kind)
	})
}

func TestAMatchCanBeClaimedOnceItsRelaysLeaseHasRunOutAndNotOnceItHasEnded(t *testing.T) {
	withTwoRelays(t, func(t *testing.T, west, east *relay) {
		terms := referee.Terms{ID: strings.Repeat("ab", 16), Relay: "west", Date: time.Now().Unix(), Players: [2]referee.Identity{{Key: make([]byte, 32)}, {Key: make([]byte, 32)}}}
		kind := func() cluster.OwnerKind {
			owner, _ := east.claimMatch(terms)
			return owner.Kind
		}
		assert.Equal(t, cluster.OtherRelay, kind())
		require.NoError(t, west.db.Close())
		time.Sleep(1800 * time.Millisecond)
		assert.Equal(t, cluster.SilentRelay, kind())
		west.do(func() { assert.Error(t, west.Err()) })
		time.Sleep(2 * time.Second)
		assert.Equal(t, cluster.ThisRelay, kind())

		row := terms.Row()
		row.Verdict, row.Winner = store.Valid, 2
		_, err := east.db.Finish(t.Context(), row)
		require.NoError(t, err)
		_, result := east.claimMatch(terms)
		assert.Equal(t, 2, result.Match.Winner)
	})
}

func TestPlayersAtTwoRelaysGetOneInvitationToARelayThatIsNotDraining(t *testing.T) {
	withTwoRelays(t, func(t *testing.T, west, east *relay) {
		west.do(func() { west.draining = true })
		time.Sleep(2 * time.Second)
		for i, r := range []*relay{west, east} {
			entry := matchmaker.NewEntry(time.Now().Add(-time.Minute), [32]byte{byte(i)}, &wire.Hello{}, &wire.Queue{})
			entry.ID = r.Name()
			r.do(func() { r.Enqueue(entry, nil) })
		}
		time.Sleep(2 * time.Second)
		synctest.Wait()
		require.Len(t, west.invitations, 1)
		require.Len(t, east.invitations, 1)
		assert.Equal(t, matchmaker.Invitation{ID: west.invitations[0].ID, Relay: "east:1", Seat: 1 - west.invitations[0].Seat}, east.invitations[0])
		assert.True(t, west.DrainAnnounced())
		assert.Empty(t, east.OthersAvailable())
	})
}
