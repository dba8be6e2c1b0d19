package online

import (
	"context"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/online/internal/lan"
)

func TestASearchListsABoundedNumberWhileTheyAnswerAndAsksNoMoreOnceStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hosts, rounds atomic.Int32
		hosts.Store(1000)
		search := startSearch(func(ctx context.Context, found func(lan.Service)) error {
			rounds.Add(1)
			for i := range hosts.Load() {
				found(lan.Service{Name: "Ann", Address: netip.AddrPortFrom(netip.MustParseAddr("10.0.0.1"), uint16(7000+i))})
			}
			<-ctx.Done()
			return nil
		})
		time.Sleep(time.Second)
		assert.Len(t, search.Found(), maxNearby)

		hosts.Store(1)
		time.Sleep(nearbyLife + searchRound)
		assert.Equal(t, []Nearby{{Name: "Ann", Address: "10.0.0.1:7000"}}, search.Found())

		search.Stop()
		synctest.Wait()
		before := rounds.Load()
		time.Sleep(time.Minute)
		assert.Equal(t, before, rounds.Load())
	})
}
