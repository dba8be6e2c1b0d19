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
	if _, isType := object.(*types.TypeName); isType {
		return
	}
	switch full := fullName(object); full {
	case "":
	case "time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.AfterFunc", "time.Tick",
		"time.NewTimer", "time.NewTicker", "context.WithTimeout", "context.WithTimeoutCause",
		"context.WithDeadline", "context.WithDeadlineCause":
		c.report(name.Pos(), ruleClock, "uses the clock through "+full)
	case "maps.Keys", "maps.Values", "maps.All", "golang.org/x/exp/maps.Keys", "golang.org/x/exp/maps.Values",
		"(*sync.Map).Range", "(reflect.Value).MapKeys", "(reflect.Value).MapRange":
		c.allowIgnoreComment(name.Pos())
		if !c.orderIsDropped(name, ancestors) {
			c.report(name.Pos(), ruleMap, "takes a map's order from "+full)
		}
	case "(*sync.WaitGroup).Go", "(*golang.org/x/sync/errgroup.Group).Go", "(*golang.org/x/sync/errgroup.Group).TryGo":
		c.report(name.Pos(), ruleConcurrency, "starts a goroutine")
	case "unsafe.Sizeof", "unsafe.Alignof", "unsafe.Offsetof", "(reflect.Type).Size", "math/bits.UintSize", "strconv.IntSize",
		"runtime.GOOS", "runtime.GOARCH", "runtime.Version", "encoding/binary.NativeEndian",
		"(reflect.Value).Pointer", "(reflect.Value).UnsafeAddr", "(reflect.Value).Cap":
		c.report(name.Pos(), rulePlatform, "uses "+full)
	case "time.Unix", "time.UnixMilli", "time.UnixMicro":
		if !dropsTimeZone(ancestors) {
			c.report(name.Pos(), ruleEnvironment, "takes the local time zone from "+full+", with no UTC after it")
		}
	case "(weak.Pointer[T]).Value", "runtime.SetFinalizer", "runtime.AddCleanup":
		c.report(name.Pos(), ruleConcurrency, "depends on the garbage collector through "+full)
	default:
		// Outside a step, these may well load the game's data.
		if readsEnvironment(full) || readsFilesOrNetwork(full) && c.inStep(ancestors) {
			c.report(name.Pos(), ruleEnvironment, "asks about this machine through "+full)
		}
		if isUnseeded(full) {
			c.report(name.Pos(), ruleRandom, "takes random numbers from "+full)
		}
	}
}

// fullName is such as "time.Now" or "(*sync.Map).Range". It is empty for a local name and a field.
func fullName(object types.Object) string {
	switch function, isFunction := object.(*types.Func); {
	case isFunction:
		return function.Origin().FullName()
	case object == nil:
		return ""
	case object.Parent() == types.Universe:
		return object.Name()
	case object.Pkg() != nil && object.Parent() == object.Pkg().Scope():
		return object.Pkg().Path() + "." + object.Name()
	}
	return ""
}

// calleeName is the fullName of what an expression calls, or empty if it is no call.
func calleeName(info *types.Info, expr ast.Node) string {
	if call, ok := expr.(*ast.CallExpr); ok {
		return fullName(typeutil.Callee(info, call))
	}
	return ""
}

func readsEnvironment(full string) bool {
	return strings.HasPrefix(full, "flag.") || strings.HasPrefix(full, "os/user.") || slices.Contains([]string{
		"os.Getenv", "os.LookupEnv", "os.Environ", "os.ExpandEnv", "syscall.Getenv", "os.Args", "os.Hostname", "os.Executable",
		"os.Getpid", "os.Getppid", "os.Getuid", "os.Getwd", "os.Getpagesize",
		"os.UserHomeDir", "os.UserConfigDir", "os.UserCacheDir", "os.TempDir",
		"runtime.NumCPU", "runtime.GOMAXPROCS", "runtime.NumGoroutine", "runtime.ReadMemStats",
		"time.Local", "time.LoadLocation", "(time.Time).Local",
	}, full)
}

func readsFilesOrNetwork(full string) bool {
	return strings.HasPrefix(full, "path/filepath.") || slices.Contains([]string{
		"os.ReadFile", "os.Open", "os.ReadDir", "os.Stat", "os.DirFS", "os.Stdin", "net.Dial", "net/http.Get", "net/http.Post",
	}, full)
}

// dropsTimeZone is given the ancestors of the name in time.Unix(…), and reports a method after the
// call whose result is the same in every zone.
func dropsTimeZone(ancestors []ast.Node) bool {
	method, ok := ancestors[max(len(ancestors)-3, 0)].(*ast.SelectorExpr)
	return ok && slices.Contains([]string{"UTC", "In", "Sub", "Before", "After", "Equal", "Compare"}, method.Sel.Name)
}

func isUnseeded(full string) bool {
	for _, prefix := range []string{"math/rand.", "math/rand/v2.", "golang.org/x/exp/rand."} {
		if name, ok := strings.CutPrefix(full, prefix); ok {
			return !strings.HasPrefix(name, "New") // those take a seed
		}
	}
	return strings.HasPrefix(full, "crypto/rand.") || full == "hash/maphash.MakeSeed" ||
		strings.HasPrefix(full, "(*hash/maphash.Hash).Sum") // a zero Hash picks a seed of its own
}
