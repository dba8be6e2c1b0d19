package art

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/roster"
)

// review collects what is allowed but does nothing, which is most often a misspelt name.
type review struct{ warnings []string }

// Review lists the names in the art that nothing in the gameplay data has, and the sounds that are missing.
func (l *Library) Review(content *roster.Roster) []string {
	var r review
	var everyone names
	var fighters []*roster.Fighter
	for _, name := range content.Fighters() {
		match, _ := content.Match(name, name, content.Stages()[0]) // its own names
		fighters = append(fighters, match.Fighters[0])
		everyone.add(match.Fighters[0])
	}
	everyone.reactionPoses = slices.Compact(slices.Sorted(slices.Values(everyone.reactionPoses)))
	for _, data := range fighters {
		name := data.Name
		var own names
		own.add(data)
		own.reactionPoses = everyone.reactionPoses // any opponent's can befall them
		if f := l.files["fighters/"+name+"/art.toml"]; f != nil {
			r.fighter(f, l.Fighter(name), l.sharedFighter, &own)
			r.bodies(f, l.Fighter(name), content.Fighters())
		}
		r.cues(data, l.Sounds)
	}
	if f := l.files[themeName]; f != nil {
		r.keys(f, "gauge", append(everyone.gauges, HealthGauge, MeterGauge), "no variable of this name has a gauge")
		r.keys(f, "button", strings.Fields(strings.ToLower(strings.Join(content.System().ButtonNames(), " "))), "the game has no such button")
	}
	played := slices.Concat(everyone.cues, sound.AllEventNames(), sound.SceneCues())
	for _, file := range l.soundFiles {
		if !slices.Contains(played, soundName(file)) {
			r.warn("%s: nothing plays this sound; %s", file, suggest(soundName(file), played))
		}
	}
	return r.warnings
}

func (r *review) warn(format string, args ...any) {
	if len(r.warnings) < datafile.MaxProblems {
		r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
	}
}

// names are those of fighters' gameplay data.
type names struct{ moves, projectiles, entities, gauges, cues, reactionPoses []string }

func (n *names) add(data *roster.Fighter) {
	for i := range data.Moves {
		move := &data.Moves[i]
		n.moves = append(n.moves, move.Name)
		if len(move.Projectiles) > 0 {
			n.projectiles = append(n.projectiles, move.Name)
		}
		for _, cue := range move.Sounds {
			n.cues = append(n.cues, cue.Name)
		}
	}
	for i := range data.Reactions {
		n.reactionPoses = append(n.reactionPoses, ReactionPrefix+data.Reactions[i].Name)
	}
	for i := range data.Entities {
		n.entities = append(n.entities, data.Entities[i].Name)
	}
	for _, variable := range data.Variables {
		if variable.Gauge != roster.NoGauge {
			n.gauges = append(n.gauges, variable.Name)
		}
	}
}

func suggest(word string, known []string) string {
	if len(known) == 0 {
		return "remove it"
	}
	return datafile.Suggest(word, slices.Compact(slices.Sorted(slices.Values(known))))
}

// keys warns of each key of a file's table that is not among those used.
func (r *review) keys(f *file, table string, used []string, problem string) {
	if node, set := f.root.Find(table); set {
		for name, value := range sorted(node.Fields) {
			if !slices.Contains(used, name) && len(r.warnings) < datafile.MaxProblems {
				r.warn("%s:%d: %s.%.80s: %s; %s", f.name, value.Line, table, name, problem, suggest(name, used))
			}
		}
	}
}

func (r *review) fighter(f *file, look, shared *Fighter, data *names) {
	const noMove = "the fighter has no such move"
	r.keys(f, "move", slices.AppendSeq(slices.Concat(data.moves, f.usedMoves), maps.Keys(shared.Moves)), noMove)
	r.keys(f, "names", data.moves, noMove)
	r.keys(f, "descriptions", data.moves, noMove)
	r.keys(f, "effect", slices.AppendSeq(slices.Concat(data.moves, f.usedMoves, f.usedEffects, data.reactionPoses), maps.Keys(shared.Effects)), noMove)
	r.keys(f, "projectile", slices.Concat(data.projectiles, f.usedMoves), "no move of this name has a projectile")
	r.keys(f, "entity", data.entities, "the fighter has no such entity")

	poses := slices.AppendSeq(slices.Concat(f.usedPoses, data.reactionPoses), maps.Keys(shared.Poses))
	r.keys(f, "pose", poses, "no move or pose uses it")
	colours := slices.AppendSeq(slices.Clone(f.usedColours), maps.Keys(shared.Palettes[0]))
	for _, pieces := range look.Pieces {
		for i := range pieces {
			colours = append(colours, pieces[i].Colour)
		}
	}
	r.keys(f, "palette", colours, "nothing has this colour")
}

func (r *review) cues(data *roster.Fighter, sounds *sound.Set) {
	known := slices.AppendSeq(slices.AppendSeq(sound.MoveCues(), maps.Keys(sounds.Shared)), maps.Keys(sounds.Fighters[data.Name]))
	for i := range data.Moves {
		for _, cue := range data.Moves[i].Sounds {
			if !slices.Contains(known, cue.Name) && len(r.warnings) < datafile.MaxProblems {
				r.warn("fighters/%s/moves.toml: %s: there is no sounds/%s.wav, so it sounds as dash; %s", data.Name, data.Moves[i].Name, cue.Name, suggest(cue.Name, known))
			}
		}
	}
}

func (r *review) bodies(f *file, look *Fighter, fighters []string) {
	for name, entity := range sorted(look.Entities) {
		if at, set := f.root.Find("entity." + name + ".fighter"); set && !slices.Contains(fighters, entity.Fighter) {
			r.warn("%s:%d: entity.%.80s: there is no fighter %.40q; %s", f.name, at.Line, name, entity.Fighter, suggest(entity.Fighter, fighters))
		}
	}
}
