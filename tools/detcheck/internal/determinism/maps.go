package determinism

import (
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
	if !c.loopDropsOrder(loop, ancestors[len(ancestors)-1]) {
		c.report(loop.Pos(), ruleMap, "ranges over a map")
	}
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
	var statements []ast.Stmt
	switch block := block.(type) {
	case *ast.BlockStmt:
		statements = block.List
	case *ast.CaseClause:
		statements = block.Body
	}
	for _, next := range statements[slices.Index(statements, statement)+1:] {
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
}

// loopDropsOrder reports a loop that only adds up integers, sets or deletes entries under its own
// key, or collects into slices that are then sorted, and that reads nothing which it changes.
func (c *fileCheck) loopDropsOrder(loop *ast.RangeStmt, block ast.Node) bool {
	body := mapLoop{info: c.info, key: types.ExprString(loop.Key)}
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
		l.read = append(l.read, statement.Cond)
		return l.add(statement.Init) && l.add(statement.Body) && l.add(statement.Else)
	case *ast.BranchStmt:
		return statement.Tok == token.CONTINUE && statement.Label == nil
	case *ast.IncDecStmt:
		l.changed = append(l.changed, statement.X)
		return true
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
	l.read = append(l.read, statement.Rhs...)
	switch statement.Tok {
	case token.DEFINE:
		return true
	case token.ADD_ASSIGN, token.SUB_ASSIGN:
		l.changed = append(l.changed, target)
		return allTypesMatch(l.info.TypeOf(target), isInteger)
	}
	entry, ok := target.(*ast.IndexExpr)
	return ok && len(statement.Lhs) == 1 && l.addEntry(entry.X, entry.Index)
}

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
