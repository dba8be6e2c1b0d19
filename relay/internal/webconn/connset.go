package webconn

import (
	"cmp"
	"net/netip"
	"slices"
)

// connSet has connections by the address that they count for.
type connSet struct {
	bySource map[netip.Prefix][]*conn
	total    int
}

func newConnSet() connSet { return connSet{bySource: map[netip.Prefix][]*conn{}} }

func (s *connSet) add(c *conn) {
	s.bySource[c.source] = append(s.bySource[c.source], c)
	s.total++
}

// remove reports whether the set had it.
func (s *connSet) remove(c *conn) bool {
	same := s.bySource[c.source]
	at := slices.Index(same, c)
	if at < 0 {
		return false
	}
	s.total--
	s.bySource[c.source] = slices.Delete(same, at, at+1)
	if len(same) == 1 {
		delete(s.bySource, c.source)
	}
	return true
}

// largest returns the connections of the address that has most.
func (s *connSet) largest() (most []*conn) {
	for _, same := range s.bySource {
		if len(same) > len(most) {
			most = same
		}
	}
	return most
}

func stillestOf(conns []*conn) *conn {
	return slices.MinFunc(conns, func(a, b *conn) int { return cmp.Compare(a.lastEvent.Load(), b.lastEvent.Load()) })
}
