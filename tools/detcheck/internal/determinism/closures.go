package determinism

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// checkClosure finds a package-level variable that is set to a function with a memory, as in var next = counter().
func (c *fileCheck) checkClosure(spec *ast.ValueSpec) {
	for i, value := range spec.Values {
		call, ok := ast.Unparen(value).(*ast.CallExpr)
		if !ok || !isGlobal(c.info.Defs[spec.Names[i]]) {
			continue
		}
		maker := c.declarations[generic(typeutil.Callee(c.info, call))]
		if literal, ok := ast.Unparen(call.Fun).(*ast.FuncLit); ok {
			maker = declaration{literal, c.unit}
		}
		if changed := maker.changedByResult(); changed != nil {
			c.report(spec.Names[i].Pos(), ruleGlobal, "keeps "+changed.Name+" in the closure "+spec.Names[i].Name+", which changes it at "+c.place(changed.Pos()))
		}
	}
}

// changedByResult returns where a function literal that the function returns changes one of the function's variables.
func (d declaration) changedByResult() *ast.Ident {
	if d.node == nil {
		return nil
	}
	var found *ast.Ident
	ast.PreorderStack(d.node, nil, func(node ast.Node, ancestors []ast.Node) bool {
		literal, ok := node.(*ast.FuncLit)
		if !ok || node == d.node {
			return true
		}
		if _, returned := ancestors[len(ancestors)-1].(*ast.ReturnStmt); returned && found == nil {
			for part := range ast.Preorder(literal) {
				if name := d.capturedTarget(part, literal); name != nil && !isGlobal(d.info.Uses[name]) {
					found = name
				}
			}
		}
		return false
	})
	return found
}

// capturedTarget returns the variable from outside a function literal that a statement assigns to, or into.
func (u *unit) capturedTarget(statement ast.Node, literal *ast.FuncLit) *ast.Ident {
	var targets []ast.Expr
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		targets = statement.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{statement.X}
	}
	for _, target := range targets {
		name := firstName(target)
		if variable, ok := u.info.Uses[name].(*types.Var); ok && (variable.Pos() < literal.Pos() || variable.Pos() >= literal.End()) {
			return name
		}
	}
	return nil
}

// firstName returns the w of w.Units[i].Health.
func firstName(expr ast.Expr) *ast.Ident {
	for node := range ast.Preorder(expr) {
		if name, ok := node.(*ast.Ident); ok {
			return name
		}
	}
	return nil
}

// showsOrder reports a function literal whose effect depends on the order of its calls, since it draws random numbers
// or overwrites a variable from outside.
func (c *fileCheck) showsOrder(function ast.Expr) bool {
	literal, ok := function.(*ast.FuncLit)
	if !ok {
		return false
	}
	for node := range ast.Preorder(literal) {
		assignment, ok := node.(*ast.AssignStmt)
		overwrites := ok && assignment.Tok == token.ASSIGN && c.info.Types[assignment.Rhs[0]].Value == nil
		if c.drawsRandom(node) || overwrites && c.capturedTarget(node, literal) != nil {
			return true
		}
	}
	return false
}
