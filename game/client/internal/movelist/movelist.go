// Package movelist works out a fighter's move list from their data: which moves are versions of one, and what a
// player should know about each.
package movelist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/framedata"
	"github.com/backstep/backstep/game/roster"
)

// Entry is a line of the list: a move, or the versions of a special.
type Entry struct {
	Name     string
	Versions []Version
}

// Version is one move.
type Version struct {
	Name string
	Move *roster.Move
	// Commands have the shortcuts last.
	Commands []roster.Command
	// Notes are sentences about it.
	Notes string
}

// New lists every move of a side's fighter that has an input, with those that a player could not guess first. Look
// gives the moves' names and descriptions.
func New(m *roster.Match, side int, look *art.Fighter) (entries []Entry) {
	f := m.Fighters[side]
	for _, version := range versions(f, look.MoveName) {
		at := slices.IndexFunc(entries, func(e Entry) bool { return e.includes(&version) })
		if at < 0 {
			entries = append(entries, Entry{Name: version.Name, Versions: []Version{version}})
			continue
		}
		entries[at].Name = sharedWords(entries[at].Name, version.Name)
		entries[at].Versions = append(entries[at].Versions, version)
	}
	mirror := *m
	mirror.Fighters = [2]*roster.Fighter{f, f}
	about := describer{m.System, f, entries, look, framedata.Measure(&mirror)}
	for _, entry := range entries {
		for i := range entry.Versions {
			entry.Versions[i].Notes = about.notes(entry.Versions[i].Move)
		}
	}
	return entries
}

func versions(f *roster.Fighter, name func(string) string) (all []Version) {
	for id := range f.Moves {
		version := Version{Name: name(f.Moves[id].Name), Move: &f.Moves[id]}
		for _, shortcut := range [...]bool{false, true} {
			for _, command := range f.Commands {
				if int(command.Move) == id && command.Shortcut() == shortcut {
					version.Commands = append(version.Commands, command)
				}
			}
		}
		if len(version.Commands) > 0 {
			all = append(all, version)
		}
	}
	slices.SortStableFunc(all, func(a, b Version) int {
		one, two := &a.Commands[0], &b.Commands[0]
		return cmp.Or(a.rank()-b.rank(), int(a.Move.Posture)-int(b.Move.Posture), one.Presses()-two.Presses(), int(one.Buttons)-int(two.Buttons))
	})
	return all
}

func (v *Version) rank() int {
	motion := v.Commands[0].Motion
	guessed := len(motion) == 0 || len(motion) == 1 && (motion[0] == 5 || motion[0] == 2)
	special := v.Move.Kind == roster.Special
	return slices.Index([]bool{
		v.Move.Kind == roster.Super, special && v.Move.StartsFreely(), special, v.Move.Throw != nil,
		v.Move.Kind == roster.Normal && !guessed, v.Move.Kind == roster.Movement, true,
	}, true)
}

// includes reports whether a move is a version of the entry's: it has the same motion, and a word of its name.
// Normals share a direction without being versions of each other.
func (e *Entry) includes(v *Version) bool {
	first := &e.Versions[0]
	one, two := &first.Commands[0], &v.Commands[0]
	hasVersions := len(one.Motion) > 1 || v.Move.Kind == roster.Special
	return hasVersions && slices.Equal(one.Motion, two.Motion) && one.Air == two.Air && one.Charge == two.Charge &&
		first.rank() == v.rank() && sharedWords(e.Name, v.Name) != ""
}

func sharedWords(a, b string) string {
	other := strings.Fields(b)
	return strings.Join(slices.DeleteFunc(strings.Fields(a), func(word string) bool { return !slices.Contains(other, word) }), " ")
}

// Summary is the entry's input on one line: the first version's, with each single button that another version takes.
func (e *Entry) Summary() roster.Command {
	summary := e.Versions[0].Commands[0]
	for _, version := range e.Versions {
		if c := &version.Commands[0]; !c.Chord && !summary.Chord {
			summary.Buttons |= c.Buttons
		}
	}
	return summary
}
