package lan

import "context"

// Announce returns at once: a page cannot listen.
func Announce(context.Context, Service) {}

// Browse gives ErrNoNetwork: a page cannot send multicast.
func Browse(context.Context, func(Service)) error { return ErrNoNetwork }
