package modsync

import (
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

// Orders never changes once it is made. A nil one has none.
type Orders struct{ all map[orderID]store.Order }

type orderID struct {
	player [32]byte
	kind   store.OrderKind
}

func newOrders(list []store.Order) *Orders {
	orders := &Orders{all: make(map[orderID]store.Order, len(list))}
	for _, order := range list {
		orders.all[orderID{order.Player, order.Kind}] = order
	}
	return orders
}

// Find minds the expiry itself, because the orders go stale while the database is away.
func (o *Orders) Find(player [32]byte, kind store.OrderKind) (order store.Order, found bool) {
	if o == nil {
		return store.Order{}, false
	}
	order, found = o.all[orderID{player, kind}]
	if !order.Expires.IsZero() && !time.Now().Before(order.Expires) {
		return store.Order{}, false
	}
	return order, found
}

func (o *Orders) forgetsMoreThan(before *Orders) bool {
	for id := range o.all {
		if _, known := before.Find(id.player, id.kind); id.kind == store.Erasure && !known {
			return true
		}
	}
	return false
}
