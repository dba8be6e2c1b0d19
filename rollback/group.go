package rollback

import "slices"

// Limits of a group, which is a match that a server clocks and that players join and leave while it runs.
const (
	MaxGroupSeats = 16
	// MaxCommandBytes bounds Command.Data and Join.Choice.
	MaxCommandBytes = 64
)

// Join is a player's taking a seat. Its name and choice are the player's own word, and may be anything.
type Join struct {
	Player Player
	// Name has at most 32 characters, and is safe to print.
	Name string
	// Choice is what the player picked beforehand, such as a character, in the game's own encoding.
	Choice []byte
}

// Command is an occasional act that does not fit in an Input, such as a purchase in a shop. Its data is the
// player's own word, and may be anything, or empty.
type Command struct {
	Player Player
	Data   []byte
}

// Standing is how a group's match ended for one seat.
type Standing struct {
	// Place is 1 for a winner, and may be shared, as by a team or by everyone in a co-op win. It is at
	// most MaxGroupSeats. 0 is no place, as in a co-op defeat.
	Place int   `json:"place,omitempty"`
	Score int64 `json:"score,omitempty"`
}

// GroupFrame is a closed frame of a group: all that the step is given for it, which nothing changes any more.
type GroupFrame struct {
	// Inputs has one for each seat. An empty seat's is Absent, and is so for at least a frame between two players.
	Inputs   []Input
	Joins    []Join
	Commands []Command
}

// groupTick is what a Tick has besides in a group.
type groupTick struct {
	inputs    [MaxGroupSeats]Input // a copy for the game, so that it cannot alter the record
	joins     []Join
	commands  []Command
	standings [MaxGroupSeats]Standing
	ranked    bool // the step has set a standing
}

// Joins returns the players whose first frame this is. Outside a group, all join on frame 0, with neither a
// name nor a choice. A player has left once their input is [Absent]. The step must not change or keep the result.
func (t *Tick) Joins() []Join {
	if t.group != nil {
		return t.group.joins
	}
	if t.Frame != 0 {
		return nil
	}
	joins := make([]Join, len(t.Inputs))
	for player := range joins {
		joins[player].Player = Player(player)
	}
	return joins
}

// Commands returns those that count on this frame, in the same order on every machine. Only a group has any. They
// are never predicted. The step must not change or keep the result.
func (t *Tick) Commands() []Command {
	if t.group == nil {
		return nil
	}
	return t.group.commands
}

// SetStanding gives a seat's place and score, which count if a group's match ends on this frame. To have them
// when it ends by its limit of frames, or because everyone has left, set them on every frame. Outside a group,
// and for a player who is not one of the seats, it does nothing.
func (t *Tick) SetStanding(player Player, standing Standing) {
	if t.group != nil && player >= 0 && int(player) < len(t.Inputs) {
		standing.Place = min(max(standing.Place, 0), MaxGroupSeats)
		t.group.standings[player], t.group.ranked = standing, true
	}
}

// Standings returns one for each seat, for code that steps a group's game without a session. If the step set
// none, the winner that it gave to End has place 1, and the other players place 2.
func (t *Tick) Standings() []Standing {
	standings := make([]Standing, len(t.Inputs))
	if t.group != nil && t.group.ranked {
		copy(standings, t.group.standings[:])
	} else if winner, _ := t.Ended(); winner >= 0 && int(winner) < len(standings) {
		for player, input := range t.Inputs {
			if input != Absent {
				standings[player].Place = 2
			}
		}
		standings[winner].Place = 1
	}
	return standings
}

// SetGroupFrame makes the tick that of a closed frame, for code that steps a group's game without a session.
// It allocates only the first time.
func (t *Tick) SetGroupFrame(frame Frame, closed GroupFrame, pass Pass) {
	group := t.group
	if group == nil {
		group = new(groupTick)
	}
	*group = groupTick{joins: slices.Clip(closed.Joins), commands: slices.Clip(closed.Commands)}
	seats := copy(group.inputs[:], closed.Inputs)
	*t = Tick{Frame: frame, Inputs: group.inputs[:seats], Pass: pass, Confirmed: true, group: group}
}
