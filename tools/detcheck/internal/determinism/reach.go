package determinism

import (
	"go/ast"
	"go/types"
)

// reach is the search for what the named packages use, directly or not.
type reach struct {
	*program
	used map[types.Object]bool
	// dynamic has the names of the methods that may be called through an interface.
	dynamic map[string]bool
}

func (p *program) findReached() {
	p.reached = map[ast.Node]bool{}
	r := reach{p, map[types.Object]bool{}, map[string]bool{}}
	for more := true; more; {
		more = false
		for object, d := range p.declarations {
			if d.role != roleOutside && !p.reached[d.node] && r.needs(object, d) {
				r.add(d)
				more = true
			}
		}
	}
}

func (r reach) needs(object types.Object, d declaration) bool {
	if d.role == roleNamed || r.used[object] {
		return true
	}
	if isInit(d.node) {
		return r.usesReachedVariable(d, map[ast.Node]bool{})
	}
	function, ok := object.(*types.Func)
	return ok && r.dynamic[function.Name()] && r.used[receiverType(function)]
}

// usesReachedVariable reports whether a function, or one that it calls, may set up a variable that is in use.
func (r reach) usesReachedVariable(d declaration, seen map[ast.Node]bool) bool {
	seen[d.node] = true
	for object := range d.uses() {
		next := r.declarations[object]
		_, isFunction := next.node.(*ast.FuncDecl)
		if isGlobal(object) && r.used[object] || isFunction && !seen[next.node] && r.usesReachedVariable(next, seen) {
			return true
		}
	}
	return false
}

func (r reach) add(d declaration) {
	r.reached[d.node] = true
	if isSkipped(d.node) {
		return
	}
	for object := range d.uses() {
		r.used[object] = true
		function, ok := object.(*types.Func)
		if !ok {
			continue
		}
		if isAbstract(function) {
			r.dynamic[function.Name()] = true
		}
		if _, hasSource := r.declarations[object]; !hasSource {
			r.addCallbacks(function)
		}
	}
}

// addCallbacks assumes that a function such as heap.Push calls every method of the interfaces that it takes.
func (r reach) addCallbacks(function *types.Func) {
	for parameter := range function.Signature().Params().Variables() {
		if methods, ok := parameter.Type().Underlying().(*types.Interface); ok {
			for method := range methods.Methods() {
				r.dynamic[method.Name()] = true
			}
		}
	}
}

// isAbstract reports a method of an interface.
func isAbstract(function *types.Func) bool {
	receiver := function.Signature().Recv()
	return receiver != nil && types.IsInterface(receiver.Type())
}

// receiverType returns the type that a method is declared on, or nil.
func receiverType(function *types.Func) types.Object {
	receiver := function.Signature().Recv()
	if receiver == nil {
		return nil
	}
	t := types.Unalias(receiver.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Obj()
	}
	return nil
}
