package synctest

import (
	"cmp"
	"slices"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/framecodec"
)

const (
	// phaseFrames is how long a random group keeps filling, changing or emptying.
	phaseFrames = 240
	// One frame in commandOdds has commands.
	commandOdds = 20
)

// GroupOptions describes a random group. The zero value has 16 seats.
type GroupOptions struct {
	Seed uint64
	// Seats is from 1 to rollback.MaxGroupSeats; 0 stands for the most.
	Seats int
	// MinPlayers is the fewest who are seated on any frame. With 0, every seat may be empty after frame 0.
	MinPlayers int
	// Choices and Commands are those that the game understands. One in four is random bytes instead, as a
	// player could send, and all are if a list is empty.
	Choices, Commands [][]byte
}

// RandomGroup returns players who join, leave and send commands, for Config.Group. By turns the group fills up,
// changes quickly and empties. The same options give the same frames on every platform.
func RandomGroup(options GroupOptions) GroupFrames {
	// One seat too many is enough for the test to refuse the number.
	options.Seats = min(max(cmp.Or(options.Seats, rollback.MaxGroupSeats), 0), rollback.MaxGroupSeats+1)
	var group randomGroup
	return func(frame rollback.Frame) (closed rollback.GroupFrame) {
		if group.seats == nil || frame < group.frame {
			group = randomGroup{GroupOptions: options, random: generator(options.Seed), seats: slices.Repeat([]rollback.Input{rollback.Absent}, options.Seats)}
		}
		for group.frame <= frame && options.Seats > 0 {
			closed = group.next()
		}
		return closed
	}
}

type randomGroup struct {
	GroupOptions
	random fixed.Rand
	frame  rollback.Frame   // the next
	seats  []rollback.Input // 0 or Absent
}

func (g *randomGroup) next() (closed rollback.GroupFrame) {
	// On a frame, one empty seat in so many is taken, and one player in so many leaves.
	odds := []struct{ join, leave int }{{30, 2000}, {10, 30}, {600, 40}}[g.frame/phaseFrames%3]
	if g.frame == 0 {
		odds.join = 2
	}
	first := g.random.IntN(g.Seats)
	for i := range g.Seats {
		seat, players := (first+i)%g.Seats, len(g.seated())
		switch empty := g.seats[seat] == rollback.Absent; {
		case empty && (g.random.IntN(odds.join) == 0 || g.frame == 0 && players < max(g.MinPlayers, 1)):
			g.seats[seat] = 0
			closed.Joins = append(closed.Joins, rollback.Join{Player: rollback.Player(seat), Name: g.name(), Choice: g.pick(g.Choices)})
		case !empty && g.random.IntN(odds.leave) == 0 && players > g.MinPlayers:
			g.seats[seat] = rollback.Absent
		}
	}
	slices.SortFunc(closed.Joins, func(a, b rollback.Join) int { return cmp.Compare(a.Player, b.Player) })
	if players := g.seated(); len(players) > 0 && g.random.IntN(commandOdds) == 0 {
		for range 1 + g.random.IntN(framecodec.MaxCommands) {
			closed.Commands = append(closed.Commands, rollback.Command{Player: players[g.random.IntN(len(players))], Data: g.pick(g.Commands)})
		}
	}
	g.frame++
	closed.Inputs = slices.Clone(g.seats)
	return closed
}

func (g *randomGroup) seated() (players []rollback.Player) {
	for seat, input := range g.seats {
		if input != rollback.Absent {
			players = append(players, rollback.Player(seat))
		}
	}
	return players
}

// name may be empty, or as many bytes as a name can be.
func (g *randomGroup) name() string {
	names := []string{"Ada", "Tomás", "美香", "", string(slices.Repeat([]rune{'🎮'}, framecodec.MaxNameRunes))}
	return names[g.random.IntN(len(names))]
}

func (g *randomGroup) pick(known [][]byte) (data []byte) {
	if len(known) > 0 && g.random.IntN(4) > 0 {
		return known[g.random.IntN(len(known))]
	}
	// Short data and small bytes reach more of a game than others.
	for range g.random.IntN(rollback.MaxCommandBytes>>g.random.IntN(7) + 1) {
		data = append(data, byte(g.random.IntN(256)>>g.random.IntN(8)))
	}
	return data
}
