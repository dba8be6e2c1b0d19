package determinism

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

func (c *fileCheck) checkRange(loop *ast.RangeStmt, ancestors []ast.Node) {
	seen := func(variable ast.Expr) bool {
		name, _ := variable.(*ast.Ident)
		return variable != nil && (name == nil || name.Name != "_")
	}
	// A loop that takes neither key nor value cannot tell the order.
	if !seen(loop.Key) && !seen(loop.Value) || !allTypesMatch(c.info.TypeOf(loop.X), isMap) {
		return
	}
	c.allowIgnoreComment(loop.Pos())
	if !c.loopDropsOrder(loop, ancestors[len(ancestors)-1]) && !c.onlyAsksWhetherAny(loop) {
		c.report(loop.Pos(), ruleMap, "ranges over a map")
	}
}

// checkHiddenRange finds the calls that range over a map for the caller, and let its order show.
func (c *fileCheck) checkHiddenRange(call *ast.CallExpr) {
	switch name := calleeName(c.info, call); {
	case name == "maps.DeleteFunc" && c.showsOrder(call.Args[len(call.Args)-1]),
		name == "(*encoding/gob.Encoder).Encode" && exportsMap(c.info.TypeOf(call.Args[len(call.Args)-1]), map[types.Type]bool{}):
		c.report(call.Pos(), ruleMap, "takes a map's order from "+name)
	}
}

// onlyAsksWhetherAny reports a loop that is one if, which sets variables to constants and then breaks, or returns constants.
func (c *fileCheck) onlyAsksWhetherAny(loop *ast.RangeStmt) bool {
	if loop.Tok != token.DEFINE || len(loop.Body.List) != 1 {
		return false
	}
	test, ok := loop.Body.List[0].(*ast.IfStmt)
	if !ok || test.Init != nil || test.Else != nil || len(test.Body.List) == 0 || c.hasCall(test.Cond) {
		return false
	}
	varies := func(expr ast.Expr) bool { return c.info.Types[expr].Value == nil && !c.info.Types[expr].IsNil() }
	for _, statement := range test.Body.List {
		switch statement := statement.(type) {
		case *ast.AssignStmt:
			if _, plain := statement.Lhs[0].(*ast.Ident); !plain || len(statement.Lhs) > 1 || varies(statement.Rhs[0]) {
				return false
			}
		case *ast.BranchStmt:
			return statement.Tok == token.BREAK
		case *ast.ReturnStmt:
			return !slices.ContainsFunc(statement.Results, varies)
		default:
			return false
		}
	}
	return false
}

// orderIsDropped reports that the named function's result is sorted, or goes into another map.
func (c *fileCheck) orderIsDropped(name *ast.Ident, ancestors []ast.Node) bool {
	called := false
	for i, node := range slices.Backward(ancestors) {
		switch node := node.(type) {
		case *ast.SelectorExpr, *ast.ParenExpr, *ast.IndexExpr, *ast.IndexListExpr:
		case *ast.AssignStmt:
			return called && len(node.Lhs) == 1 && c.sortedNext(node.Lhs[0], node, ancestors[i-1])
		case *ast.CallExpr:
			switch callee := calleeName(c.info, node); {
			case callee == fullName(c.info.Uses[name]):
				called = true
			case callee != "slices.Collect" && callee != "slices.AppendSeq":
				return called && (c.sortsFully(node) || callee == "maps.Collect" || callee == "maps.Insert")
			}
		default:
			return false
		}
	}
	return false
}

// sortedNext reports whether, after a statement of a block, the first use of a slice is to sort it.
func (c *fileCheck) sortedNext(slice ast.Expr, statement ast.Stmt, block ast.Node) bool {
	for _, next := range statementsAfter(statement, block) {
		expression, _ := next.(*ast.ExprStmt)
		if expression != nil {
			call, ok := expression.X.(*ast.CallExpr)
			if ok && c.sortsFully(call) && types.ExprString(unconverted(c.info, call.Args[0])) == types.ExprString(slice) {
				return true
			}
		}
		if mentions(next, slice) {
			break
		}
	}
	return false
}

// statementsAfter returns the rest of the statement's block, or nothing if the parent is no block.
func statementsAfter(statement ast.Stmt, parent ast.Node) []ast.Stmt {
	var statements []ast.Stmt
	switch parent := parent.(type) {
	case *ast.BlockStmt:
		statements = parent.List
	case *ast.CaseClause:
		statements = parent.Body
	}
	return statements[slices.Index(statements, statement)+1:]
}

// mentions compares by text, so it does not see one variable under two names.
func mentions(node ast.Node, wanted ast.Expr) bool {
	text := types.ExprString(wanted)
	for part := range ast.Preorder(node) {
		if expr, ok := part.(ast.Expr); ok && types.ExprString(expr) == text {
			return true
		}
	}
	return false
}

// mapLoop is what the body of a loop over a map does.
type mapLoop struct {
	info                     *types.Info
	key                      string
	read, changed, collected []ast.Expr
	// operations has, by its text, the one way in which each target is changed. Two ways need not commute.
	operations map[string]string
}

// loopDropsOrder reports a loop that only adds up integers, keeps the largest or smallest, combines bits, sets or deletes
// entries under its own key, or collects into slices that are then sorted, and that reads nothing which it changes.
func (c *fileCheck) loopDropsOrder(loop *ast.RangeStmt, block ast.Node) bool {
	body := mapLoop{info: c.info, key: types.ExprString(loop.Key), operations: map[string]string{}}
	if loop.Tok != token.DEFINE || !body.add(loop.Body) {
		return false
	}
	for _, expr := range body.read {
		readsChanged := slices.ContainsFunc(slices.Concat(body.changed, body.collected), func(target ast.Expr) bool { return mentions(expr, target) })
		if readsChanged || c.hasCall(expr) {
			return false
		}
	}
	return !slices.ContainsFunc(body.changed, c.hasCall) &&
		!slices.ContainsFunc(body.collected, func(slice ast.Expr) bool { return !c.sortedNext(slice, loop, block) })
}

// add notes a statement, and reports whether it is of a kind that can run in any order.
func (l *mapLoop) add(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case nil:
		return true
	case *ast.BlockStmt:
		return !slices.ContainsFunc(statement.List, func(inner ast.Stmt) bool { return !l.add(inner) })
	case *ast.IfStmt:
		if target, value, operation := keptExtreme(statement); target != nil {
			l.read = append(l.read, value)
			return l.accumulate(target, operation)
		}
		l.read = append(l.read, statement.Cond)
		return l.add(statement.Init) && l.add(statement.Body) && l.add(statement.Else)
	case *ast.BranchStmt:
		return statement.Tok == token.CONTINUE && statement.Label == nil
	case *ast.IncDecStmt:
		return l.accumulate(statement.X, "+")
	case *ast.ExprStmt:
		call, ok := statement.X.(*ast.CallExpr)
		return ok && calleeName(l.info, call) == "delete" && len(call.Args) == 2 && l.addEntry(call.Args[0], call.Args[1])
	case *ast.AssignStmt:
		return l.addAssignment(statement)
	}
	return false
}

func (l *mapLoop) addAssignment(statement *ast.AssignStmt) bool {
	target, value := statement.Lhs[0], statement.Rhs[0]
	if call, ok := value.(*ast.CallExpr); ok && calleeName(l.info, call) == "append" {
		l.read = append(l.read, call.Args[1:]...)
		l.collected = append(l.collected, target)
		return len(statement.Lhs) == 1 && types.ExprString(call.Args[0]) == types.ExprString(target)
	}
	if call, ok := value.(*ast.CallExpr); ok && statement.Tok == token.ASSIGN && len(statement.Lhs) == 1 {
		others := slices.DeleteFunc(slices.Clone(call.Args), func(argument ast.Expr) bool { return sameText(argument, target) })
		if name := calleeName(l.info, call); (name == "min" || name == "max") && len(others) < len(call.Args) {
			l.read = append(l.read, others...)
			return l.accumulate(target, name)
		}
	}
	l.read = append(l.read, statement.Rhs...)
	switch statement.Tok {
	case token.DEFINE:
		return true
	case token.ADD_ASSIGN, token.SUB_ASSIGN:
		return l.accumulate(target, "+")
	case token.OR_ASSIGN, token.AND_ASSIGN, token.XOR_ASSIGN:
		return l.accumulate(target, statement.Tok.String())
	}
	entry, ok := target.(*ast.IndexExpr)
	return ok && len(statement.Lhs) == 1 && l.addEntry(entry.X, entry.Index)
}

// accumulate notes a change by an operation whose result on integers is the same in any order.
func (l *mapLoop) accumulate(target ast.Expr, operation string) bool {
	l.changed = append(l.changed, target)
	text := types.ExprString(target)
	l.operations[text] = cmp.Or(l.operations[text], operation)
	return l.operations[text] == operation && allTypesMatch(l.info.TypeOf(target), isInteger)
}

// keptExtreme recognises "if value > target { target = value }", and gives "max" or "min" as the operation.
func keptExtreme(statement *ast.IfStmt) (target, value ast.Expr, operation string) {
	test, ok := statement.Cond.(*ast.BinaryExpr)
	if !ok || statement.Init != nil || statement.Else != nil || len(statement.Body.List) != 1 {
		return nil, nil, ""
	}
	set, ok := statement.Body.List[0].(*ast.AssignStmt)
	if !ok || set.Tok != token.ASSIGN || len(set.Lhs) != 1 {
		return nil, nil, ""
	}
	larger, smaller := test.X, test.Y
	switch test.Op {
	case token.GTR, token.GEQ:
	case token.LSS, token.LEQ:
		larger, smaller = smaller, larger
	default:
		return nil, nil, ""
	}
	switch target, value = set.Lhs[0], set.Rhs[0]; {
	case sameText(value, larger) && sameText(target, smaller):
		return target, value, "max"
	case sameText(value, smaller) && sameText(target, larger):
		return target, value, "min"
	}
	return nil, nil, ""
}

func sameText(a, b ast.Expr) bool { return types.ExprString(a) == types.ExprString(b) }

func (l *mapLoop) addEntry(container, key ast.Expr) bool {
	l.changed = append(l.changed, container)
	return types.ExprString(key) == l.key
}

// hasCall reports an expression that may do more than read. Conversions, len, min and max cannot.
func (c *fileCheck) hasCall(expr ast.Expr) bool {
	for node := range ast.Preorder(expr) {
		call, isCall := node.(*ast.CallExpr)
		if isCall && !c.info.Types[call.Fun].IsType() && !slices.Contains([]string{"len", "min", "max"}, calleeName(c.info, call)) {
			return true
		}
		if unary, ok := node.(*ast.UnaryExpr); ok && unary.Op == token.ARROW {
			return true
		}
	}
	return false
}
