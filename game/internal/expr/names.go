package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
)

// Subject is whose value a name means.
type Subject uint8

// The subjects. Self is the fighter or entity whose move or rule is running, and Owner is that
// entity's fighter.
const (
	Self Subject = iota
	Opponent
	Owner
	// Named is the oldest entity of the kind Ref.Entity.
	Named
)

// Value is what a name reads.
type Value uint8

// The values that both fighters and entities have.
const (
	X Value = iota
	Y
	Distance
	SpeedX
	SpeedY
	WallAhead
	WallBehind
	Airborne
	Frame
	Hitstop
	Hit
	Blocked
	DoingMove
	DoingKind
	DoingTag
	StickX

	// Those of an entity.

	Age
	Local

	// Those of a fighter. An entity reads its owner's. The first five can be assigned.

	Variable
	Health
	Meter
	Stun
	Pushback
	MaxHealth
	Combo
	ComboDamage
	Juggle
	Wins
	Crouching
	AirUses
	Incoming
	Lost
	Is
	Stance
	Held
	Pressed
	Released
	SincePress
	Holding
	SinceTap
	StickY
	Count

	// Those of the match.

	Time
	TimeLeft
	Round
	// Noise is what random draws from. It is never negative.
	Noise
)

// Ref is a resolved name.
type Ref struct {
	// Arg is an index into one of the Scope's lists. For Is it is a set of states, and for Holding
	// and SinceTap a direction. For Noise it tells one call of random from another.
	Arg     uint64
	Subject Subject
	Value   Value
	// Entity counts from 1.
	Entity uint8
}

// Scope is the names that the data has declared, in lower case.
type Scope struct {
	Variables, Moves, Kinds, Tags, Stances, Buttons, Entities []string
	// Locals has the variables of each of Entities.
	Locals [][]string
	// States are the names of StateSets.
	States    []string
	StateSets []uint64
	// SharedVariables is how many of the first Variables the opponent has too. SharedStates is how
	// many of the first States can be one's own: the others are reactions that only the opponent suffers.
	SharedVariables, SharedStates int
	// Entity is the one that Self means, counting from 1, or 0 for the fighter.
	Entity int
}

type builtin struct {
	name  string
	value Value
	// example is set if the name takes a word in brackets.
	example string
}

func builtins() []builtin {
	return []builtin{
		{"x", X, ""}, {"y", Y, ""}, {"distance", Distance, ""}, {"speed_x", SpeedX, ""}, {"speed_y", SpeedY, ""},
		{"wall_ahead", WallAhead, ""}, {"wall_behind", WallBehind, ""}, {"airborne", Airborne, ""},
		{"frame", Frame, ""}, {"hitstop", Hitstop, ""}, {"hit", Hit, ""}, {"blocked", Blocked, ""},
		{"age", Age, ""}, {"health", Health, ""}, {"meter", Meter, ""}, {"stun", Stun, ""}, {"pushback", Pushback, ""},
		{"max_health", MaxHealth, ""}, {"combo", Combo, ""}, {"combo_damage", ComboDamage, ""}, {"juggle", Juggle, ""},
		{"wins", Wins, ""}, {"crouching", Crouching, ""}, {"air_uses", AirUses, ""}, {"incoming", Incoming, ""},
		{"lost", Lost, ""}, {"stick_x", StickX, ""}, {"stick_y", StickY, ""},
		{"time", Time, ""}, {"time_left", TimeLeft, ""}, {"round", Round, ""},
		{"doing", DoingMove, "special"}, {"is", Is, "blockstun"}, {"stance", Stance, "normal"},
		{"held", Held, "BUTTON"}, {"pressed", Pressed, "BUTTON"}, {"released", Released, "BUTTON"},
		{"holding", Holding, "4"}, {"since", SincePress, "6"}, {"count", Count, "ENTITY"},
	}
}

type function struct {
	name     string
	op       operator
	operands int
}

func functions() []function {
	return []function{
		{"min", opMin, 2}, {"max", opMax, 2}, {"abs", opAbs, 1}, {"sign", opSign, 1},
		{"clamp", opClamp, 3}, {"choose", opChoose, 3}, {"random", opRandom, 1},
	}
}

// Words returns every word that the language gives a meaning, which data therefore cannot declare.
func Words() []string {
	words := []string{"opponent", "owner", "self", "and", "or", "not", "true", "false"}
	for _, b := range builtins() {
		words = append(words, b.name)
	}
	for _, f := range functions() {
		words = append(words, f.name)
	}
	return words
}

func unknown(what, word string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("there is no %s called %s; none is declared", what, datafile.Quote(word))
	}
	return fmt.Errorf("there is no %s called %s; %s", what, datafile.Quote(word), datafile.Suggest(word, known))
}

// subject resolves the word before a dot.
func (s *Scope) subject(word string) (Ref, error) {
	switch index := slices.Index(s.Entities, word); {
	case word == "self":
		return Ref{}, nil
	case word == "opponent":
		return Ref{Subject: Opponent}, nil
	case word == "owner" && s.Entity == 0:
		return Ref{}, fmt.Errorf("only an entity has an owner; remove %q", "owner.")
	case word == "owner":
		return Ref{Subject: Owner}, nil
	case index >= 0:
		return Ref{Subject: Named, Entity: uint8(index + 1)}, nil
	}
	return Ref{}, unknown("fighter or entity", word, append([]string{"opponent", "owner"}, s.Entities...))
}

// entityOf returns the entity that a subject means, counting from 1, or 0 for a fighter.
func (s *Scope) entityOf(subject Ref) int {
	if subject.Subject == Self {
		return s.Entity
	}
	return int(subject.Entity)
}

// value resolves a name of a subject. If it takes a word in brackets, example is one.
func (s *Scope) value(ref Ref, name string) (_ Ref, example string, err error) {
	var locals []string
	if entity := s.entityOf(ref); entity > 0 {
		locals = s.Locals[entity-1]
	}
	all := builtins()
	if index := slices.Index(locals, name); index >= 0 {
		ref.Value, ref.Arg = Local, uint64(index)
	} else if index := slices.Index(s.Variables, name); index >= 0 {
		ref.Value, ref.Arg = Variable, uint64(index)
	} else if index := slices.IndexFunc(all, func(b builtin) bool { return b.name == name }); index >= 0 {
		ref.Value, example = all[index].value, all[index].example
	} else {
		return ref, "", unknown("value", name, slices.Concat(locals, s.Variables, Words()))
	}
	switch {
	case ref.Value == Age && s.entityOf(ref) == 0:
		err = errors.New("only an entity has an age; for a fighter, use frame or time")
	case ref.Subject == Named && ref.Value >= Variable:
		err = fmt.Errorf("%s is not an entity's own; write it with nothing before it", name)
	case ref.Subject == Opponent && ref.Value == Variable && int(ref.Arg) >= s.SharedVariables:
		err = fmt.Errorf("the opponent may not have %s; declare it in a mechanic, which gives it to every fighter", name)
	case ref.Subject == Opponent && (ref.Value == Stance || ref.Value == Count):
		err = fmt.Errorf("%s cannot be asked of the opponent, who may be any fighter", name)
	}
	return ref, example, err
}

// argument resolves the word in a name's brackets.
func (s *Scope) argument(ref Ref, word string) (Ref, error) {
	what, known := "button", s.Buttons
	if ref.Value == SincePress && word != "" && isDigit(word[0]) {
		ref.Value = SinceTap
	}
	switch ref.Value {
	case DoingMove:
		return s.doing(ref, word)
	case Is:
		what, known = "state", s.States
		if ref.Subject != Opponent {
			known = known[:s.SharedStates]
		}
	case Stance:
		what, known = "stance", s.Stances
	case Count:
		what, known = "entity", s.Entities
	case Holding, SinceTap:
		if len(word) != 1 || word[0] < '1' || word[0] > '9' {
			return ref, fmt.Errorf("%s is not a direction; use 1 to 9, where 4 is back and 6 forward", datafile.Quote(word))
		}
		ref.Arg = uint64(word[0] - '0')
		return ref, nil
	}
	index := slices.Index(known, word)
	if index < 0 {
		return ref, unknown(what, word, known)
	}
	ref.Arg = uint64(index)
	if ref.Value == Is {
		ref.Arg = s.StateSets[index]
	}
	return ref, nil
}

func (s *Scope) doing(ref Ref, word string) (Ref, error) {
	if index := slices.Index(s.Kinds, word); index >= 0 {
		ref.Value, ref.Arg = DoingKind, uint64(index)
	} else if index := slices.Index(s.Tags, word); index >= 0 {
		ref.Value, ref.Arg = DoingTag, uint64(index)
	} else if ref.Subject == Opponent {
		return ref, unknown("kind or tag", word, slices.Concat(s.Kinds, s.Tags))
	} else if index := slices.Index(s.Moves, word); index >= 0 {
		ref.Arg = uint64(index)
	} else {
		return ref, unknown("move, kind or tag", word, slices.Concat(s.Kinds, s.Tags, s.Moves))
	}
	return ref, nil
}

func (r Ref) assignable() bool { return r.Value >= Local && r.Value <= Pushback }
