package determinism

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// mention is a place that names a package-level variable.
type mention struct {
	name     *ast.Ident
	variable types.Object
}

// pointers knows which local variables, parameters, results and fields may point into package-level
// variables. It ignores the order of statements, and treats a field as one for all values of its
// type. It does not follow a pointer that is stored in a slice, map, channel, any or error.
type pointers struct {
	*program
	held map[types.Object][]mention
	// known has the contents of held as a set.
	known map[holding]bool
	// dynamic remembers the candidates for each interface method and each type of function value.
	dynamic map[function][]*types.Signature
	// functions has every function in the source, as candidates for a call through a value or an interface.
	functions []function
	// clones has where an expression, such as row.items, is first assigned memory of its own.
	clones map[cloned]token.Pos
	grew   bool
}

type holding struct {
	holder *types.Var
	name   *ast.Ident
}

type function struct {
	name      string
	signature *types.Signature
}

type cloned struct {
	root types.Object
	text string
}

// tracer answers questions about the expressions of one package.
type tracer struct {
	*pointers
	*unit
}

func tracePointers(p *program) *pointers {
	all := &pointers{
		program: p, held: map[types.Object][]mention{}, known: map[holding]bool{},
		dynamic: map[function][]*types.Signature{}, clones: map[cloned]token.Pos{}, grew: true,
	}
	p.walk(func(u *unit, node ast.Node, _ []ast.Node) { tracer{all, u}.index(node) })
	for all.grew {
		all.grew = false
		p.walk(func(u *unit, node ast.Node, ancestors []ast.Node) {
			if !p.exempt(u, ancestors) {
				tracer{all, u}.propagate(node, ancestors)
			}
		})
	}
	return all
}

func (t tracer) index(node ast.Node) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		t.functions = append(t.functions, function{node.Name.Name, t.signatureOf(node)})
	case *ast.FuncLit:
		t.functions = append(t.functions, function{"", t.signatureOf(node)})
	case *ast.AssignStmt:
		fresh := slices.Contains([]string{"slices.Clone", "maps.Clone", "bytes.Clone", "make"}, calleeName(t.info, node.Rhs[0]))
		if key := t.clonedKey(node.Lhs[0]); fresh && node.Tok == token.ASSIGN && !isGlobal(key.root) && t.clones[key] == token.NoPos {
			t.clones[key] = node.End()
		}
	}
}

// signatureOf is nil for anything but a function's declaration or literal.
func (u *unit) signatureOf(node ast.Node) (signature *types.Signature) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		signature, _ = u.info.TypeOf(node.Name).(*types.Signature)
	case *ast.FuncLit:
		signature, _ = u.info.TypeOf(node).(*types.Signature)
	}
	return signature
}

// clonedKey is zero for anything but a variable or a chain of its fields.
func (t tracer) clonedKey(expr ast.Expr) cloned {
	switch expr := expr.(type) {
	case *ast.Ident:
		return cloned{root: t.info.ObjectOf(expr)}
	case *ast.SelectorExpr:
		if key := t.clonedKey(expr.X); key.root != nil {
			return cloned{key.root, key.text + "." + expr.Sel.Name}
		}
	}
	return cloned{}
}

func (t tracer) propagate(node ast.Node, ancestors []ast.Node) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			t.hold(t.holder(target), t.nth(node.Rhs, i))
		}
	case *ast.ValueSpec:
		for i, name := range node.Names {
			t.hold(t.holder(name), t.nth(node.Values, i))
		}
	case *ast.RangeStmt:
		t.hold(t.holder(node.Value), t.pointsInto(node.X))
	case *ast.CompositeLit:
		t.fillFields(node)
	case *ast.ReturnStmt:
		t.fillResults(node, ancestors)
	case *ast.CallExpr:
		t.fillParameters(node)
	case *ast.SelectorExpr:
		if method := t.info.Selections[node]; method != nil && method.Kind() == types.MethodVal {
			for _, signature := range t.callees(method.Obj(), nil) {
				t.hold(signature.Recv(), t.receiver(node))
			}
		}
	}
}

func (t tracer) hold(holder *types.Var, mentions []mention) {
	if holder == nil || isGlobal(holder) || len(mentions) == 0 || !hasPointers(holder.Type()) || isCatchAll(holder.Type()) {
		return
	}
	holder = holder.Origin()
	for _, m := range mentions {
		if pair := (holding{holder, m.name}); !t.known[pair] {
			t.known[pair] = true
			t.held[holder] = append(t.held[holder], m)
			t.grew = true
		}
	}
}

// holder returns the variable or field that an expression names, or nil.
func (t tracer) holder(expr ast.Expr) *types.Var {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		expr = selector.Sel
	}
	name, _ := expr.(*ast.Ident)
	variable, _ := t.info.ObjectOf(name).(*types.Var)
	return variable
}

func (t tracer) fillFields(literal *ast.CompositeLit) {
	fields, ok := t.info.TypeOf(literal).Underlying().(*types.Struct)
	for i, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); ok && keyed {
			t.hold(t.holder(pair.Key), t.pointsInto(pair.Value))
		} else if ok {
			t.hold(fields.Field(i), t.pointsInto(element))
		}
	}
}

func (t tracer) fillResults(statement *ast.ReturnStmt, ancestors []ast.Node) {
	for _, node := range slices.Backward(ancestors) {
		if signature := t.signatureOf(node); signature != nil {
			for i := range signature.Results().Len() {
				t.hold(signature.Results().At(i), t.nth(statement.Results, i))
			}
			return
		}
	}
}

func (t tracer) fillParameters(call *ast.CallExpr) {
	for i, argument := range call.Args {
		mentions := t.pointsInto(argument)
		if len(mentions) == 0 {
			continue
		}
		for _, signature := range t.calleesOf(call) {
			if last := signature.Params().Len() - 1; i < last || i == last && (!signature.Variadic() || call.Ellipsis.IsValid()) {
				t.hold(signature.Params().At(i), mentions)
			}
		}
	}
}

func (t tracer) calleesOf(call *ast.CallExpr) []*types.Signature {
	if !t.info.Types[call.Fun].IsValue() {
		return nil
	}
	return t.callees(typeutil.Callee(t.info, call), t.info.TypeOf(call.Fun).Underlying())
}

// callees returns what a call may run: the function that it names, every method that matches an
// interface's, or every function with the type of a function value.
func (t tracer) callees(object types.Object, valueType types.Type) []*types.Signature {
	named, isDeclared := object.(*types.Func)
	if isDeclared && !isAbstract(named) {
		if t.lacksSource(named) {
			return nil
		}
		return []*types.Signature{named.Origin().Signature()}
	}
	var wanted function
	wanted.signature, _ = valueType.(*types.Signature)
	if isDeclared {
		wanted = function{named.Name(), named.Signature()}
	}
	found, known := t.dynamic[wanted]
	if known || wanted.signature == nil {
		return found
	}
	for _, f := range t.functions {
		if f.signature != nil && (!isDeclared || f.name == wanted.name) && types.Identical(f.signature, wanted.signature) {
			found = append(found, f.signature)
		}
	}
	t.dynamic[wanted] = found
	return found
}

// nth is pointsInto for one of a list of values, which may be a single call with several results.
func (t tracer) nth(values []ast.Expr, i int) []mention {
	if len(values) == 1 {
		if call, ok := values[0].(*ast.CallExpr); ok && i > 0 {
			return t.result(call, i)
		}
	}
	if i < len(values) {
		return t.pointsInto(values[i])
	}
	return nil
}

func (t tracer) result(call *ast.CallExpr, i int) (mentions []mention) {
	if t.info.Types[call.Fun].IsType() || calleeName(t.info, call) == "append" {
		return t.pointsInto(call.Args[0])
	}
	for _, signature := range t.calleesOf(call) {
		if i < signature.Results().Len() {
			mentions = append(mentions, t.held[signature.Results().At(i)]...)
		}
	}
	return mentions
}

// receiver returns what the receiver of a method value points into.
func (t tracer) receiver(method *ast.SelectorExpr) []mention {
	selection := t.info.Selections[method]
	function, ok := selection.Obj().(*types.Func)
	if ok && isPointer(function.Signature().Recv().Type()) && !selection.Indirect() && !isPointer(t.info.TypeOf(method.X)) {
		return t.liesIn(method.X) // the call takes its address
	}
	return t.pointsInto(method.X)
}

// global returns the mention if the expression is just the name of a package-level variable.
func (t tracer) global(expr ast.Expr) []mention {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		expr = selector.Sel
	}
	if name, ok := expr.(*ast.Ident); ok && isGlobal(t.info.Uses[name]) {
		return []mention{{name, t.info.Uses[name]}}
	}
	return nil
}

// liesIn returns the package-level variables that assigning to the expression would change.
func (t tracer) liesIn(expr ast.Expr) []mention {
	if own := t.global(expr); own != nil {
		return own
	}
	switch expr := expr.(type) {
	case *ast.ParenExpr:
		return t.liesIn(expr.X)
	case *ast.StarExpr:
		return t.pointsInto(expr.X)
	case *ast.IndexExpr:
		return t.elementsOf(expr.X)
	case *ast.SelectorExpr:
		if field := t.info.Selections[expr]; field != nil && field.Indirect() {
			return t.pointsInto(expr.X)
		}
		return t.liesIn(expr.X)
	}
	return nil
}

// elementsOf is liesIn for the elements of an array, slice or map.
func (t tracer) elementsOf(expr ast.Expr) []mention {
	if allTypesMatch(t.info.TypeOf(expr), isArray) {
		return t.liesIn(expr)
	}
	return t.pointsInto(expr)
}

// pointsInto returns the package-level variables that can be changed through the expression's value.
func (t tracer) pointsInto(expr ast.Expr) []mention {
	if !hasPointers(t.info.TypeOf(expr)) || t.wasCloned(expr) {
		return nil
	}
	if own := t.global(expr); own != nil {
		return own
	}
	switch expr := expr.(type) {
	case *ast.Ident:
		return t.held[t.info.Uses[expr]]
	case *ast.SelectorExpr:
		return slices.Concat(t.held[generic(t.info.Uses[expr.Sel])], t.pointsInto(expr.X))
	case *ast.UnaryExpr:
		if expr.Op == token.AND {
			return t.liesIn(expr.X)
		}
	case *ast.SliceExpr:
		return t.elementsOf(expr.X)
	case *ast.CallExpr:
		return t.result(expr, 0)
	case *ast.IndexExpr:
		return t.pointsInto(expr.X)
	case *ast.StarExpr:
		return t.pointsInto(expr.X)
	case *ast.ParenExpr:
		return t.pointsInto(expr.X)
	case *ast.TypeAssertExpr:
		return t.pointsInto(expr.X)
	}
	return nil
}

func (t tracer) wasCloned(expr ast.Expr) bool {
	key := t.clonedKey(expr)
	at, ok := t.clones[key]
	return ok && key.root != nil && at < expr.Pos()
}
