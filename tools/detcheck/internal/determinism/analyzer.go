// Package determinism is the analyzer behind detcheck. It judges each package alone, and does not
// follow calls into others.
package determinism

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// rule is one kind of finding. Its advice says why that desyncs, and what to use instead.
type rule struct{ name, advice string }

var (
	ruleMap = rule{"map", "Go picks a new order each time, so two machines act in different orders; " +
		"use an array, or slices.Sorted(maps.Keys(m))"}
	ruleFloat = rule{"float", "results differ between processors, since Go fuses operations on some; " +
		"use integers or fixed.Num"}
	ruleClock = rule{"clock", "the time differs between machines and after a rollback; " +
		"count frames in the state, or use Tick.Frame"}
	ruleRandom = rule{"random", "each machine draws other numbers, and no rollback rewinds them; " +
		"keep a fixed.Rand in the state, with a seed that both sides share"}
	ruleConcurrency = rule{"concurrency", "the scheduler orders the work differently on each run; " +
		"do it in the step, in a fixed order"}
	ruleGlobal = rule{"global", "it is not in the snapshot, so no rollback undoes a change; " +
		"move it into the state, or set it only in init and read it by value"}
	ruleComment = rule{"comment", "write " + directive + " REASON at the end of the line to silence, or alone on the line above"}
)

// NewAnalyzer returns the analyzer.
func NewAnalyzer() *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: "detcheck",
		Doc:  "find code that makes a simulation differ between machines or after a rollback",
		Run:  run,
	}
}

func run(pass *analysis.Pass) (any, error) {
	for _, file := range pass.Files {
		lines := pass.Fset.File(file.Pos())
		if strings.HasSuffix(lines.Name(), "_test.go") {
			continue
		}
		c := &fileCheck{pass: pass, info: pass.TypesInfo, lines: lines, reported: map[place]bool{}}
		c.readIgnoreComments(file)
		ast.PreorderStack(file, nil, c.visit)
		c.reportUnusedIgnoreComments()
	}
	return nil, nil
}

// fileCheck is the check of one file.
type fileCheck struct {
	pass           *analysis.Pass
	info           *types.Info
	lines          *token.File
	ignoreComments []ignoreComment
	reported       map[place]bool
}

// place allows a line one finding of each rule, since one sum of floats is one mistake.
type place struct {
	line int
	rule string
}

// visit is given a node's ancestors, from the file down.
func (c *fileCheck) visit(node ast.Node, ancestors []ast.Node) bool {
	switch node := node.(type) {
	case *ast.GenDecl:
		return node.Tok != token.CONST // a constant is judged where it is used
	case *ast.GoStmt:
		c.report(node.Pos(), ruleConcurrency, "starts a goroutine")
	case *ast.SelectStmt:
		c.report(node.Pos(), ruleConcurrency, "selects among channels")
	case *ast.RangeStmt:
		c.checkRange(node)
	case *ast.Ident:
		c.checkUse(node, ancestors)
	}
	if !atStartup(ancestors) {
		c.checkWrites(node)
	}
	expr, ok := node.(ast.Expr)
	if !ok {
		return true
	}
	value := c.info.Types[expr]
	if allTypesMatch(value.Type, isFloat) {
		c.report(expr.Pos(), ruleFloat, "uses floating point")
	}
	// The compiler works out constants exactly, so int32(0.5 * 65536) is the same everywhere.
	return value.Value == nil
}

func (c *fileCheck) checkRange(loop *ast.RangeStmt) {
	seen := func(variable ast.Expr) bool {
		name, _ := variable.(*ast.Ident)
		return variable != nil && (name == nil || name.Name != "_")
	}
	// A loop that takes neither key nor value cannot tell the order.
	if (seen(loop.Key) || seen(loop.Value)) && allTypesMatch(c.info.TypeOf(loop.X), isMap) {
		c.report(loop.Pos(), ruleMap, "ranges over a map")
	}
}

func (c *fileCheck) report(at token.Pos, broken rule, what string) {
	here := place{c.line(at), broken.name}
	if c.reported[here] || broken != ruleComment && c.silenced(here.line) {
		return
	}
	c.reported[here] = true
	c.pass.Report(analysis.Diagnostic{Pos: at, Category: broken.name, Message: what + ": " + broken.advice})
}

// line overlooks //line directives, which could give two lines one number.
func (c *fileCheck) line(at token.Pos) int { return c.lines.PositionFor(at, false).Line }

func isFloat(t types.Type) bool {
	basic, ok := t.(*types.Basic)
	return ok && basic.Info()&(types.IsFloat|types.IsComplex) != 0
}

func isMap(t types.Type) bool {
	_, ok := t.(*types.Map)
	return ok
}

// allTypesMatch tests the underlying type or, for a type parameter, all that its constraint admits.
func allTypesMatch(t types.Type, test func(underlying types.Type) bool) bool {
	if t == nil {
		return false
	}
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range underlying.EmbeddedTypes() {
			if allTypesMatch(embedded, test) {
				return true
			}
		}
	case *types.Union:
		// A constraint such as cmp.Ordered admits floats without the code's asking for them.
		for term := range underlying.Terms() {
			if !allTypesMatch(term.Type(), test) {
				return false
			}
		}
		return true
	}
	return test(t.Underlying())
}
