package determinism

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// uniqueKey matches the fields and methods whose names say that no two elements share their value.
var uniqueKey = regexp.MustCompile(`\.(\w*(ID|Id|Index|Serial|Handle|Key)|id|index|serial|handle|key)(\(\))?$`)

func isUnstableSort(name string) bool {
	return slices.Contains([]string{"sort.Slice", "sort.Sort", "slices.SortFunc", "slices.SortedFunc"}, name)
}

func isStableSort(name string) bool {
	return slices.Contains([]string{"sort.SliceStable", "sort.Stable", "slices.SortStableFunc", "slices.SortedStableFunc"}, name)
}

func (c *fileCheck) checkSort(call *ast.CallExpr) {
	if name := calleeName(c.info, call); isUnstableSort(name) && c.mayTie(call) {
		c.report(call.Pos(), ruleSort, "sorts by one key with "+name+", which is not stable")
	}
}

// sortsFully reports a sort whose result does not depend on the order that it is given.
func (c *fileCheck) sortsFully(call *ast.CallExpr) bool {
	name := calleeName(c.info, call)
	return slices.Contains([]string{"slices.Sort", "slices.Sorted", "sort.Ints", "sort.Strings"}, name) ||
		(isUnstableSort(name) || isStableSort(name)) && !c.mayTie(call)
}

// mayTie reports a sort that compares just one thing, which is neither the whole element nor an ID.
// A second key is taken for a tie-breaker, and a comparison whose source is out of sight is trusted.
func (c *fileCheck) mayTie(sort *ast.CallExpr) bool {
	comparison := c.comparisonOf(sort)
	if comparison.node == nil {
		return false
	}
	keys := comparedKeys(comparison)
	if len(keys) != 1 {
		return false
	}
	whole := []string{types.ExprString(sort.Args[0]) + "["}
	if method, ok := comparison.node.(*ast.FuncDecl); ok && method.Recv != nil && len(method.Recv.List[0].Names) > 0 {
		whole = append(whole, method.Recv.List[0].Names[0].Name+"[")
	}
	key := types.ExprString(keys[0])
	_, isElement := keys[0].(*ast.IndexExpr)
	isElement = isElement && slices.ContainsFunc(whole, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	return !isElement && !isParameter(comparison, keys[0]) && !uniqueKey.MatchString(key)
}

// comparisonOf returns the function that a sort compares with: its last argument, or that one's Less.
func (c *fileCheck) comparisonOf(sort *ast.CallExpr) declaration {
	last := ast.Unparen(sort.Args[len(sort.Args)-1])
	if reversed, ok := last.(*ast.CallExpr); ok && calleeName(c.info, last) == "sort.Reverse" {
		last = reversed.Args[0]
	}
	if len(sort.Args) == 1 {
		less, _, _ := types.LookupFieldOrMethod(c.info.TypeOf(last), true, nil, "Less")
		return c.declarations[generic(less)]
	}
	switch last := last.(type) {
	case *ast.FuncLit:
		return declaration{last, c.unit}
	case *ast.Ident:
		return c.declarations[generic(c.info.Uses[last])]
	case *ast.SelectorExpr:
		return c.declarations[generic(c.info.Uses[last.Sel])]
	}
	return declaration{}
}

// comparedKeys returns one operand of each distinct pair that a function compares.
func comparedKeys(comparison declaration) (keys []ast.Expr) {
	seen := map[string]bool{}
	ast.Inspect(comparison.node, func(node ast.Node) bool {
		x, y := comparedPair(comparison.info, node)
		if x == nil {
			return true
		}
		if !seen[types.ExprString(x)] {
			keys = append(keys, x)
		}
		seen[types.ExprString(x)], seen[types.ExprString(y)] = true, true
		return false
	})
	return keys
}

// comparedPair returns the operands of a comparison or a subtraction, or nils.
func comparedPair(info *types.Info, node ast.Node) (x, y ast.Expr) {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if slices.Contains([]token.Token{token.LSS, token.GTR, token.LEQ, token.GEQ, token.EQL, token.NEQ, token.SUB}, node.Op) {
			x, y = node.X, node.Y
		}
	case *ast.CallExpr:
		callee := typeutil.Callee(info, node)
		if callee != nil && len(node.Args) == 2 && (callee.Name() == "Compare" || callee.Name() == "Less") {
			x, y = node.Args[0], node.Args[1]
		}
	}
	if x == nil || info.Types[x].Value != nil || info.Types[y].Value != nil {
		return nil, nil // such as the test of a comparison's result against 0
	}
	return unconverted(info, x), unconverted(info, y)
}

func unconverted(info *types.Info, expr ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(expr).(*ast.CallExpr); ok && info.Types[call.Fun].IsType() {
		return unconverted(info, call.Args[0])
	}
	return ast.Unparen(expr)
}

func isParameter(function declaration, expr ast.Expr) bool {
	name, _ := expr.(*ast.Ident)
	variable, ok := function.info.Uses[name].(*types.Var)
	return ok && (variable.Kind() == types.ParamVar || variable.Kind() == types.RecvVar)
}
