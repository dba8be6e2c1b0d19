package sound

import (
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// eventNames are by fight.EventKind. A move's cue has a name of its own.
func eventNames() []string {
	return []string{
		fight.EventHit: "hit", fight.EventCounterHit: "counter_hit", fight.EventBlock: "block", fight.EventAbsorb: "absorb",
		fight.EventWhiff: "whiff", fight.EventThrow: "throw", fight.EventSlam: "throw_slam", fight.EventTech: "tech", fight.EventClash: "clash",
		fight.EventKO: "ko", fight.EventKnockdown: "knockdown", fight.EventJump: "jump", fight.EventLand: "land", fight.EventSuper: "super",
		fight.EventWallBounce: "wall_bounce", fight.EventFloorBounce: "floor_bounce", fight.EventEntityHurt: "entity_hurt",
	}
}

func strengthSuffixes() [strengths]string {
	return [...]string{"_light", "_medium", "_heavy", "_special", "_super"}
}

func hasStrength(kind fight.EventKind) bool {
	return kind == fight.EventHit || kind == fight.EventCounterHit || kind == fight.EventBlock || kind == fight.EventWhiff
}

// ForEvent returns the entry that is named for an event and its strength, or else for the event alone.
func ForEvent[T any](named map[string]T, e fight.Event) (entry T, found bool) {
	names := eventNames()
	if len(named) == 0 || int(e.Kind) >= len(names) {
		return entry, false
	}
	if entry, found = named[names[e.Kind]+strengthSuffixes()[min(e.Strength, roster.StrengthSuper)]]; found && hasStrength(e.Kind) {
		return entry, true
	}
	entry, found = named[names[e.Kind]]
	return entry, found
}

// AllEventNames returns every name that ForEvent looks for.
func AllEventNames() (all []string) {
	for kind, name := range eventNames() {
		if name != "" {
			all = append(all, name)
		}
		for _, suffix := range strengthSuffixes() {
			if hasStrength(fight.EventKind(kind)) {
				all = append(all, name+suffix)
			}
		}
	}
	return all
}

// SceneCues returns the names of the sounds that menus and rounds play.
func SceneCues() []string { return []string{CueRound, CueFight, CueMove, CueConfirm, CueBack} }

// MoveCues returns the names of the built-in sounds that a move can play.
func MoveCues() []string { return []string{"dash", "fire", "rise", "wind", "slam"} }

// Clips are sounds by name, in mono at audiofile.SampleRate.
type Clips map[string][]float32

// Set is a game's own sounds, which take the place of the built-in ones.
type Set struct {
	Shared Clips
	// Fighters have sounds for their own moves and events, which come before the shared ones.
	Fighters map[string]Clips
}

// forEvent returns an event's sound. A cue with a name that is not known gets a plain rush of air.
func (s *Set) forEvent(builtin *bank, m *roster.Match, e fight.Event) []float32 {
	var own Clips
	cue := ""
	if e.Side == 1 || e.Side == 2 {
		fighter := m.Fighters[e.Side-1]
		own = s.Fighters[fighter.Name]
		if moves := fighter.Moves; int(e.Move) < len(moves) && int(e.Sound) < len(moves[e.Move].Sounds) {
			cue = moves[e.Move].Sounds[e.Sound].Name
		}
	}
	if e.Kind == fight.EventSound {
		for _, samples := range [...][]float32{own[cue], s.Shared[cue], builtin.cues[cue], s.Shared["dash"]} {
			if samples != nil {
				return samples
			}
		}
		return builtin.cues["dash"]
	}
	for _, clips := range [...]Clips{own, s.Shared} {
		if samples, found := ForEvent(clips, e); found {
			return samples
		}
	}
	return builtin.events[e.Kind][min(e.Strength, roster.StrengthSuper)]
}
