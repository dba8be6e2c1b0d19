package lan

import (
	"context"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestASearchListsABoundedNumberWhileTheyAnswerAndAsksNoMoreOnceStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hosts, rounds atomic.Int32
		hosts.Store(1000)
		search := startSearch(func(ctx context.Context, found func(Service)) error {
			rounds.Add(1)
			for i := range hosts.Load() {
				found(Service{Name: "Ann", Address: netip.AddrPortFrom(netip.MustParseAddr("10.0.0.1"), uint16(7000+i)).String()})
			}
			<-ctx.Done()
			return nil
		})
		time.Sleep(time.Second)
		assert.Len(t, search.Found(), maxServices)

		hosts.Store(1)
		time.Sleep(serviceLife + searchRound)
		assert.Equal(t, []Service{{Name: "Ann", Address: "10.0.0.1:7000"}}, search.Found())

		search.Stop()
		synctest.Wait()
		before := rounds.Load()
		time.Sleep(time.Minute)
		assert.Equal(t, before, rounds.Load())
	})
}
