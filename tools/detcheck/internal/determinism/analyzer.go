// Package determinism is the analysis behind detcheck. [Check] follows a simulation through its
// module. The analyzer for go vet has the same rules, but is given one package at a time.
package determinism

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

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
	rulePlatform = rule{"platform", "it differs between processors or systems; " +
		"use sized integers such as int64, and constants of your own"}
	ruleEnvironment = rule{"environment", "each machine has its own; " +
		"agree on the value before the match, and keep it in the state"}
	ruleSort = rule{"sort", "the order of ties may change with the Go version; " +
		"break them by an ID, or use a stable sort such as slices.SortStableFunc"}
	ruleOverflow = rule{"overflow", "from a distance of 182 the sum is negative, so distant things seem near; " +
		"use Vec.Within, Vec.DistSquared or Num.Squared"}
	rulePass = rule{"pass", "each machine simulates a frame in other passes; " +
		"use it only for logs, and play sounds through rollback.Effects"}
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
	newProgram(pass.Fset, []*unit{newUnit(pass.Fset, pass.Files, pass.TypesInfo, roleNamed)}).check(pass.Report)
	return nil, nil
}

// check applies every rule to the simulation's code.
func (p *program) check(emit func(analysis.Diagnostic)) {
	writes, states := findWrites(p), p.findStates()
	for _, u := range p.units {
		if u.role == roleOutside {
			continue
		}
		for _, file := range u.files {
			c := &fileCheck{program: p, unit: u, writes: writes, states: states, emit: emit, reported: map[place]bool{}}
			c.readIgnoreComments(file)
			ast.PreorderStack(file, nil, c.visit)
			c.reportUnusedIgnoreComments()
		}
	}
}

// fileCheck is the check of one file.
type fileCheck struct {
	*program
	*unit
	writes         writes
	states         []types.Type
	emit           func(analysis.Diagnostic)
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
	if !c.inSimulation(c.unit, node, ancestors) {
		return false
	}
	switch node := node.(type) {
	case *ast.GoStmt:
		c.report(node.Pos(), ruleConcurrency, "starts a goroutine")
	case *ast.SelectStmt:
		c.report(node.Pos(), ruleConcurrency, "selects among channels")
	case *ast.RangeStmt:
		c.checkRange(node, ancestors)
	case *ast.Ident:
		c.checkUse(node, ancestors)
		c.checkGlobal(node)
	case *ast.SelectorExpr:
		c.checkPass(node, ancestors)
	case *ast.ValueSpec:
		c.checkClosure(node)
	case *ast.CallExpr:
		c.checkSort(node)
		c.checkHiddenRange(node)
		c.checkPlatformCall(node, ancestors)
	case *ast.BinaryExpr:
		c.checkArithmetic(node.Op, node.X, node.Y)
	case *ast.AssignStmt:
		c.checkArithmetic(node.Tok, node.Lhs[0], node.Rhs[0])
	}
	if expr, ok := node.(ast.Expr); ok && allTypesMatch(c.info.Types[expr].Type, isFloat) && !c.inConstant(ancestors) {
		c.report(expr.Pos(), ruleFloat, "uses floating point")
	}
	return true
}

// inConstant reports a part of a constant expression or declaration. The compiler works those out
// exactly, so int32(0.5 * 65536) is the same everywhere, and a constant is judged where it is used.
func (c *fileCheck) inConstant(ancestors []ast.Node) bool {
	return slices.ContainsFunc(ancestors, func(node ast.Node) bool {
		if declaration, ok := node.(*ast.GenDecl); ok {
			return declaration.Tok == token.CONST
		}
		expr, ok := node.(ast.Expr)
		return ok && c.info.Types[expr].Value != nil
	})
}

func (c *fileCheck) report(at token.Pos, broken rule, what string) {
	here := place{c.line(at), broken.name}
	if broken == ruleComment && c.role != roleNamed {
		return // the comment may be for code that the simulation does not use
	}
	if c.reported[here] || broken != ruleComment && c.silenced(here.line) {
		return
	}
	c.reported[here] = true
	c.emit(analysis.Diagnostic{Pos: at, Category: broken.name, Message: what + ": " + broken.advice})
}

// line overlooks //line directives, which could give two lines one number.
func (c *fileCheck) line(at token.Pos) int { return c.fset.PositionFor(at, false).Line }
