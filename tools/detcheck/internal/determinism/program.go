package determinism

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"
)

// role is how much of a package counts as the simulation.
type role uint8

const (
	// roleNamed is a package on the command line, all of which is checked.
	roleNamed role = iota
	// roleImported is checked as far as the named packages use it.
	roleImported
	// roleOutside is the rest of the game, which is only searched for writes to the simulation's variables.
	roleOutside
)

// unit is a package without its tests.
type unit struct {
	files []*ast.File
	info  *types.Info
	role  role
}

func newUnit(fset *token.FileSet, files []*ast.File, info *types.Info, role role) *unit {
	isTest := func(file *ast.File) bool { return strings.HasSuffix(fset.File(file.Pos()).Name(), "_test.go") }
	return &unit{slices.DeleteFunc(slices.Clone(files), isTest), info, role}
}

// declaration is a top-level *ast.FuncDecl, *ast.ValueSpec or *ast.TypeSpec.
type declaration struct {
	node ast.Node
	*unit
}

// program is all the source that detcheck can see.
type program struct {
	fset         *token.FileSet
	units        []*unit
	declarations map[types.Object]declaration
	// reached has the declarations that the simulation uses.
	reached map[ast.Node]bool
	// startup has the functions that run only before main.
	startup map[ast.Node]bool
}

func newProgram(fset *token.FileSet, units []*unit) *program {
	p := &program{fset: fset, units: units, declarations: map[types.Object]declaration{}}
	for _, u := range units {
		for name, node := range topLevel(u.files) {
			p.declarations[u.info.Defs[name]] = declaration{node, u}
		}
	}
	p.findReached()
	p.findStartup()
	return p
}

// topLevel yields each name that the files declare at the top level, with its declaration.
func topLevel(files []*ast.File) iter.Seq2[*ast.Ident, ast.Node] {
	return func(yield func(*ast.Ident, ast.Node) bool) {
		more := true
		for _, file := range files {
			ast.Inspect(file, func(node ast.Node) bool {
				names := declaredNames(node)
				for _, name := range names {
					more = more && yield(name, node)
				}
				return names == nil
			})
		}
	}
}

func declaredNames(node ast.Node) []*ast.Ident {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return []*ast.Ident{node.Name}
	case *ast.TypeSpec:
		return []*ast.Ident{node.Name}
	case *ast.ValueSpec:
		return node.Names
	}
	return nil
}

// uses yields what the names in a declaration refer to.
func (d declaration) uses() iter.Seq[types.Object] {
	return func(yield func(types.Object) bool) {
		for node := range ast.Preorder(d.node) {
			if name, ok := node.(*ast.Ident); ok && d.info.Uses[name] != nil && !yield(generic(d.info.Uses[name])) {
				return
			}
		}
	}
}

// generic returns the declared object for one of its instantiations.
func generic(object types.Object) types.Object {
	switch object := object.(type) {
	case *types.Func:
		return object.Origin()
	case *types.Var:
		return object.Origin()
	}
	return object
}

// inSimulation is false for a top-level declaration that is not to be checked. An imported type is
// not: a float field in it does no harm until the simulation uses it, and that use is found.
func (p *program) inSimulation(u *unit, node ast.Node, ancestors []ast.Node) bool {
	if isSkipped(node) {
		return false
	}
	if u.role == roleNamed || len(ancestors) > 2 || declaredNames(node) == nil {
		return true
	}
	_, isType := node.(*ast.TypeSpec)
	return p.reached[node] && !isType
}

func isInit(node ast.Node) bool {
	function, ok := node.(*ast.FuncDecl)
	return ok && function.Recv == nil && function.Name.Name == "init"
}

// findStartup finds the init functions, and the unexported functions that are only called at startup.
func (p *program) findStartup() {
	p.startup = map[ast.Node]bool{}
	for more := true; more; {
		early, late := p.usesByTime()
		more = false
		for object, d := range p.declarations {
			function, ok := d.node.(*ast.FuncDecl)
			onlyEarly := ok && function.Recv == nil && !object.Exported() && early[object] && !late[object]
			if (onlyEarly || isInit(d.node)) && !p.startup[d.node] {
				p.startup[d.node] = true
				more = true
			}
		}
	}
}

// usesByTime returns what is called at startup, and what is used in any other way.
func (p *program) usesByTime() (early, late map[types.Object]bool) {
	early, late = map[types.Object]bool{}, map[types.Object]bool{}
	p.walk(func(u *unit, node ast.Node, ancestors []ast.Node) {
		name, _ := node.(*ast.Ident)
		function, ok := u.info.Uses[name].(*types.Func)
		if !ok {
			return
		}
		if call, ok := ancestors[len(ancestors)-1].(*ast.CallExpr); ok && call.Fun == node && p.atStartup(ancestors) {
			early[function.Origin()] = true
		} else {
			late[function.Origin()] = true
		}
	})
	return early, late
}

// atStartup reports code that runs only before main, in a function or a package-level declaration. A
// function literal there counts only if it is called on the spot, for it might be kept for later.
func (p *program) atStartup(ancestors []ast.Node) bool {
	for i, node := range slices.Backward(ancestors) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return p.startup[node]
		case *ast.FuncLit:
			if call, ok := ancestors[i-1].(*ast.CallExpr); !ok || call.Fun != node {
				return false
			}
		}
	}
	return true
}

// walk visits every node with its ancestors, from the file down.
func (p *program) walk(visit func(u *unit, node ast.Node, ancestors []ast.Node)) {
	for _, u := range p.units {
		for _, file := range u.files {
			ast.PreorderStack(file, nil, func(node ast.Node, ancestors []ast.Node) bool {
				visit(u, node, ancestors)
				return true
			})
		}
	}
}
