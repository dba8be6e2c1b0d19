package determinism

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// checkUse judges a name from another package. Going by what the name means, and not by calls, sees
// through renamed imports and functions that are passed as values.
func (c *fileCheck) checkUse(name *ast.Ident, ancestors []ast.Node) {
	object := c.info.Uses[name]
	switch full := fullName(object); full {
	case "":
	case "time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.AfterFunc", "time.Tick",
		"time.NewTimer", "time.NewTicker", "context.WithTimeout", "context.WithTimeoutCause",
		"context.WithDeadline", "context.WithDeadlineCause":
		c.report(name.Pos(), ruleClock, "uses the clock through "+full)
	case "maps.Keys", "maps.Values", "maps.All", "golang.org/x/exp/maps.Keys", "golang.org/x/exp/maps.Values",
		"(*sync.Map).Range", "(reflect.Value).MapKeys", "(reflect.Value).MapRange":
		if !c.orderIsDropped(name, ancestors) {
			c.report(name.Pos(), ruleMap, "takes a map's order from "+full)
		}
	case "(*sync.WaitGroup).Go", "(*golang.org/x/sync/errgroup.Group).Go", "(*golang.org/x/sync/errgroup.Group).TryGo":
		c.report(name.Pos(), ruleConcurrency, "starts a goroutine")
	default:
		if isUnseeded(full) {
			c.report(name.Pos(), ruleRandom, "takes random numbers from "+full)
		}
	}
}

// fullName is such as "time.Now" or "(*sync.Map).Range", and empty for anything but a function or a
// package-level variable.
func fullName(object types.Object) string {
	if function, ok := object.(*types.Func); ok {
		return function.Origin().FullName()
	}
	if isGlobal(object) {
		return object.Pkg().Path() + "." + object.Name()
	}
	return ""
}

func isUnseeded(full string) bool {
	for _, prefix := range []string{"math/rand.", "math/rand/v2.", "golang.org/x/exp/rand."} {
		if name, ok := strings.CutPrefix(full, prefix); ok {
			return !strings.HasPrefix(name, "New") // those take a seed
		}
	}
	return strings.HasPrefix(full, "crypto/rand.") || full == "hash/maphash.MakeSeed"
}

// orderIsDropped reports that the named function's result goes straight into a sort or another map.
func (c *fileCheck) orderIsDropped(name *ast.Ident, ancestors []ast.Node) bool {
	called := false
	for _, node := range slices.Backward(ancestors) {
		switch node := node.(type) {
		case *ast.SelectorExpr, *ast.ParenExpr, *ast.IndexExpr, *ast.IndexListExpr:
		case *ast.CallExpr:
			callee := typeutil.Callee(c.info, node)
			if called {
				orderless := []string{"slices.Sorted", "slices.SortedFunc", "slices.SortedStableFunc", "maps.Collect", "maps.Insert"}
				return slices.Contains(orderless, fullName(callee))
			}
			called = fullName(callee) == fullName(c.info.Uses[name])
			if !called {
				return false
			}
		default:
			return false
		}
	}
	return false
}
