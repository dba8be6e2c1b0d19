package relay

import (
	"context"

	"github.com/backstep/backstep/netplay"
)

// ShareKey returns the key for every relay of a service: the first that any of them proposed.
func (a *Archive) ShareKey(ctx context.Context, proposed netplay.Key) (netplay.Key, error) {
	return a.store.ServiceKey(ctx, proposed)
}
