package determinism

import (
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

// atStartup reports code that runs only before main: in init, or in a package-level declaration. A
// function literal there counts only if it is called on the spot, for it might be kept for later.
func atStartup(ancestors []ast.Node) bool {
	for i, node := range slices.Backward(ancestors) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return node.Recv == nil && node.Name.Name == "init"
		case *ast.FuncLit:
			if call, ok := ancestors[i-1].(*ast.CallExpr); !ok || call.Fun != node {
				return false
			}
		}
	}
	return true
}

func (c *fileCheck) checkWrites(node ast.Node) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		c.reportGlobals("writes", node.Lhs...)
	case *ast.IncDecStmt:
		c.reportGlobals("writes", node.X)
	case *ast.RangeStmt:
		c.reportGlobals("writes", node.Key, node.Value)
	case *ast.SendStmt:
		c.reportGlobals("sends on", node.Chan)
	case *ast.UnaryExpr:
		switch node.Op {
		case token.AND:
			c.reportGlobals("takes the address of", node.X)
		case token.ARROW:
			c.reportGlobals("receives from", node.X)
		}
	case *ast.CallExpr:
		if len(node.Args) > 0 && changesFirstArgument(typeutil.Callee(c.info, node)) {
			c.reportGlobals("writes", node.Args[0])
		}
	case *ast.SelectorExpr:
		if method := c.info.Selections[node]; method != nil && mayChangeReceiver(method) {
			c.reportGlobals("calls "+node.Sel.Name+", which has a pointer receiver, on", node.X)
		}
	}
}

func changesFirstArgument(callee types.Object) bool {
	name := fullName(callee)
	if builtin, ok := callee.(*types.Builtin); ok {
		name = builtin.Name()
	}
	return slices.Contains([]string{
		"clear", "copy", "delete", "maps.Copy", "maps.DeleteFunc", "maps.Insert",
		"slices.Compact", "slices.CompactFunc", "slices.Delete", "slices.DeleteFunc", "slices.Insert", "slices.Replace",
		"slices.Reverse", "slices.Sort", "slices.SortFunc", "slices.SortStableFunc",
		"sort.Ints", "sort.Slice", "sort.SliceStable", "sort.Sort", "sort.Stable", "sort.Strings",
	}, name)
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
	_, pointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	return pointer
}

func (c *fileCheck) reportGlobals(verb string, targets ...ast.Expr) {
	for _, target := range targets {
		if variable := c.globalBehind(target); variable != nil {
			c.report(target.Pos(), ruleGlobal, verb+" the package-level variable "+variable.Name())
		}
	}
}

// globalBehind returns the package-level variable that expr is, or is a part of, or nil.
func (c *fileCheck) globalBehind(expr ast.Expr) types.Object {
	switch expr := expr.(type) {
	case *ast.Ident:
		if object := c.info.Uses[expr]; isGlobal(object) {
			return object
		}
	case *ast.SelectorExpr:
		if c.info.Selections[expr] == nil { // a name in another package
			return c.globalBehind(expr.Sel)
		}
		return c.globalBehind(expr.X)
	case *ast.IndexExpr:
		return c.globalBehind(expr.X)
	case *ast.SliceExpr:
		return c.globalBehind(expr.X)
	case *ast.StarExpr:
		return c.globalBehind(expr.X)
	case *ast.ParenExpr:
		return c.globalBehind(expr.X)
	case *ast.TypeAssertExpr:
		return c.globalBehind(expr.X)
	}
	return nil
}
