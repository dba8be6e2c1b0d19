package roster

import (
	"slices"

	"github.com/backstep/backstep/game/roster/internal/datafile"
	"github.com/backstep/backstep/rollback/fixed"
)

// Fighter is one character's gameplay data.
type Fighter struct {
	Name   string
	Health int32
	// Speeds are in centimetres a frame, and all positive.
	WalkForward, WalkBack         fixed.Num
	JumpForward, JumpBack, JumpUp fixed.Num
	Gravity                       fixed.Num
	// Bodies has one body for each Posture.
	Bodies [3]Body
	// Stances are names for the modes that moves switch between. Rounds start in the first.
	Stances []string
	// Moves are in alphabetical order.
	Moves []Move
	// Commands are in order of precedence.
	Commands []Command

	source source
}

// Move returns the move with a name, or NoMove.
func (f *Fighter) Move(name string) MoveID {
	return MoveID(slices.IndexFunc(f.Moves, func(move Move) bool { return move.Name == name }))
}

const firstStance = "normal"

func readFighter(t *datafile.Table, name string) *Fighter {
	t.Require("walk", "jump", "body")
	walk, jump, bodies := t.Table("walk"), t.Table("jump"), t.Table("body")
	f := &Fighter{
		Name:        name,
		Health:      t.Int("health", between(1, maxPoints)),
		WalkForward: readNum(walk, "forward", upTo(maxSpeed)),
		WalkBack:    readNum(walk, "back", upTo(maxSpeed)),
		JumpForward: readNum(jump, "forward", upTo(maxSpeed)),
		JumpBack:    readNum(jump, "back", upTo(maxSpeed)),
		JumpUp:      readNum(jump, "up", between(1, maxSpeed)),
		Gravity:     readGravity(jump),
		Stances:     []string{firstStance},
	}
	for posture, key := range postureNames() {
		bodies.Require(key)
		body := bodies.Table(key)
		body.Require("hurt", "push")
		f.Bodies[posture] = readBody(body, Body{})
	}
	for _, stance := range t.Words("stances", maxStances) {
		if checkName(t, "stances", stance) && stance != firstStance {
			f.Stances = append(f.Stances, stance)
		}
	}
	return f
}

func readBody(t *datafile.Table, body Body) Body {
	if hurt := readBoxes(t, "hurt", maxBoxes); len(hurt) > 0 {
		body.Hurt = hurt
	}
	body.Push = readBox(t, "push", body.Push)
	return body
}

// readMoves fills in the moves and commands from the top table of a moves file.
func (f *Fighter) readMoves(t *datafile.Table, system *System) {
	names := moveNames(t)
	f.Moves = make([]Move, len(names))
	readers := make([]moveReader, len(names))
	priorities := make([]int32, len(names))
	for id, name := range names {
		f.Moves[id].Name = name
		readers[id] = moveReader{table: t.Table(name), system: system, fighter: f, names: names, move: &f.Moves[id]}
		readers[id].table.Inherit("like", t)
		f.Commands = append(f.Commands, readers[id].readHead(MoveID(id))...)
		priorities[id] = readers[id].table.IntOr("priority", 0, within(100))
	}
	// A cancel into a kind needs the kinds of all moves, so timelines come second.
	for id := range readers {
		readers[id].readTimeline()
	}
	if len(f.Commands) > MaxMoves {
		t.Failf("", "the moves have %d inputs between them; the most is %d", len(f.Commands), MaxMoves)
		return
	}
	sortCommands(f.Commands, f.Moves, priorities)
	f.checkClashes(readers, priorities)
	f.checkReachable(readers)
	f.checkLoops(readers)
}

func moveNames(t *datafile.Table) []string {
	keys := slices.DeleteFunc(t.Keys(), func(key string) bool { return key == formatKey })
	if len(keys) > MaxMoves {
		t.Failf("", "there are %d moves; the most is %d", len(keys), MaxMoves)
		t.Abandon()
		return nil
	}
	if len(keys) == 0 {
		t.Failf("", "there are no moves; add one, such as [jab]")
	}
	return slices.DeleteFunc(keys, func(name string) bool {
		t.Skip(name)
		if slices.Contains(kindNames(), name) {
			t.Failf(name, "%q is a kind of move, so no move can have that name; rename it", name)
			return true
		}
		return !checkName(t, name, name)
	})
}

const nameRule = "use 1 to 32 letters, digits, _ or -, starting with a letter"

// validName keeps names safe in paths, terminals, spreadsheets and bare TOML keys.
func validName(name string) bool {
	for i, c := range []byte(name) {
		if (c < 'a' || c > 'z') && (i == 0 || (c < '0' || c > '9') && c != '_' && c != '-') {
			return false
		}
	}
	return name != "" && len(name) <= maxNameBytes
}

func checkName(t *datafile.Table, key, name string) bool {
	if !validName(name) {
		t.Failf(key, "%s cannot be a name; %s", datafile.Quote(name), nameRule)
	}
	return validName(name)
}
