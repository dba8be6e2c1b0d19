package online

import (
	"context"
	"net"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/netplay/lan"
)

// Nearby is a relay, or a game that waits for a guest, on the local network.
type Nearby = lan.Service

// SearchLAN starts looking for the fighter's hosts and relays: see lan.StartSearch.
func SearchLAN() *lan.Search { return lan.StartSearch(fight.GameID) }

// announceHost lets SearchLAN find us until ctx ends. A socket from Options.ListenPacket may be a simulated
// one, so it is not announced.
func (f *Flow) announceHost(ctx context.Context, listening net.Addr) {
	if !f.NoLAN && f.Options.ListenPacket == nil {
		service := lan.Service{Name: f.Options.Name, Address: listening.String()}
		f.goroutines.Go(func() { lan.Announce(ctx, fight.GameID, service) })
	}
}
