package roster

import (
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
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

	// Variables, Reactions and Entities begin with those of the mechanics, which are the same for
	// every fighter of a game.
	Variables []Variable
	Reactions []Reaction
	Entities  []Entity
	// Rules run in order, and Blocks are tried in order.
	Rules     []Rule
	Blocks    []Block
	Modifiers []Modifier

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
