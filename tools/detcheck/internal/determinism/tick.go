package determinism

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

const rollbackPath = backstep + "rollback"

// findStates returns the types that the program gives to Flat, FlatAs, Tracked or Reflected as a state.
func (p *program) findStates() (states []types.Type) {
	for _, u := range p.units {
		for name, instance := range u.info.Instances {
			switch fullName(u.info.Uses[name]) {
			case rollbackPath + ".Flat", rollbackPath + ".FlatAs", rollbackPath + ".Tracked", rollbackPath + ".Reflected":
				states = append(states, instance.TypeArgs.At(instance.TypeArgs.Len()-1))
			}
		}
	}
	return states
}

func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

func isTick(t types.Type) bool { return isNamed(pointee(t), rollbackPath+".Tick") }

// inStep is given a node's ancestors, and reports a function among them that takes a Tick.
func (c *fileCheck) inStep(ancestors []ast.Node) bool {
	return slices.ContainsFunc(ancestors, func(node ast.Node) bool {
		signature := c.signatureOf(node)
		return signature != nil && slices.ContainsFunc(slices.Collect(signature.Params().Variables()),
			func(parameter *types.Var) bool { return isTick(parameter.Type()) })
	})
}

// checkPass finds a change of the state that Tick.Pass or Tick.Confirmed decides, within one function.
func (c *fileCheck) checkPass(selector *ast.SelectorExpr, ancestors []ast.Node) {
	name := selector.Sel.Name
	if name != "Pass" && name != "Confirmed" || !isTick(c.info.TypeOf(selector.X)) {
		return
	}
	for _, statement := range decidedBy(ancestors) {
		for node := range ast.Preorder(statement) {
			if c.changesState(node) {
				c.report(selector.Pos(), rulePass, "Tick."+name+" decides a change of the state, at "+c.place(node.Pos()))
				return
			}
		}
	}
}

// decidedBy returns the statements that an expression with these ancestors has a say in: its own, and the
// rest of the block if its own may leave that.
func decidedBy(ancestors []ast.Node) []ast.Stmt {
	for i, node := range slices.Backward(ancestors) {
		statement, ok := node.(ast.Stmt)
		if !ok {
			continue
		}
		following := statementsAfter(statement, ancestors[i-1])
		if _, isIf := statement.(*ast.IfStmt); !isIf || !mayLeave(statement) {
			following = nil
		}
		return append([]ast.Stmt{statement}, following...)
	}
	return nil
}

// mayLeave reports a return in a statement, or a break or continue that lies in none of its own loops and switches.
func mayLeave(statement ast.Stmt) (found bool) {
	ast.PreorderStack(statement, nil, func(node ast.Node, ancestors []ast.Node) bool {
		switch node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			found = true
		case *ast.BranchStmt:
			found = found || !slices.ContainsFunc(ancestors, isLoopOrSwitch)
		}
		return true
	})
	return found
}

func isLoopOrSwitch(node ast.Node) bool {
	switch node.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		return true
	}
	return false
}

func (c *fileCheck) changesState(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return slices.ContainsFunc(node.Lhs, c.liesInState)
	case *ast.IncDecStmt:
		return c.liesInState(node.X)
	case *ast.CallExpr:
		method, ok := node.Fun.(*ast.SelectorExpr)
		return ok && c.drawsRandom(node) && c.liesInState(method.X) ||
			slices.Contains([]string{rollbackPath + ".Mark", rollbackPath + ".MarkSlice", "(*" + rollbackPath + ".Tick).End"}, calleeName(c.info, node))
	}
	return false
}

// drawsRandom reports a call of a seeded generator's method.
func (c *fileCheck) drawsRandom(node ast.Node) bool {
	name := calleeName(c.info, node)
	return strings.HasPrefix(name, "(*"+rollbackPath+"/fixed.Rand).") || strings.HasPrefix(name, "(*math/rand")
}

// liesInState reports a saved field or an element that is reached from a value of a state's type.
func (c *fileCheck) liesInState(expr ast.Expr) bool {
	var whole ast.Expr
	switch expr := ast.Unparen(expr).(type) {
	case *ast.IndexExpr:
		whole = expr.X
	case *ast.StarExpr:
		whole = expr.X
	case *ast.SelectorExpr:
		if c.info.Selections[expr] == nil || isLeftOut(c.info.Selections[expr]) {
			return false
		}
		whole = expr.X
	default:
		return false
	}
	wholeType := pointee(c.info.TypeOf(whole))
	return slices.ContainsFunc(c.states, func(state types.Type) bool { return types.Identical(state, wholeType) }) || c.liesInState(whole)
}

// isLeftOut reports a field that Reflected does not save.
func isLeftOut(field *types.Selection) bool {
	fields, ok := pointee(field.Recv()).Underlying().(*types.Struct)
	return ok && reflect.StructTag(fields.Tag(field.Index()[0])).Get("rollback") == "-"
}
