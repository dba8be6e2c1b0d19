// Package roster turns a folder of TOML files into the gameplay data that the simulation runs on:
// the system's constants, stages and fighters. docs/fighter-format.md describes the files.
//
// Everything is checked as it is loaded, so the simulation trusts it. Nothing changes afterwards:
// the exported fields are for reading only, and any number of goroutines may share them.
//
// Each part has a hash of its gameplay values, which two players compare before a match. A Match
// also encodes to bytes, so that a replay carries the data that it was played with.
package roster

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/internal/datafile"
)

// Roster is all the gameplay data of an assets folder. It has at least one fighter and one stage.
type Roster struct {
	system   *System
	stages   []*Stage
	fighters []*Fighter
	warnings []Problem
}

// System returns the constants that all fighters share.
func (r *Roster) System() *System { return r.system }

// Rules is the highest version of the rules that a match of this roster can have.
func (r *Roster) Rules() int {
	rules := r.system.source.format
	for _, stage := range r.stages {
		rules = max(rules, stage.source.format)
	}
	for _, fighter := range r.fighters {
		rules = max(rules, fighter.source.format)
	}
	return rules
}

// Warnings lists the data that is allowed but does nothing, by file and line.
func (r *Roster) Warnings() []Problem { return slices.Clone(r.warnings) }

// Part is a piece of gameplay data and the SHA-256 of its values.
type Part struct {
	// Name is "system constants", "stage NAME" or "fighter NAME".
	Name string
	Hash [sha256.Size]byte
}

// Fighters returns the fighters' names in alphabetical order.
func (r *Roster) Fighters() []string {
	names := make([]string, len(r.fighters))
	for i, fighter := range r.fighters {
		names[i] = fighter.Name
	}
	return names
}

// Stages returns the stages' names in alphabetical order.
func (r *Roster) Stages() []string {
	names := make([]string, len(r.stages))
	for i, stage := range r.stages {
		names[i] = stage.Name
	}
	return names
}

// Parts returns the hashes of the constants, every stage and every fighter.
func (r *Roster) Parts() []Part {
	parts := []Part{{"system constants", r.system.source.hash()}}
	for _, stage := range r.stages {
		parts = append(parts, Part{"stage " + stage.Name, stage.source.hash()})
	}
	for _, fighter := range r.fighters {
		parts = append(parts, Part{"fighter " + fighter.Name, fighter.source.hash()})
	}
	return parts
}

// Has reports whether the roster has each of the parts, with the same hash.
func (r *Roster) Has(parts []Part) bool {
	own := r.Parts()
	return !slices.ContainsFunc(parts, func(part Part) bool { return !slices.Contains(own, part) })
}

// Hash covers the names and hashes of all parts.
func (r *Roster) Hash() [sha256.Size]byte {
	var list []byte
	for _, part := range r.Parts() {
		list = fmt.Appendf(list, "%s %x\n", part.Name, part.Hash)
	}
	return sha256.Sum256(list)
}

// Match returns the data for a match. Letter case does not matter in the names.
func (r *Roster) Match(fighter1, fighter2, stage string) (*Match, error) {
	m := &Match{System: r.system}
	for side, name := range [...]string{fighter1, fighter2} {
		index, err := lookUp("fighter", name, r.Fighters())
		if err != nil {
			return nil, err
		}
		m.Fighters[side] = r.fighters[index]
	}
	index, err := lookUp("stage", stage, r.Stages())
	if err != nil {
		return nil, err
	}
	m.Stage = r.stages[index]
	return m, nil
}

func lookUp(what, name string, known []string) (int, error) {
	index := slices.Index(known, strings.ToLower(strings.TrimSpace(name)))
	if index < 0 {
		return 0, fmt.Errorf("there is no %s called %s; choose from %s", what, datafile.Quote(name), strings.Join(known, ", "))
	}
	return index, nil
}
