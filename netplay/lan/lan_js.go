package lan

import (
	"context"
	"net/netip"
)

// respond returns at once: a page cannot listen.
func respond(context.Context, string, Service, netip.AddrPort) {}

// browse gives errNoNetwork: a page cannot send multicast.
func browse(context.Context, string, func(Service)) error { return errNoNetwork }
