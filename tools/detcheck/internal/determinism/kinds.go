package determinism

import (
	"go/ast"
	"go/constant"
	"go/types"
)

func isArray(t types.Type) bool {
	_, ok := t.(*types.Array)
	return ok
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func isInteger(t types.Type) bool {
	basic, ok := t.(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}

// isWordSized reports int and uint, which have 32 bits on some processors and 64 on others.
func isWordSized(t types.Type) bool { return t == types.Typ[types.Int] || t == types.Typ[types.Uint] }

func isFixedNum(t types.Type) bool { return isNamed(t, rollbackPath+"/fixed.Num") }

func isNamed(t types.Type, full string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && fullName(named.Obj()) == full
}

// exportsMap reports a map, or a type that leads to one through exported fields and has no encoding of its own.
func exportsMap(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	for _, method := range []string{"GobEncode", "MarshalBinary"} {
		if own, _, _ := types.LookupFieldOrMethod(t, true, nil, method); own != nil {
			return false
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Map:
		return true
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() && exportsMap(field.Type(), seen) {
				return true
			}
		}
	case interface{ Elem() types.Type }:
		return exportsMap(t.Elem(), seen)
	}
	return false
}

// hasPointers reports whether a copy of a value can share writable memory with the original.
func hasPointers(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Basic, *types.Signature:
		return false
	case *types.Array:
		return hasPointers(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if hasPointers(field.Type()) {
				return true
			}
		}
		return false
	}
	return true
}

// isCatchAll reports any and error. So many unrelated values pass through those that following
// them would connect every variable with every write.
func isCatchAll(t types.Type) bool {
	methods, ok := types.Unalias(t).(*types.Interface)
	return ok && methods.Empty() || t == types.Universe.Lookup("error").Type()
}

// constantValue returns the value of a constant integer expression.
func constantValue(info *types.Info, expr ast.Expr) (int64, bool) {
	value := info.Types[expr].Value
	if value == nil || value.Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(value)
}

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
