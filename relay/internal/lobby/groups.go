package lobby

import (
	"maps"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/grouproom"
	"github.com/backstep/backstep/relay/internal/matchmaker"
)

// A group's room is found by up to three names: its match's id, its code, and its place in the queue. In a service they
// are claimed in the database as the codes of other rooms are. The prefixes keep them apart from those.
const (
	matchPrefix = "M:"
	codePrefix  = "G:"
	queuePrefix = "Q:"
)

// groups has all the groups' rooms of a relay.
type groups struct {
	config grouproom.Config
	byName map[string]*grouproom.Room
	// names has each room's. That of its match comes first.
	names map[*grouproom.Room][]string
	// queues has each queue's rooms by its name, and queueOf the name for each of those rooms.
	queues  map[string][]*grouproom.Room
	queueOf map[*grouproom.Room]string
	// bySeat has the room in which each key last took seats.
	bySeat map[[32]byte]*grouproom.Room
	// moving has those that are being handed to another relay.
	moving map[*grouproom.Room]bool
}

func newGroups(config grouproom.Config) groups {
	return groups{
		config: config, byName: map[string]*grouproom.Room{}, names: map[*grouproom.Room][]string{},
		queues: map[string][]*grouproom.Room{}, queueOf: map[*grouproom.Room]string{},
		bySeat: map[[32]byte]*grouproom.Room{}, moving: map[*grouproom.Room]bool{},
	}
}

// holding returns the room that has seats for that key, or nil.
func (g *groups) holding(now time.Time, key [32]byte) *grouproom.Room {
	if r := g.bySeat[key]; r != nil && g.names[r] != nil && r.Holds(now, key) {
		return r
	}
	return nil
}

// addGroup lists a room. If another has its code, as when a match is resumed late, that one keeps it.
func (l *Lobby) addGroup(r *grouproom.Room, moreNames ...string) {
	g := &l.groups
	for _, name := range append([]string{matchPrefix + r.ID(), codePrefix + r.Code()}, moreNames...) {
		if g.byName[name] == nil {
			g.byName[name], g.names[r] = r, append(g.names[r], name)
			l.claimCode(name)
		}
	}
}

// dropNames frees all of a room's but the first so many.
func (l *Lobby) dropNames(r *grouproom.Room, keep int) {
	g := &l.groups
	g.leaveQueue(r)
	names := g.names[r]
	if keep >= len(names) {
		return
	}
	g.names[r] = names[:keep]
	for _, name := range names[keep:] {
		delete(g.byName, name)
		l.releaseCode(name)
	}
}

func (l *Lobby) removeGroup(r *grouproom.Room) {
	r.Close()
	l.dropNames(r, 0)
	delete(l.groups.names, r)
	delete(l.groups.moving, r)
}

// applyGroupChanges frees the names that a room no longer answers to, and removes it if it is of no more use.
func (l *Lobby) applyGroupChanges(now time.Time, r *grouproom.Room) {
	switch {
	case r.Unused(now):
		l.removeGroup(r)
	case r.Phase() == grouproom.Ended:
		l.dropNames(r, 1)
	case r.Phase() == grouproom.Running:
		l.dropNames(r, 2)
	}
}

func (l *Lobby) sweepGroups(now time.Time, slow bool) {
	g := &l.groups
	for r := range g.names {
		r.Sweep(now)
		if slow {
			l.checkGroupOwner(r)
		}
		l.applyGroupChanges(now, r)
	}
	for name := range g.queues {
		l.sortQueue(now, name)
	}
	if slow {
		maps.DeleteFunc(g.bySeat, func(_ [32]byte, r *grouproom.Room) bool { return g.names[r] == nil })
		maps.DeleteFunc(g.bySeat, func(key [32]byte, r *grouproom.Room) bool { return l.clients[key] == nil && !r.Holds(now, key) })
	}
}

// resignGroup frees any seats that a group holds for the key, unless they are in the room to keep.
func (l *Lobby) resignGroup(key [32]byte, keep *grouproom.Room) {
	if r := l.groups.bySeat[key]; r != nil && r != keep {
		r.Resign(key)
		delete(l.groups.bySeat, key)
	}
}

// checkGroupOwner keeps a relay that was frozen or cut off from running a match that has gone on elsewhere.
func (l *Lobby) checkGroupOwner(r *grouproom.Room) {
	if !l.cluster.Shared() || l.cluster.Err() != nil || r.Phase() == grouproom.Ended || r.Stopping() {
		return
	}
	name := matchPrefix + r.ID()
	l.cluster.FindRoom(name, true, func(owner cluster.Owner) {
		if owner.Kind == cluster.OtherRelay && l.groups.byName[name] == r {
			l.evacuateGroup(r, owner.Address)
		}
		l.releaseCode(name)
	})
}

func (l *Lobby) evacuateGroup(r *grouproom.Room, address string) {
	l.config.Log.Info("group handed over", "match", r.ID())
	members := r.Members()
	l.removeGroup(r)
	for _, m := range members {
		if c := l.clientOf(m.Session); c != nil {
			l.move(c, wire.Move{Address: address})
		}
	}
}

// handOverGroups stops each group's clock at the end of a block, and then sends its members to the nearest of those relays.
func (l *Lobby) handOverGroups(now time.Time, others []string) {
	g := &l.groups
	for r, names := range g.names {
		if r.Phase() == grouproom.Ended {
			continue
		}
		r.Stop(now)
		if !r.Stopped(now) || g.moving[r] {
			continue
		}
		var latencies []matchmaker.Latency
		for _, m := range r.Members() {
			latencies = append(latencies, l.latency(l.clients[m.Session.Key]))
		}
		address, _ := matchmaker.NearestRelay(others, latencies...)
		g.moving[r] = true
		for _, name := range names[1:] {
			l.cluster.GiveRoom(name, address, nil)
		}
		l.cluster.GiveRoom(names[0], address, func(err error) {
			delete(g.moving, r)
			if err == nil && g.names[r] != nil {
				l.evacuateGroup(r, address)
			}
		})
	}
}

// inGroupMatch reports that the client is in a group's room that has more to tell it.
func inGroupMatch(c *client) bool {
	r := c.group.Room()
	return r != nil && (r.Phase() != grouproom.Ended || r.Untold())
}

// cutGroups drops the members of every running match without a word, so that they take it to the next relay.
func (l *Lobby) cutGroups(now time.Time) {
	for r := range l.groups.names {
		if r.Phase() == grouproom.Ended {
			continue
		}
		if r.Phase() == grouproom.Running && !l.cluster.Shared() { // in a service it may be live elsewhere by the time that this is stored
			l.config.Records.GroupEnded(r.Suspend(now), func() {})
		}
		members := r.Members()
		l.removeGroup(r)
		for _, m := range members {
			m.Session.Drop()
		}
	}
}

// countGroups adds to the counts.
func (l *Lobby) countGroups(counts *Counts) {
	for r := range l.groups.names {
		counts.Rooms++
		if r.Phase() == grouproom.Running {
			counts.Matches++
		}
		if r.Untold() {
			counts.Unsent++
		}
	}
}

// Close stops the goroutines of the rooms that are left. The lobby's own must have stopped.
func (l *Lobby) Close() {
	for r := range l.groups.names {
		r.Close()
	}
}
