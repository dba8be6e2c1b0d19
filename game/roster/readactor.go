package roster

import (
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/internal/expr"
)

// actorReader reads the keys that name things or hold expressions, for the fighter or for one of
// their entities.
type actorReader struct {
	*fighterReader
	entity EntityID
	// names are those that its expressions may use.
	names *expr.Scope
}

func (r *fighterReader) as(entity EntityID) actorReader {
	names := r.scope
	names.Entity = int(entity)
	return actorReader{r, entity, &names}
}

// asVictim reads for the opponent, who may be any fighter and so has only what all share.
func (r *fighterReader) asVictim() actorReader {
	s := &r.scope
	return actorReader{r, 0, &expr.Scope{
		Variables: s.Variables[:s.SharedVariables], SharedVariables: s.SharedVariables,
		States: s.States[:s.SharedStates], StateSets: s.StateSets, SharedStates: s.SharedStates,
		Kinds: s.Kinds, Tags: s.Tags, Buttons: s.Buttons,
	}}
}

// condition reads the key if.
func (r actorReader) condition(t *datafile.Table) *expr.Expr {
	if !t.Since(2, "if") {
		return nil
	}
	return r.expression(t, "if")
}

func (r actorReader) expression(t *datafile.Table, key string) (e *expr.Expr) {
	t.Code(key, 1, func(text string) (canonical string, mistake *datafile.Mistake) {
		if e, canonical, mistake = expr.Compile(text, r.names); mistake != nil {
			e = expr.Constant(1)
		}
		r.count(t, key, e)
		return canonical, mistake
	})
	return e
}

// computed reads a key that is a number unless it is in quotes. It returns nil for a number.
func (r actorReader) computed(t *datafile.Table, key string) *expr.Expr {
	if !t.Since(2) || !t.IsText(key) {
		return nil
	}
	return r.expression(t, key)
}

// amount reads a whole number or an expression, and returns nil if the key is not set.
func (r actorReader) amount(t *datafile.Table, key string, limits datafile.Range) *expr.Expr {
	if e := r.computed(t, key); e != nil || !t.Has(key) {
		return e
	}
	return expr.Constant(t.Override(key, 0, limits))
}

func (r actorReader) script(t *datafile.Table, key string) *expr.Script {
	if !t.Since(2, key) {
		return nil
	}
	var script expr.Script
	t.Code(key, maxEntries, func(text string) (string, *datafile.Mistake) {
		list, canonical, mistake := expr.CompileAssignments(text, r.names)
		for _, assignment := range list {
			r.count(t, key, assignment.Value)
			if assignment.Target.Value == expr.Variable {
				r.changed[assignment.Target.Arg] = true
			}
		}
		script.Assignments = append(script.Assignments, list...)
		return canonical, mistake
	})
	if len(script.Assignments) == 0 {
		return nil
	}
	return &script
}

// count charges an expression to the fighter, and notes the variables that it reads.
func (r *fighterReader) count(t *datafile.Table, key string, e *expr.Expr) {
	if r.terms <= maxTerms && r.terms+e.Terms() > maxTerms {
		t.Failf(key, "a fighter's expressions, with those of the mechanics, have more than %d terms by here; shorten some", maxTerms)
	}
	r.terms += e.Terms()
	for _, ref := range e.Refs() {
		if ref.Value == expr.Variable {
			r.read[ref.Arg] = true
		}
	}
}

// typical is an expression's value with the variables as a match begins, and all else 0.
func (r *fighterReader) typical(e *expr.Expr, limits datafile.Range) int32 {
	value := e.Eval(func(ref expr.Ref) int32 {
		if ref.Value == expr.Variable {
			return r.fighter.Variables[ref.Arg].Start
		}
		return 0
	})
	return min(max(value, limits.Min), limits.Max)
}

// reference reads the name of a move, which must be the actor's own.
func (r actorReader) reference(t *datafile.Table, key string) MoveID {
	id := MoveID(t.Choice(key, int(NoMove), r.scope.Moves))
	if id != NoMove {
		r.checkOwn(t, key, id)
		r.branched.Add(int(id))
	}
	return id
}

func (r actorReader) checkOwn(t *datafile.Table, key string, id MoveID) {
	switch move := &r.fighter.Moves[id]; {
	case move.Entity == r.entity:
	case r.entity == 0:
		t.Failf(key, "%s names %s, which is a move of the entity %s; name one of the fighter's", key, move.Name, r.scope.Entities[move.Entity-1])
	default:
		t.Failf(key, "%s names %s, which is not a move of this entity; give it entity = %q", key, move.Name, r.scope.Entities[r.entity-1])
	}
}

func (r *fighterReader) entityNamed(t *datafile.Table, key string) EntityID {
	return EntityID(t.Choice(key, -1, r.scope.Entities) + 1)
}

// reaction reads the name of one of the first known reactions.
func (r *fighterReader) reaction(t *datafile.Table, key string, known int) ReactionID {
	id := ReactionID(t.Choice(key, -1, slices.Clip(r.reactions[:known])) + 1)
	if id != 0 {
		r.caused[id-1] = true
	}
	return id
}
