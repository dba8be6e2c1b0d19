package determinism

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// hugeFactor overflows 32 bits when it multiplies as little as 2,048. The factors of hashes are above it.
const hugeFactor = 1 << 20

// fullRangeCall matches the functions whose results use all of their 32 or 64 bits.
var fullRangeCall = regexp.MustCompile(`(rand|rand/v2|fixed)\.Rand\)\.(Uint32|Uint64|Int63|Int64)$|\.Sum(32|64)(String)?$|^hash/.*\.Checksum`)

// checkArithmetic finds the overflows that show in the source. Most do not, as it depends on the values.
func (c *fileCheck) checkArithmetic(operator token.Token, x, y ast.Expr) {
	switch operator {
	case token.ADD:
		if c.isSquare(x) && c.isSquare(y) {
			c.report(x.Pos(), ruleOverflow, "adds squares in a fixed.Num")
		}
	case token.MUL, token.MUL_ASSIGN:
		_, constantX := constantValue(c.info, x)
		_, constantY := constantValue(c.info, y)
		large := c.isHuge(x) || c.isHuge(y) || c.convertsNum(x) && c.convertsNum(y)
		if large && (!constantX || !constantY) && allTypesMatch(c.info.TypeOf(x), isWordSized) {
			c.report(x.Pos(), rulePlatform, "multiplies in an int or uint, with a result that may need more than 32 bits")
		}
	}
}

func (c *fileCheck) isSquare(expr ast.Expr) bool {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	if !ok || calleeName(c.info, call) != "("+backstep+"rollback/fixed.Num).Mul" {
		return false
	}
	method, ok := call.Fun.(*ast.SelectorExpr)
	return ok && types.ExprString(ast.Unparen(method.X)) == types.ExprString(ast.Unparen(call.Args[0]))
}

func (c *fileCheck) isHuge(expr ast.Expr) bool {
	value, ok := constantValue(c.info, expr)
	return ok && max(value, -value) > hugeFactor
}

func (c *fileCheck) convertsNum(expr ast.Expr) bool {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	return ok && c.info.Types[call.Fun].IsType() && isFixedNum(c.info.TypeOf(call.Args[0]))
}

func (c *fileCheck) checkPlatformCall(call *ast.CallExpr, ancestors []ast.Node) {
	switch name := calleeName(c.info, call); {
	case c.info.Types[call.Fun].IsType():
		c.checkConversion(call)
	case name == "cap" && c.info.Types[call].Value == nil && !c.onlyDecidesToAllocate(ancestors):
		c.report(call.Pos(), rulePlatform, "uses a slice's capacity")
	case strings.HasPrefix(name, "fmt.") && slices.ContainsFunc(call.Args, c.formatsAddress):
		c.report(call.Pos(), rulePlatform, "formats an address")
	}
}

func (c *fileCheck) checkConversion(call *ast.CallExpr) {
	to, from := c.info.TypeOf(call), ast.Unparen(call.Args[0])
	if allTypesMatch(to, isInteger) && c.info.TypeOf(from) == types.Typ[types.UnsafePointer] {
		c.report(call.Pos(), rulePlatform, "makes a number of an address")
	}
	if allTypesMatch(to, isWordSized) && fullRangeCall.MatchString(calleeName(c.info, from)) {
		c.report(call.Pos(), rulePlatform, "converts random bits or a hash to an int or uint")
	}
}

func (c *fileCheck) formatsAddress(argument ast.Expr) bool {
	text := c.info.Types[argument].Value
	return text != nil && text.Kind() == constant.String && strings.Contains(strings.ReplaceAll(constant.StringVal(text), "%%", ""), "%p")
}

// onlyDecidesToAllocate reports a capacity that is only given to make, or that is in the condition of
// an if with a branch that calls make, as in: if cap(s) < n { s = make([]T, n) }.
func (c *fileCheck) onlyDecidesToAllocate(ancestors []ast.Node) bool {
	allocates := func(node ast.Node) bool {
		name := calleeName(c.info, node)
		return name == "make" || name == "slices.Grow"
	}
	for _, node := range slices.Backward(ancestors) {
		if _, isExpr := node.(ast.Expr); !isExpr {
			_, isIf := node.(*ast.IfStmt)
			return isIf && slices.ContainsFunc(slices.Collect(ast.Preorder(node)), allocates)
		}
		if allocates(node) {
			return true
		}
	}
	return false
}
