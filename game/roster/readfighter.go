package roster

import (
	"maps"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/internal/expr"
)

// fighterReader reads all of a fighter but the body: what the mechanics give them, and then their
// own. It collects every name first, so that anything may name anything else.
type fighterReader struct {
	system  *System
	fighter *Fighter
	scope   expr.Scope

	// reactions are names. The first sharedReactions come from mechanics.
	reactions       []string
	sharedReactions int
	// The tables of what is declared, in the order of the names.
	variableTables, reactionTables, entityTables []declared
	moves                                        []moveReader

	// terms is the size of the expressions so far. The rest say what has been used, for the checks.
	terms         int
	branched      Set
	read, changed [MaxVariables]bool
	caused        [MaxReactions]bool
	spawned       [maxEntityKinds]bool
}

type declared struct {
	*datafile.Table
	// shared is set if it is in a mechanic.
	shared bool
}

// readParts fills in a fighter from the top tables of the mechanics, fighter.toml and moves.toml.
// Either of the last two may be nil.
func readParts(f *Fighter, system *System, mechanics []*datafile.Table, body, moves *datafile.Table) *fighterReader {
	r := &fighterReader{system: system, fighter: f}
	r.scope = expr.Scope{Kinds: kindNames(), Tags: system.tags, Stances: f.Stances, Buttons: system.buttonWords()}
	for _, t := range mechanics {
		r.declare(t, true)
	}
	r.scope.SharedVariables, r.sharedReactions = len(r.scope.Variables), len(r.reactions)
	files := mechanics
	if body != nil && body.Since(2, "variable", "reaction", "entity", "rule", "modifier", "block") {
		r.declare(body, false)
		files = append(slices.Clip(files), body)
	}
	r.declareStates()
	r.declareMoves(mechanics, moves)

	r.readDeclared()
	for _, t := range files {
		r.readRules(t)
	}
	r.checkFrameCost(files)
	r.readMoves(moves)
	return r
}

// declare collects the names of a file's variables, reactions and entities.
func (r *fighterReader) declare(t *datafile.Table, shared bool) {
	s := &r.scope
	group := func(key string, limit int, names *[]string, tables *[]declared, valid func(*datafile.Table, string) bool) {
		if !t.Has(key) {
			return
		}
		entries := t.Table(key)
		for _, name := range entries.Keys() {
			if len(*names) == limit {
				entries.Failf(name, "a fighter may have %d of [%s.NAME], with those of the mechanics; remove some", limit, key)
				entries.Abandon()
				return
			}
			if entries.Skip(name); valid(entries, name) {
				*names, *tables = append(*names, name), append(*tables, declared{entries.Entry(name), shared})
			}
		}
	}
	identifier := func(t *datafile.Table, name string) bool {
		return validIdentifier(t, name, name, slices.Concat(s.Variables, s.Entities, slices.Concat(s.Locals...)))
	}
	group("variable", MaxVariables, &s.Variables, &r.variableTables, identifier)
	group("entity", maxEntityKinds, &s.Entities, &r.entityTables, identifier)
	group("reaction", MaxReactions, &r.reactions, &r.reactionTables, func(t *datafile.Table, name string) bool {
		if states, _ := actionStates(); slices.Contains(states, name) || slices.Contains(r.reactions, name) {
			t.Failf(name, "%q is already a state, or a reaction of a mechanic; choose another name", name)
			return false
		}
		return checkName(t, name, name)
	})
	for _, entity := range r.entityTables[len(s.Locals):] {
		s.Locals = append(s.Locals, slices.DeleteFunc(entity.Words("variables", MaxEntityVariables), func(name string) bool {
			return !validIdentifier(entity.Table, "variables", name, slices.Concat(s.Variables, s.Entities))
		}))
	}
}

func (r *fighterReader) declareStates() {
	names, sets := actionStates()
	r.scope.SharedStates = len(names) + r.sharedReactions
	r.scope.States = slices.Concat(names, r.reactions)
	for _, set := range sets {
		r.scope.StateSets = append(r.scope.StateSets, uint64(set))
	}
	for index := range r.reactions {
		r.scope.StateSets = append(r.scope.StateSets, 1<<(reactionBits+index))
	}
}

// declareMoves collects the moves. A fighter's own takes the place of a mechanic's of the same name.
func (r *fighterReader) declareMoves(mechanics []*datafile.Table, own *datafile.Table) {
	groups := map[string]declared{}
	for _, mechanic := range mechanics {
		if !mechanic.Has("move") {
			continue
		}
		group := mechanic.Table("move")
		for _, name := range r.moveNames(group, group.Keys()) {
			if _, taken := groups[name]; taken {
				group.Failf(name, "another mechanic has a move called %s; rename one", name)
			}
			groups[name] = declared{group, true}
		}
	}
	if own != nil {
		keys := slices.DeleteFunc(own.Keys(), func(key string) bool { return key == datafile.FormatKey })
		if len(keys) == 0 {
			own.Failf("", "there are no moves; add one, such as [jab]")
		}
		for _, name := range r.moveNames(own, keys) {
			groups[name] = declared{own, false}
		}
	}
	names := slices.Sorted(maps.Keys(groups))
	if len(names) > MaxMoves {
		last := names[len(names)-1]
		groups[last].Failf(last, "with the mechanics there are %d moves; the most is %d", len(names), MaxMoves)
		names = names[:MaxMoves]
	}
	r.scope.Moves = names
	r.fighter.Moves = make([]Move, len(names))
	for id, name := range names {
		move, t := &r.fighter.Moves[id], groups[name].Entry(name)
		t.Inherit("like", groups[name].Table)
		move.Name = name
		if t.Since(2, "entity") {
			move.Entity = r.entityNamed(t, "entity")
		}
		r.moves = append(r.moves, moveReader{actorReader: r.as(move.Entity), table: t, move: move, shared: groups[name].shared})
	}
}

func (r *fighterReader) moveNames(t *datafile.Table, keys []string) []string {
	if len(keys) > MaxMoves {
		t.Failf("", "there are %d moves; the most is %d", len(keys), MaxMoves)
		t.Abandon()
		return nil
	}
	return slices.DeleteFunc(keys, func(name string) bool {
		t.Skip(name)
		switch {
		case slices.Contains(kindNames(), name):
			t.Failf(name, "%q is a kind of move, so no move can have that name; rename it", name)
		case slices.Contains(r.system.tags, name):
			t.Failf(name, "%q is a tag in system.toml, so no move can have that name; rename it", name)
		default:
			return !checkName(t, name, name)
		}
		return true
	})
}

func (r *fighterReader) readDeclared() {
	f := r.fighter
	for i, t := range r.variableTables {
		f.Variables = append(f.Variables, r.as(0).readVariable(t.Table, r.scope.Variables[i]))
	}
	for i, t := range r.entityTables {
		f.Entities = append(f.Entities, r.as(EntityID(i+1)).readEntity(t.Table))
	}
	for i, t := range r.reactionTables {
		f.Reactions = append(f.Reactions, r.readReaction(t.Table, r.reactions[i], len(r.reactions)))
	}
	r.checkReactionLoops()
}

func (r *fighterReader) readRules(t *datafile.Table) {
	f, fighter := r.fighter, r.as(0)
	for _, rule := range t.Tables("rule", maxRules) {
		f.Rules = append(f.Rules, fighter.readRule(rule))
	}
	f.Modifiers = append(f.Modifiers, slices.Concat(each(t, "modifier", fighter.readModifiers)...)...)
	// A later file's blocks are tried first, so that a fighter's come before the mechanics'.
	f.Blocks = append(each(t, "block", fighter.readBlock), f.Blocks...)
}

// checkFrameCost bounds what may be evaluated on every frame, whatever move is being made.
func (r *fighterReader) checkFrameCost(files []*datafile.Table) {
	f := r.fighter
	if cost := r.terms + len(f.Rules) + len(f.Modifiers) + len(f.Blocks); cost > maxFrameTerms {
		files[len(files)-1].Failf("rule", "the variables, reactions, rules, modifiers and blocks, with those of the mechanics, "+
			"have %d terms; the most is %d", cost, maxFrameTerms)
	}
}

func (r *fighterReader) readMoves(own *datafile.Table) {
	f := r.fighter
	for id := range r.moves {
		f.Commands = append(f.Commands, r.moves[id].readHead(MoveID(id))...)
	}
	// A cancel into a kind needs the kinds of all moves, so timelines come second.
	priorities := make([]int32, len(r.moves))
	for id := range r.moves {
		r.moves[id].readTimeline()
		priorities[id] = r.moves[id].priority
	}
	if len(f.Commands) > MaxMoves {
		if own == nil {
			own = r.moves[0].table
		}
		own.Failf("", "the moves have %d inputs between them; the most is %d", len(f.Commands), MaxMoves)
		return
	}
	sortCommands(f.Commands, f.Moves, priorities)
	r.checkClashes()
	r.checkReachable()
	r.checkLoops()
}

func (s *System) buttonWords() []string {
	words := make([]string, len(s.Buttons))
	for i, button := range s.Buttons {
		words[i] = strings.ToLower(button.Name)
	}
	return words
}
