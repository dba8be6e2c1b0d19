package determinism

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

func isGlobal(object types.Object) bool {
	variable, ok := object.(*types.Var)
	return ok && variable.Pkg() != nil && variable.Parent() == variable.Pkg().Scope()
}

// write is a place that changes a package-level variable, or may.
type write struct {
	verb string
	at   token.Pos
}

// writes are all of a program's writes to package-level variables after startup.
type writes struct {
	// through has each write by the mention of the variable that it goes through, as in p := &table[i].
	through map[*ast.Ident]write
	// outside has the variables that are written through a mention outside the simulation.
	outside map[types.Object]token.Pos
}

func (c *fileCheck) checkGlobal(name *ast.Ident) {
	variable := c.info.Uses[name]
	if !isGlobal(variable) {
		return
	}
	c.allowIgnoreComment(name.Pos())
	what := " the package-level variable " + name.Name
	if found, ok := c.writes.through[name]; ok {
		if c.place(found.at) != c.place(name.Pos()) {
			what += ", at " + c.place(found.at)
		}
		c.report(name.Pos(), ruleGlobal, found.verb+what)
	} else if at, ok := c.writes.outside[variable]; ok {
		c.report(name.Pos(), ruleGlobal, "reads"+what+", which "+c.place(at)+" changes")
	}
}

func (p *program) place(at token.Pos) string {
	position := p.fset.Position(at)
	return fmt.Sprintf("%s:%d", shorten(position.Filename), position.Line)
}

func findWrites(p *program) writes {
	pointers := tracePointers(p)
	found := writes{map[*ast.Ident]write{}, map[types.Object]token.Pos{}}
	p.walk(func(u *unit, node ast.Node, ancestors []ast.Node) {
		if p.exempt(u, ancestors) {
			return
		}
		verb, targets := tracer{pointers, u}.written(node)
		for _, target := range targets {
			if _, known := found.through[target.name]; known {
				continue
			}
			found.through[target.name] = write{verb, node.Pos()}
			if _, known := found.outside[target.variable]; !known && !p.checks(target) {
				found.outside[target.variable] = target.name.Pos()
			}
		}
	})
	return found
}

// exempt reports a skipped function, and the simulation's own startup, which is the same on every machine.
func (p *program) exempt(u *unit, ancestors []ast.Node) bool {
	return len(ancestors) > 1 && isSkipped(ancestors[1]) || u.role != roleOutside && p.atStartup(ancestors)
}

// checks reports whether a mention lies in the simulation's code.
func (p *program) checks(m mention) bool {
	for node := range p.reached {
		if node.Pos() <= m.name.Pos() && m.name.Pos() < node.End() {
			return true
		}
	}
	return false
}

// written returns the mentions of the variables that a node changes.
func (t tracer) written(node ast.Node) (verb string, targets []mention) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			targets = append(targets, t.liesIn(target)...)
		}
	case *ast.IncDecStmt:
		targets = t.liesIn(node.X)
	case *ast.RangeStmt:
		targets = slices.Concat(t.liesIn(node.Key), t.liesIn(node.Value))
	case *ast.SendStmt:
		return "sends on", t.pointsInto(node.Chan)
	case *ast.UnaryExpr:
		if node.Op == token.ARROW {
			return "receives from", t.pointsInto(node.X)
		}
	case *ast.SliceExpr:
		if end, ok := constantValue(t.info, node.High); ok && end == 0 && !node.Slice3 {
			return "reuses the memory of", t.pointsInto(node)
		}
	case *ast.CallExpr:
		return t.writtenByCall(node)
	case *ast.SelectorExpr:
		if method := t.info.Selections[node]; method != nil && t.lacksSource(method.Obj()) && mayChangeReceiver(method) {
			return "calls " + node.Sel.Name + ", which has a pointer receiver, on", t.receiver(node)
		}
	}
	return "writes", targets
}

// writtenByCall judges a function whose source is out of sight by its name and its arguments.
func (t tracer) writtenByCall(call *ast.CallExpr) (verb string, targets []mention) {
	callee := typeutil.Callee(t.info, call)
	name := fullName(callee)
	if len(call.Args) > 0 && changesFirstArgument(name) {
		return "writes", t.pointsInto(call.Args[0])
	}
	if !t.lacksSource(callee) || onlyReadsArguments(name) {
		return "", nil
	}
	for _, argument := range call.Args {
		// A variable that is itself a pointer, such as unicode.Latin, is made to be passed around.
		if isPointer(t.info.TypeOf(argument)) && t.global(argument) == nil {
			targets = append(targets, t.pointsInto(argument)...)
		}
	}
	return "gives " + name + " a pointer into", targets
}

func (p *program) lacksSource(object types.Object) bool {
	function, ok := object.(*types.Func)
	if !ok || isAbstract(function) {
		return false
	}
	_, hasSource := p.declarations[function.Origin()]
	return !hasSource
}

func changesFirstArgument(name string) bool {
	return slices.Contains([]string{
		"clear", "copy", "delete", "maps.Copy", "maps.DeleteFunc", "maps.Insert",
		"slices.Compact", "slices.CompactFunc", "slices.Delete", "slices.DeleteFunc", "slices.Insert", "slices.Replace",
		"slices.Reverse", "slices.Sort", "slices.SortFunc", "slices.SortStableFunc",
		"sort.Ints", "sort.Slice", "sort.SliceStable", "sort.Sort", "sort.Stable", "sort.Strings",
	}, name)
}

func onlyReadsArguments(name string) bool {
	readers := []string{"fmt.Print", "fmt.Sprint", "fmt.Fprint", "fmt.Errorf", "log.", "log/slog.", "slices.", "cmp.", "reflect.DeepEqual"}
	return slices.ContainsFunc(readers, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func mayChangeReceiver(selection *types.Selection) bool {
	method, ok := selection.Obj().(*types.Func)
	if !ok {
		return false
	}
	// These are made to be package-level variables, and never change.
	if name := method.FullName(); strings.HasPrefix(name, "(*regexp.Regexp).") || strings.HasPrefix(name, "(*strings.Replacer).") {
		return false
	}
	// Effects belong outside the state, and give the step nothing back.
	if strings.HasPrefix(fullName(method), "(*"+rollbackPath+".Effects[") {
		return false
	}
	return isPointer(method.Signature().Recv().Type())
}
