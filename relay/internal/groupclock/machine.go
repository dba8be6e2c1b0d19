package groupclock

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

const (
	// A machine's commands beyond this rate wait for later frames.
	commandsPerSecond = 4
	commandBurst      = 8
	// awayTime is how long a machine may send no inputs before it counts as away.
	awayTime = time.Second
)

// machine is one client's players. It outlasts the client's connection by wire.RejoinTime.
type machine struct {
	owner   Owner
	players []rollback.Player
	// joins is nil until the machine is ready, and seated is set from the frame that has them.
	joins  []rollback.Join
	seated bool

	// activeAt is when it last showed that its game is running, or was seated. Before either it is 0.
	activeAt time.Duration
	// expiresAt is when a seated machine loses its seats.
	expiresAt time.Duration

	commands    []rollback.Command
	commandRate *rate.Limiter

	mayPauseAt          time.Duration
	loadBegun, loadDone int32 // each is the frame after the one that called for the load
}

func (m *machine) active(at time.Duration) bool { return m.activeAt > 0 && at-m.activeAt <= awayTime }

func (m *machine) wantsToJoin() bool { return m.joins != nil && !m.seated }

func (c *Clock) machineOf(owner Owner) *machine {
	if index := slices.IndexFunc(c.machines, func(m *machine) bool { return m.owner == owner }); index >= 0 {
		return c.machines[index]
	}
	return nil
}

func (c *Clock) addSeat(owner Owner, player rollback.Player) *machine {
	m := c.machineOf(owner)
	if m == nil {
		m = &machine{owner: owner, commandRate: rate.NewLimiter(commandsPerSecond, commandBurst)}
		c.machines = append(c.machines, m)
	}
	m.players = append(m.players, player)
	c.seats[player].give(m)
	return m
}

// holdSeats keeps those of a resumed match for their players.
func (c *Clock) holdSeats(at time.Duration, owners []Owner) {
	for player, owner := range owners {
		if owner != (Owner{}) {
			m := c.addSeat(owner, rollback.Player(player))
			m.seated, m.expiresAt = true, at+wire.RejoinTime
			c.seats[player].last = 0
		}
	}
}

// Reserve returns the seats that the owner has, or else gives it that many of the free ones. It returns nil if
// too few are free.
func (c *Clock) Reserve(owner Owner, count int) []rollback.Player {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.machineOf(owner); m != nil {
		return m.players
	}
	var free []rollback.Player
	for player := range c.seats {
		if c.seats[player].machine == nil {
			free = append(free, rollback.Player(player))
		}
	}
	if len(free) < count {
		return nil
	}
	for _, player := range free[:count] {
		c.addSeat(owner, player)
	}
	return free[:count]
}

// SetReady has the owner's players join: on frame 0, or once it is active in a match that has started.
func (c *Clock) SetReady(owner Owner, joins []rollback.Join) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.machineOf(owner); m != nil {
		m.joins = joins
	}
}

// Release frees the owner's seats, which are Absent from the next frame.
func (c *Clock) Release(owner Owner) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.machineOf(owner); m != nil {
		c.release(m)
	}
}

func (c *Clock) release(m *machine) {
	for _, player := range m.players {
		c.seats[player].give(nil)
	}
	c.machines = slices.DeleteFunc(c.machines, func(other *machine) bool { return other == m })
	c.links = slices.DeleteFunc(c.links, func(link *Link) bool { return link.machine == m })
	if c.holds.pausedBy == m {
		c.holds.pausedBy = nil
	}
}

// dropInactive does not count the time of a pause or a load, during which a game may stand still.
func (c *Clock) dropInactive(at time.Duration) {
	for index := len(c.machines) - 1; index >= 0; index-- {
		m := c.machines[index]
		if c.holds.present == wire.HoldPause || c.holds.present == wire.HoldLoad {
			m.expiresAt = at + wire.RejoinTime
		} else if m.seated && at > m.expiresAt {
			c.release(m)
		}
	}
}

func (c *Clock) seat(at time.Duration, m *machine) []rollback.Join {
	m.seated, m.activeAt, m.expiresAt = true, at, at+wire.RejoinTime
	c.blockJoins += len(m.joins)
	return m.joins
}

// nextJoins seats at most one machine, whose seats must have been Absent on the last frame.
func (c *Clock) nextJoins(at time.Duration) []rollback.Join {
	occupied := func(player rollback.Player) bool { return c.seats[player].last != rollback.Absent }
	for _, m := range c.machines {
		if m.wantsToJoin() && m.active(at) && c.blockJoins < maxBlockJoins && !slices.ContainsFunc(m.players, occupied) {
			return c.seat(at, m)
		}
	}
	return nil
}

// nextCommands takes one from each machine in turn, and starts with another on each frame.
func (c *Clock) nextCommands(now time.Time) (commands []rollback.Command) {
	for turn := range c.machines {
		m := c.machines[(turn+int(c.closed))%len(c.machines)]
		if len(m.commands) > 0 && m.seated && len(commands) < framecodec.MaxCommands && m.commandRate.AllowN(now, 1) {
			commands, m.commands = append(commands, m.commands[0]), m.commands[1:]
		}
	}
	return commands
}

// Seat describes one.
type Seat struct {
	Owner Owner
	// Ready is set once its player wants to play, and Playing from the player's first frame.
	Ready, Playing bool
	// Active is set while the player's game is running.
	Active  bool
	Pausing bool
}

// Seats describes them all.
func (c *Clock) Seats(now time.Time) []Seat {
	c.mu.Lock()
	defer c.mu.Unlock()
	seats := make([]Seat, len(c.seats))
	for player := range c.seats {
		if m := c.seats[player].machine; m != nil {
			seats[player] = Seat{m.owner, m.seated || m.joins != nil, m.seated, m.active(c.time(now)), c.holds.pausedBy == m}
		}
	}
	return seats
}
