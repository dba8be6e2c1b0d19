package roster

import (
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/rollback/fixed"
)

// System is the constants that all fighters share. Times are in frames.
type System struct {
	Round  RoundRules
	Input  InputRules
	Arena  ArenaRules
	Combat CombatRules
	Throw  ThrowRules
	// Buttons are in the order of their bits.
	Buttons []Button

	// tags are names for groups of moves, and mechanics those of the mechanic files in use.
	tags, mechanics []string
	strengths       [strengthCount]Effect
	source          source
}

// RoundRules say how long rounds and matches last.
type RoundRules struct {
	Wins, Seconds, Intro, Outro int32
	// SlowKO is how much of the outro runs at half speed after a knockout.
	SlowKO int32
}

// InputRules say how forgiving the controls are.
type InputRules struct {
	Buffer, MotionStep, Charge int32
	// Chord is how far apart two presses may be and still count as together.
	Chord int32
	// ShortcutPercent scales the damage of a move that was started with the Special button.
	ShortcutPercent int32
}

// ArenaRules are the camera's walls and the timing of jumps.
type ArenaRules struct {
	// View is the width that the camera shows. Fighters stay Margin inside it.
	View, Margin, Ceiling fixed.Num
	Prejump, Landing      int32
}

// CombatRules say what hits do, beyond each one's own Effect.
type CombatRules struct {
	MaxMeter int32
	// Scaling is the percentage of damage for each hit of a combo. The last entry repeats.
	Scaling                     []int32
	CounterPercent, CounterStun int32
	JuggleLimit, ComboLimit     int32
	Knockdown, Rise             int32
	// AirHit and KO are the launches of hits that have none: on a jumping fighter, and the last.
	AirHit, KO Vec
	// Gravity pulls launched fighters, so that a combo works on all of them alike.
	Gravity fixed.Num

	limbLinger int32
}

// ThrowRules say when throws fail.
type ThrowRules struct {
	TechWindow, TechRecovery, Immunity int32
	TechPushback                       fixed.Num
}

// Stage is the floor that a match is fought on. Its middle is at X 0.
type Stage struct {
	Name string
	// Width is from wall to wall, and Start is the distance between the fighters as a round begins.
	Width, Start fixed.Num

	source source
}

func readSystem(t *datafile.Table) *System {
	t.Require("round", "input", "arena", "combat", "throw", "strength")
	system := &System{
		Round:   readRoundRules(t.Table("round")),
		Input:   readInputRules(t.Table("input")),
		Arena:   readArenaRules(t.Table("arena")),
		Combat:  readCombatRules(t.Table("combat")),
		Throw:   readThrowRules(t.Table("throw")),
		Buttons: readButtons(t),
	}
	if t.Since(2, "tags", "mechanics") {
		system.tags = slices.DeleteFunc(t.Words("tags", maxTags), func(tag string) bool {
			if slices.Contains(kindNames(), tag) {
				t.Failf("tags", "%q is a kind of move, so no tag can have that name; remove it", tag)
			}
			return !checkName(t, "tags", tag)
		})
		system.mechanics = slices.DeleteFunc(t.List("mechanics", maxMechanics), func(name string) bool { return !checkName(t, "mechanics", name) })
	}
	strengths := t.Table("strength")
	for strength, name := range strengthNames() {
		strengths.Require(name)
		preset := strengths.Table(name)
		preset.Require("hitstop", "hitstun", "blockstun", "pushback")
		system.strengths[strength] = readImpact(preset, Effect{Strength: Strength(strength)}, preset.Override)
	}
	return system
}

func readRoundRules(t *datafile.Table) RoundRules {
	return RoundRules{
		Wins:    t.Int("wins", between(1, 9)),
		Seconds: t.Int("seconds", between(1, 999)),
		Intro:   t.Int("intro", between(1, maxFrames)),
		Outro:   t.Int("outro", between(1, maxFrames)),
		SlowKO:  t.Int("slow_ko", upTo(maxFrames)),
	}
}

func readInputRules(t *datafile.Table) InputRules {
	return InputRules{
		Buffer:          t.Int("buffer", upTo(30)),
		MotionStep:      t.Int("motion_step", between(2, 60)),
		Charge:          t.Int("charge", between(1, 240)),
		Chord:           t.Int("chord", upTo(10)),
		ShortcutPercent: t.Int("shortcut_percent", upTo(100)),
	}
}

func readArenaRules(t *datafile.Table) ArenaRules {
	return ArenaRules{
		View:    readNum(t, "view", between(400, maxDistance)),
		Margin:  readNum(t, "margin", upTo(100)),
		Ceiling: readNum(t, "ceiling", between(100, maxDistance)),
		Prejump: t.Int("prejump", between(1, 60)),
		Landing: t.Int("landing", between(1, 60)),
	}
}

func readCombatRules(t *datafile.Table) CombatRules {
	t.Require("air_hit", "ko")
	rules := CombatRules{
		MaxMeter:       t.Int("max_meter", between(1, maxPoints)),
		Scaling:        t.Ints("scaling", maxHits, upTo(100)),
		CounterPercent: t.Int("counter_percent", between(100, maxPercent)),
		CounterStun:    t.Int("counter_stun", upTo(60)),
		JuggleLimit:    t.Int("juggle_limit", upTo(maxHits)),
		ComboLimit:     t.Int("combo_limit", between(1, maxHits)),
		Knockdown:      t.Int("knockdown", between(1, maxFrames)),
		Rise:           t.Int("rise", between(1, maxFrames)),
		AirHit:         readLaunch(t, "air_hit"),
		KO:             readLaunch(t, "ko"),
		Gravity:        readGravity(t),
		limbLinger:     t.Int("limb_linger", upTo(60)),
	}
	if len(rules.Scaling) == 0 {
		t.Failf("scaling", "scaling needs at least one percentage, such as scaling = [100, 80]")
	}
	return rules
}

func readThrowRules(t *datafile.Table) ThrowRules {
	return ThrowRules{
		TechWindow:   t.Int("tech_window", upTo(60)),
		TechRecovery: t.Int("tech_recovery", between(1, maxFrames)),
		Immunity:     t.Int("immunity", upTo(60)),
		TechPushback: readNum(t, "tech_pushback", upTo(maxDistance)),
	}
}

func readGravity(t *datafile.Table) fixed.Num {
	gravity := readNum(t, "gravity", upTo(10))
	if gravity < fixed.One/8 {
		t.Failf("gravity", "gravity is %v; use at least 0.125, so that what goes up comes down", gravity)
	}
	return gravity
}

func readStage(t *datafile.Table, name string) *Stage {
	return &Stage{
		Name:  name,
		Width: readNum(t, "width", between(400, maxStageWidth)),
		Start: readNum(t, "start", between(1, maxDistance)),
	}
}

// checkFit reports a stage that the system's camera cannot work in.
func (s *Stage) checkFit(t *datafile.Table, arena ArenaRules) {
	if s.Width < arena.View {
		t.Failf("width", "width is %v; use at least the camera's view, %v", s.Width, arena.View)
	}
	if room := arena.View - 2*arena.Margin; s.Start > room {
		t.Failf("start", "start is %v; use at most %v, so that both fighters are in view", s.Start, room)
	}
}
